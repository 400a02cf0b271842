"""How a count container tells an index which of its tags may have changed."""

from __future__ import annotations

from collections.abc import Iterable

from .tag import GameplayTag

_MOST_NOTED = 24


class IndexLink:
    """One container's place in one index."""

    __slots__ = ("changed", "saturated", "slot", "touched")

    def __init__(self, changed: set[IndexLink], slot: int) -> None:
        self.changed = changed
        """The index's set of links that have news."""
        self.slot = slot
        self.touched: tuple[GameplayTag, ...] = ()
        self.saturated = True
        """Whether every tag that the container holds counts as touched too."""
        changed.add(self)

    def note(self, tags: tuple[GameplayTag, ...], held: Iterable[GameplayTag]) -> bool:
        """Record a change. Returns whether the next one must be recorded too."""
        if self.saturated:
            return False
        self.changed.add(self)
        self.touched += tags
        if len(self.touched) <= _MOST_NOTED:
            return True
        # A busy container stops reporting. Whatever it loses later is among the tags held now.
        self.touched, self.saturated = (*self.touched, *held), True
        return False
