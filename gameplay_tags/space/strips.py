"""Points that stand still, sorted for searches by distance.

The points are cut across their widest axis into strips of equal count, so the strips fit any
layout. Each strip is sorted along its own widest axis when a search first reaches it.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, deque
from collections.abc import Sequence
from math import dist, hypot, inf, isqrt
from operator import itemgetter
from typing import TypeAlias

Point: TypeAlias = tuple[float, float, float]
Columns: TypeAlias = Sequence[Sequence[float]]
"""Every x, every y and every z."""

_OTHER_AXES = ((1, 2), (0, 2), (0, 1))
_STRIP_WIDTH = 4
"""In a flat, even crowd, how many times a strip is as wide as the gap between neighbours."""
_SAMPLE = 32


class _Line:
    """Some of the points, sorted along one axis, and the box around them on the other two."""

    __slots__ = ("axis", "box", "members", "steps")

    def __init__(self, members: Sequence[int], columns: Columns, own_columns: Columns) -> None:
        spreads = list(map(spread_of, own_columns))
        self.axis = spreads.index(max(spreads))
        along = columns[self.axis]
        self.members = sorted(members, key=along.__getitem__)
        self.steps = [along[member] for member in self.members]
        """Where each member is along the axis."""
        u, v = _OTHER_AXES[self.axis]
        us, vs = own_columns[u], own_columns[v]
        self.box = (u, min(us), max(us), v, min(vs), max(vs))

    def gaps(self, point: Point) -> tuple[float, float]:
        """How far the point is outside the box, on each of the other two axes."""
        u, low_u, high_u, v, low_v, high_v = self.box
        at_u, at_v = point[u], point[v]
        return (
            low_u - at_u if at_u < low_u else at_u - high_u if at_u > high_u else 0.0,
            low_v - at_v if at_v < low_v else at_v - high_v if at_v > high_v else 0.0,
        )


def spread_of(values: Sequence[float]) -> float:
    """The extent of most of the values, judged by a sample. A few strays must not decide it."""
    sample = sorted(values[:: len(values) // _SAMPLE + 1])
    margin = len(sample) // 8
    return sample[-1 - margin] - sample[margin]


def _piles(points: Sequence[Point]) -> dict[Point, deque[int]]:
    """Each spot that several points share, with all of them in order."""
    if len(set(points)) == len(points):
        return {}
    piles = {spot: deque[int]() for spot, count in Counter(points).items() if count > 1}
    for member, spot in enumerate(points):
        if spot in piles:
            piles[spot].append(member)
    return piles


class Strips:
    """A spatial index of fixed points.

    Results are indices into ``points``. Of two points at the same distance, the lower index wins.

    Args:
        points: At least one, and all finite.
        owners: The number of the actor that each point belongs to.
    """

    def __init__(self, points: Sequence[Point], owners: Sequence[int]) -> None:
        self._points, self._owners = points, owners
        self._columns = columns = [list(map(itemgetter(axis), points)) for axis in range(3)]
        self._piles = piles = _piles(self._points)
        """Points that share a position. Only the first of each pile is stored in the strips."""
        members: Sequence[int] = range(len(owners))
        if piles:
            members = [
                n for n, at in enumerate(self._points) if at not in piles or piles[at][0] == n
            ]
        self._whole = whole = _Line(
            members, columns, self._columns_of(members) if piles else columns
        )
        self._size = size = _STRIP_WIDTH * isqrt(len(members))
        self._starts = whole.steps[::size]
        if len(set(self._starts)) < len(self._starts):
            # Many points share this coordinate, as on a wall. Sorting by the others too keeps each
            # strip compact.
            whole.members.sort(key=self._points.__getitem__)
            whole.members.sort(key=columns[whole.axis].__getitem__)
        self._ends = [*whole.steps[size - 1 : -1 : size], whole.steps[-1]]
        self._strips: list[_Line | None] = [None] * len(self._starts)

    def nearest(self, point: Point, radius: float, skipped: int | None) -> int | None:
        """The index of the point nearest to ``point`` within ``radius``, or None.

        Points whose owner is ``skipped`` are ignored.
        """
        # One function with plain loops, because a crowd calls it thousands of times a frame.
        points, starts, ends = self._points, self._starts, self._ends
        best = nobody = len(points)
        across = point[self._whole.axis]
        number = lowest = highest = bisect_right(starts, across, 1) - 1
        while True:
            strip = self._strips[number] or self._sort(number)
            gap_u, gap_v = strip.gaps(point)
            steps, along = strip.steps, point[strip.axis]
            middle, count = bisect_left(steps, along), len(steps)
            for place, direction in ((middle, 1), (middle - 1, -1)):
                while 0 <= place < count and hypot(steps[place] - along, gap_u, gap_v) <= radius:
                    member = strip.members[place]
                    place += direction
                    if (distance := dist(point, points[member])) <= radius:
                        if self._owners[member] == skipped:
                            member = self._next_in_pile(member, skipped)
                        if member < best or (distance < radius and member != nobody):
                            radius, best = distance, member
            gap_below = across - ends[lowest - 1] if lowest else inf
            gap_above = starts[highest + 1] - across if highest + 1 < len(starts) else inf
            if gap_below < gap_above:
                gap, number, lowest = gap_below, lowest - 1, lowest - 1
            else:
                gap, number, highest = gap_above, highest + 1, highest + 1
            if gap > radius or gap == inf or hypot(gap, *self._whole.gaps(point)) > radius:
                return None if best == nobody else best

    def around(self, point: Point, reach: float) -> list[int]:
        """The indices within ``reach`` of ``point``, plus some further away, in no order."""
        across = point[self._whole.axis]
        found: list[int] = []
        first = bisect_left(self._ends, across - reach)
        for number in range(first, bisect_right(self._starts, across + reach)):
            strip = self._strips[number] or self._sort(number)
            if hypot(*strip.gaps(point)) <= reach:
                along = point[strip.axis]
                start = bisect_left(strip.steps, along - reach)
                found += strip.members[start : bisect_right(strip.steps, along + reach)]
        if piles := self._piles:
            return [one for first in found for one in piles.get(self._points[first], (first,))]
        return found

    def discard(self, member: int) -> None:
        """Exclude from later searches a ``member``, an index that ``nearest`` returned."""
        spot = self._points[member]
        pile = self._piles.get(spot) or deque([member])
        first = pile[0]
        pile.remove(member)
        for strip in self._strips[bisect_left(self._ends, spot[self._whole.axis]) :]:
            if strip is not None and first in strip.members:
                place = strip.members.index(first)
                if pile:
                    strip.members[place] = pile[0]
                else:
                    del strip.members[place], strip.steps[place]
                return

    def _next_in_pile(self, member: int, skipped: int | None) -> int:
        """The first point on the same spot that is not skipped, or else the number of points."""
        pile = self._piles.get(self._points[member], ())
        return next((one for one in pile if self._owners[one] != skipped), len(self._points))

    def _sort(self, number: int) -> _Line:
        members = self._whole.members[number * self._size : (number + 1) * self._size]
        strip = self._strips[number] = _Line(members, self._columns, self._columns_of(members))
        return strip

    def _columns_of(self, members: Sequence[int]) -> Columns:
        return [[column[member] for member in members] for column in self._columns]
