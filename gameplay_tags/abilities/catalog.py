"""Finding abilities and effects by the names that saves and packets know them by."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from gameplay_tags.abilities.definitions import Ability, Definition, Effect
from gameplay_tags.abilities.rule_files import Rules
from gameplay_tags.errors import ArgumentTypeError
from gameplay_tags.registry import current_registry

Definitions: TypeAlias = Rules | Definition | Mapping[str, Any] | Iterable[Any]
"""A ``Rules``, or abilities and effects in a list or by name."""
_Found = TypeVar("_Found", bound=Definition)


class Catalog:
    """The definitions that were passed, and those that they link to. The passed ones win."""

    def __init__(self, *sources: Definitions) -> None:
        listed = list(_flatten(sources))
        every = [one for definition in listed for one in definition.linked] + listed
        self.abilities = {one.name: one for one in every if isinstance(one, Ability)}
        self.effects = {one.name: one for one in every if isinstance(one, Effect)}
        self._every = every

    def variant(self, definition: _Found, variant: object) -> _Found:
        """Of the definitions that share this one's name, the one that was saved, if it is here."""
        if variant is None or definition.variant == variant:
            return definition
        key = definition.noun, definition.name, variant
        return self._variants.get(key, definition)  # type: ignore[return-value]

    @cached_property
    def _variants(self) -> dict[tuple[str, str, object], Definition]:
        return {(one.noun, one.name, one.variant): one for one in self._every}

    def effect(self, name: str) -> Effect | None:
        # cooldown() names an effect after its tag, so that name follows the tag's redirect.
        renamed = current_registry().snapshot.redirects.get(name, name)
        return self.effects.get(name) or self.effects.get(renamed)


def _flatten(given: object) -> Iterator[Definition]:
    if isinstance(given, Definition):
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
