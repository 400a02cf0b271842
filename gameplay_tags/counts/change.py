"""A change of tag counts, with the resulting change to each parent's total."""

from __future__ import annotations

from typing import Final

from gameplay_tags.containers import Tally, difference, totals_of
from gameplay_tags.limits import MAX_COUNT
from gameplay_tags.tag import GameplayTag, by_name


class Change:
    """Deltas of exact counts. Reuse a ``Change`` to compute its parents' totals only once."""

    __slots__ = (
        "_in_order",
        "_inverse",
        "exact",
        "lone_delta",
        "lone_path",
        "lone_root",
        "room_in_roots",
        "totals",
    )

    def __init__(self, exact: Tally) -> None:
        self.exact = exact
        self.totals = totals_of(exact)
        self.room_in_roots = [
            (tag, MAX_COUNT - n) for tag, n in self.totals.items() if n > 0 and tag.parent is None
        ]
        """The highest total each root may have before the change. Only roots can overflow."""
        lone, delta = next(iter(exact.items())) if len(exact) == 1 else (None, 0)
        self.lone_path = lone.path if lone is not None and delta else ()
        """The tag's path if the change has exactly one tag, and otherwise empty."""
        self.lone_root = self.lone_path[0] if self.lone_path else None
        self.lone_delta = delta
        self._inverse: Change | None = None
        self._in_order: list[GameplayTag] | None = None

    @property
    def in_order(self) -> list[GameplayTag]:
        """The tags whose totals it changes, in name order."""
        if self._in_order is None:
            self._in_order = sorted(self.totals, key=by_name)
        return self._in_order

    @property
    def inverse(self) -> Change:
        """The change that undoes this one."""
        if self._inverse is None:
            self._inverse = Change(difference(self.exact, {}))
        return self._inverse


NO_CHANGE: Final = Change({})
