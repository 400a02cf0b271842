"""An actor's attributes, as queries read them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from gameplay_tags.abilities.definitions import tidy
from gameplay_tags.counts import TagCountContainer
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.numbers.attribute_set import AttributeSet
    from gameplay_tags.abilities.world import Steps


class ComparedNumbers:
    """A container's ``numbers``. Only an attribute that a query has read announces its changes."""

    __slots__ = ("_attributes", "_changed", "_steps", "_tags")

    def __init__(self, attributes: AttributeSet, tags: TagCountContainer, steps: Steps) -> None:
        self._attributes, self._tags, self._steps = attributes, tags, steps
        self._changed: tuple[GameplayTag, ...] = ()

    def attribute_tags(self) -> Iterable[GameplayTag]:
        return self._attributes.states

    def value_of(self, tag: GameplayTag) -> float | None:
        if (state := self._attributes.states.get(tag)) is None:
            return None
        if self._attributes.stale or state.awaits_reading:
            self._attributes.get(tag)
        state.is_compared = True
        return state.value

    def percent_of(self, tag: GameplayTag) -> float | None:
        if (value := self.value_of(tag)) is None:
            return None
        high = self._attributes.states[tag].high
        return tidy(value * 100 / high) if 0 < high < math.inf else None

    def note(self, tags: Iterable[GameplayTag]) -> None:
        """Have the container announce these when the attributes have settled."""
        if self._tags.is_followed:
            self._changed = (*self._changed, *[tag for tag in tags if tag not in self._changed])
            self._steps.numbers[self.announce] = None

    def announce(self) -> None:
        if self._changed:
            self._attributes.refresh()
            changed, self._changed = self._changed, ()
            self._tags.announce_numbers(changed)
