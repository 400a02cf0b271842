"""Finding abilities and effects by the names that saves and packets know them by."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

from gameplay_tags.abilities.definitions import (
    Ability,
    ActorKind,
    Definition,
    Effect,
    is_alike,
    variant_of,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.rule_files import Rules
from gameplay_tags.errors import ArgumentTypeError, quote
from gameplay_tags.registry import current_registry

Definitions: TypeAlias = Rules | Definition | Mapping[str, Any] | Iterable[Any]
"""A ``Rules``, or abilities and effects in a list or by name."""
_Found = TypeVar("_Found", Ability, Effect)


class AmbiguityError(RuleError):
    """An entry may mean either of two definitions."""


class Catalog:
    """The newest of the definitions that were passed, and of those that they link to."""

    def __init__(self, rules: Definitions, held: Iterable[Ability] = ()) -> None:
        self._listed = dict.fromkeys(one.newest for one in _flatten(rules))
        roots = dict.fromkeys([*(one.newest for one in held), *self._listed])
        linked = [other.newest for one in roots for other in one.linked]
        self.namesakes: dict[tuple[bool, str], list[Any]] = {}
        """Definitions by (is an ability, name). The one that was passed directly is last."""
        for one in dict.fromkeys(reversed([*linked, *roots])):
            self.namesakes.setdefault((isinstance(one, Ability), one.name), []).insert(0, one)
        every = [found[-1] for found in self.namesakes.values()]
        self.abilities = {one.name: one for one in every if isinstance(one, Ability)}
        self.effects = {one.name: one for one in every if isinstance(one, Effect)}

    def find(
        self, kind: type[_Found], entry: Mapping[str, Any], likely: Collection[Definition] = ()
    ) -> _Found | None:
        """The definition that an entry names. Name clashes go by variant, then by ``likely``.

        Raises:
            AmbiguityError: Several different definitions fit equally well.
        """
        name, variant = entry["name"], entry.get("variant", "")
        if (found := self.namesakes.get((kind is Ability, name))) is None:
            # cooldown() names an effect after its tag, so that name follows the tag's redirect.
            renamed = current_registry().snapshot.redirects.get(name, name)
            found = self.namesakes.get((False, renamed), []) if kind is Effect else []
        if len(found) > 1:
            for half in (slice(8), slice(8, 16)):
                found = [one for one in found if variant_of(one)[half] == variant[half]] or found
            for some in ([one.newest for one in likely], self._listed):
                found = [one for one in found if one in some] or found
            if not all(is_alike(found[0], one) for one in found[1:]):
                raise AmbiguityError(
                    f"Several definitions are named {quote(name)}, and nothing tells which is "
                    "meant. Give each a name of its own, or pass only the right one."
                )
        return found[0] if found else None


def _flatten(given: object) -> Iterator[Definition]:
    if isinstance(given, ActorKind):
        yield from given.linked
    elif isinstance(given, Definition):
        yield given
    elif isinstance(given, Rules):
        yield from _flatten([given.abilities, given.effects])
    elif isinstance(given, Iterable) and not isinstance(given, (str, bytes)):
        for one in given.values() if isinstance(given, Mapping) else given:
            yield from _flatten(one)
    elif given is not None:
        raise ArgumentTypeError(
            f"Expected rules, or abilities and effects, not {type(given).__name__}."
        )
