"""Points sorted for searches by distance. Nothing here knows of the scene.

The points are cut across their widest axis into strips of equal count, so the strips fit any
layout. Each strip is sorted along its own widest axis when a search first reaches it.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import dist, hypot, isqrt
from typing import TypeAlias

Point: TypeAlias = tuple[float, float, float]
Columns: TypeAlias = Sequence[Sequence[float]]
"""Every x, every y and every z."""

_OTHER_AXES = ((1, 2), (0, 2), (0, 1))
_STRIP_WIDTH = 4
"""In a flat, even crowd, how many times a strip is as wide as the gap between neighbours."""
_SAMPLE = 64


class _Line:
    """Some of the points, sorted along one axis, and the box around them on the other two."""

    __slots__ = ("axes", "axis", "box", "members", "steps")

    def __init__(self, members: Sequence[int], columns: Columns) -> None:
        values = [[column[member] for member in members] for column in columns]
        self.axis = max(range(3), key=lambda axis: _spread(values[axis]))
        self.members = sorted(members, key=columns[self.axis].__getitem__)
        along = columns[self.axis]
        self.steps = [along[member] for member in self.members]
        """Where each member is along the axis."""
        u, v = self.axes = _OTHER_AXES[self.axis]
        self.box = (u, min(values[u]), max(values[u]), v, min(values[v]), max(values[v]))

    def gaps(self, point: Point) -> tuple[float, float]:
        """How far the point is outside the box, on each of the other two axes."""
        u, low_u, high_u, v, low_v, high_v = self.box
        at_u, at_v = point[u], point[v]
        return (
            low_u - at_u if at_u < low_u else at_u - high_u if at_u > high_u else 0.0,
            low_v - at_v if at_v < low_v else at_v - high_v if at_v > high_v else 0.0,
        )


def _spread(values: Sequence[float]) -> float:
    """The extent of most of the values, judged by a sample. A few strays must not decide it."""
    sample = sorted(values[:: len(values) // _SAMPLE + 1])
    margin = len(sample) // 8
    return sample[-1 - margin] - sample[margin]


class Strips:
    """Answers with places in the list of points. Of two that are equally far, the earlier wins.

    Args:
        columns: The coordinates of at least one point.
        owners: Whose each point is.
    """

    def __init__(self, columns: Columns, owners: Sequence[object]) -> None:
        self._columns, self._owners = columns, owners
        self._points = list(zip(*columns, strict=True))
        self._whole = whole = _Line(range(len(owners)), columns)
        self._size = size = _STRIP_WIDTH * isqrt(len(owners))
        self._starts = whole.steps[::size]
        self._ends = [*whole.steps[size - 1 : -1 : size], whole.steps[-1]]
        self._strips: list[_Line | None] = [None] * len(self._starts)

    def nearest(self, point: Point, radius: float, skipped: object) -> int | None:
        """The nearest point within the radius whose owner is not ``skipped``."""
        points, owners, starts, ends = self._points, self._owners, self._starts, self._ends
        best = nobody = len(points)
        across = point[self._whole.axis]
        outside_u, outside_v = self._whole.gaps(point)
        home = bisect_right(starts, across, 1) - 1
        for numbers in (range(home, len(starts)), range(home - 1, -1, -1)):
            for number in numbers:
                gap = starts[number] - across if number > home else across - ends[number]
                if number != home and hypot(gap, outside_u, outside_v) > radius:
                    break
                strip = self._strips[number] or self._sort(number)
                gap_u, gap_v = strip.gaps(point)
                steps, members, along = strip.steps, strip.members, point[strip.axis]
                middle = bisect_left(steps, along)
                for places in (range(middle, len(steps)), range(middle - 1, -1, -1)):
                    for place in places:
                        if hypot(steps[place] - along, gap_u, gap_v) > radius:
                            break
                        member = members[place]
                        distance = dist(point, points[member])
                        is_better = distance < radius or (distance == radius and member < best)
                        if is_better and owners[member] is not skipped:
                            radius, best = distance, member
        return None if best == nobody else best

    def within(self, point: Point, radius: float) -> list[int]:
        """The points within the radius, nearest first."""
        points, across = self._points, point[self._whole.axis]
        found = []
        reach = radius * (1 + 1e-12)  # So that rounding cannot lose a point on the radius.
        first = bisect_left(self._ends, across - reach)
        for number in range(first, bisect_right(self._starts, across + reach)):
            strip = self._strips[number] or self._sort(number)
            if hypot(*strip.gaps(point)) <= radius:
                along = point[strip.axis]
                start = bisect_left(strip.steps, along - reach)
                for member in strip.members[start : bisect_right(strip.steps, along + reach)]:
                    if (distance := dist(point, points[member])) <= radius:
                        found.append((distance, member))
        found.sort()
        return [member for _, member in found]

    def discard(self, member: int) -> None:
        """Leave out, from now on, a point that a search has given."""
        across = self._columns[self._whole.axis][member]
        for strip in self._strips[bisect_left(self._ends, across) :]:
            if strip is not None and member in strip.members:
                place = strip.members.index(member)
                del strip.members[place], strip.steps[place]
                return

    def _sort(self, number: int) -> _Line:
        members = self._whole.members[number * self._size : (number + 1) * self._size]
        strip = self._strips[number] = _Line(members, self._columns)
        return strip
