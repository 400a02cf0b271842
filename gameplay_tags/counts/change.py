"""A change of counts, with its effect on every parent worked out."""

from __future__ import annotations

from ..containers import Tally, difference, totals_of


class Change:
    """Deltas of exact counts. One that is used many times does its arithmetic once."""

    __slots__ = ("_inverse", "exact", "totals")

    def __init__(self, exact: Tally) -> None:
        self.exact = exact
        self.totals = totals_of(exact)
        self._inverse: Change | None = None

    @property
    def inverse(self) -> Change:
        """The change that undoes this one."""
        if self._inverse is None:
            self._inverse = Change(difference(self.exact, {}))
        return self._inverse


NO_CHANGE = Change({})
