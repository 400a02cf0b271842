"""What a rule file holds."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, NoReturn

from gameplay_tags.abilities.definitions import Ability, ActorKind, Attribute, Effect, thawed
from gameplay_tags.abilities.errors import UnknownRuleError
from gameplay_tags.errors import quote
from gameplay_tags.tag import did_you_mean


class Rules(NamedTuple):
    """The definitions of one file, or of a set of them, by name."""

    abilities: Mapping[str, Ability]
    """Each ``[ability.NAME]`` table, with the fields of its groups added."""
    effects: Mapping[str, Effect]
    """Each ``[effect.NAME]`` table."""
    attributes: Mapping[str, Mapping[str, Attribute]] = MappingProxyType({})
    """Each ``[attributes.NAME]`` table, ready for ``attributes.define``."""
    actors: Mapping[str, ActorKind] = MappingProxyType({})
    """Each ``[actor.NAME]`` table, ready for ``component.become``."""

    def __reduce__(self) -> tuple[object, ...]:
        return _from_tables, tuple(map(thawed, self))


class ByName(dict[str, Any]):
    """A table of ``Rules``, which suggests a name for one that is misspelt."""

    def __missing__(self, name: object) -> NoReturn:
        hint = did_you_mean(str(name), self)
        raise UnknownRuleError(f"The rules have no {quote(str(name))} there.{hint}")


def rules_of(abilities: ByName, effects: ByName, attributes: ByName, actors: ByName) -> Rules:
    """Read-only views of the tables."""
    return Rules(*map(MappingProxyType, (abilities, effects, attributes, actors)))


def _from_tables(
    abilities: dict[str, Ability],
    effects: dict[str, Effect],
    sheets: dict[str, dict[str, Attribute]],
    actors: dict[str, ActorKind],
) -> Rules:
    views = {name: MappingProxyType(sheet) for name, sheet in sheets.items()}
    return rules_of(ByName(abilities), ByName(effects), ByName(views), ByName(actors))
