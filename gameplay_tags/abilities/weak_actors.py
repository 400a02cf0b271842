"""The list of a world's actors."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final
from weakref import ref

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

_SPARE: Final = 64


class WeakActors:
    """Actors by key. One that the game drops is freed, unless a timer has it.

    A ``WeakValueDictionary`` would take a fifth of a fork's time.
    """

    def __init__(self) -> None:
        self._by_key: dict[int, ref[AbilityComponent]] = {}
        self.room = _SPARE
        """How many entries it may have before it drops those of freed actors."""

    def add(self, key: int, component: AbilityComponent) -> None:
        if len(self._by_key) >= self.room:
            self._by_key = {old: weak for old, weak in self._by_key.items() if weak() is not None}
            self.room = 2 * len(self._by_key) + _SPARE
        self._by_key[key] = ref(component)

    def get(self, key: int) -> AbilityComponent | None:
        return None if (weak := self._by_key.get(key)) is None else weak()

    def oldest_first(self) -> list[AbilityComponent]:
        found = []
        for key in sorted(self._by_key):
            if (component := self._by_key[key]()) is not None:
                found.append(component)
        return found
