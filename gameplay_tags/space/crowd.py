"""Searches by distance among moving points, reusing the last frame's sort order.

The points are sorted along their widest axis. Most actors move only a little in a frame, so
re-sorting last frame's order takes one quick pass. A search then scans one band across that axis.
Once a frame's searches have cost as much as building ``Strips`` would, the crowd switches to those.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from math import dist, hypot, inf, isfinite
from typing import Final

from gameplay_tags.space.strips import Point, Strips, spread_of

_COST_OF_STRIPS: Final = 12
"""The cost of building ``Strips``, as a multiple of one pass over every point."""
_FEWEST_FOR_STRIPS: Final = 200


class Crowd:
    """The positions of some actors, each under an integer key, for searches by distance.

    >>> crowd = Crowd([1, 2], [0, 9], [0, 0], [0, 0])
    >>> crowd.put(3, (1, 1, 0))
    >>> sorted(crowd.within((0, 0, 0), 2))
    [1, 3]

    Args:
        keys: Each actor's number. The crowd keeps this list, and the next three.
        xs: Each actor's x. Searches never find a point that is not finite.
        ys: Each one's y.
        zs: Each one's z.
        order: A list, empty at first, in which the crowd stores its sort order. Pass the same list
            to each frame's crowd with the same keys, to skip most of the sorting.
    """

    def __init__(
        self,
        keys: list[int],
        xs: list[float],
        ys: list[float],
        zs: list[float],
        order: list[int] | None = None,
    ) -> None:
        self.keys = keys
        """The actors' numbers. A *place* is an index in this list."""
        self._columns = xs, ys, zs
        self._kept_order = [] if order is None else order
        self._order: list[int] = []
        self._axes = (0, 1, 2)
        """The axes, from the widest to the narrowest."""
        self._steps: list[float] | None = None
        """Each point's coordinate on the widest axis at the last sort. None if unsorted."""
        self._strips: tuple[Strips, list[int]] | None = None
        self._moved: set[int] = set()
        """The places that have moved since the last sort. Every search must check them."""
        self._passed = self._passed_moved = 0
        self._places: dict[int, int] = {}

    def put(self, key: int, point: Point) -> None:
        """Add the actor with this ``key`` at a ``point``, or move it there."""
        xs, ys, zs = self._columns
        if len(self._places) < len(self.keys):
            self._places = {one: place for place, one in enumerate(self.keys)}
            self._steps = None  # _steps may be one of the columns, which is about to change.
        if (place := self._places.get(key)) is None:
            place = self._places[key] = len(self.keys)
            self.keys.append(key)
            for column in self._columns:
                column.append(0.0)
        xs[place], ys[place], zs[place] = point
        if self._steps is not None:
            self._moved.add(place)

    def distances(self, places: Iterable[int], centre: Point) -> list[tuple[float, int]]:
        """``(distance from centre, place)`` for each of the ``places``."""
        xs, ys, zs = self._columns
        return [(dist((xs[n], ys[n], zs[n]), centre), n) for n in places]

    def within(self, centre: Point, radius: float) -> set[int]:
        """The keys of the actors within ``radius`` of ``centre``, edges included."""
        return self._search(centre, radius, self.keys)

    def places_within(self, centre: Point, radius: float) -> set[int]:
        """The places of the actors within ``radius`` of ``centre``, edges included."""
        return self._search(centre, radius, range(len(self.keys)))

    def make_strips(self, owners: list[int]) -> tuple[Strips, list[int]] | None:
        """``Strips`` of the finite points, and their places, or None if there are none.

        ``owners`` has an actor's number for each place.
        """
        places, points = self._finite_places(), list(zip(*self._columns, strict=True))
        if len(places) < len(points):
            points, owners = [points[n] for n in places], [owners[n] for n in places]
        return (Strips(points, owners), places) if places else None

    def _search(self, centre: Point, radius: float, labels: Sequence[int]) -> set[int]:
        if radius == inf:
            return {labels[n] for n in self._finite_places()}
        if self._passed_moved + len(self._moved) > len(self.keys) // 4:
            self._steps = None
        reach = radius * (1 + 1e-9)  # Rounding must lose none on the edge.
        places = self._around(centre, reach)
        if self._moved:
            self._passed_moved += len(self._moved)
            places = list(self._moved.union(places))
        first, second, third = self._axes
        us, vs, ws = self._columns[first], self._columns[second], self._columns[third]
        u, v, w = centre[first], centre[second], centre[third]
        low, high, found = v - reach, v + reach, set()
        for n in places:
            across = vs[n]
            if (
                across <= high
                and across >= low
                and hypot(us[n] - u, across - v, ws[n] - w) <= radius
            ):
                found.add(labels[n])
        return found

    def _around(self, centre: Point, reach: float) -> list[int]:
        """The places that were within ``reach`` at the last sort, plus some further away."""
        steps = self._sort() if self._steps is None else self._steps
        is_busy = self._passed > _COST_OF_STRIPS * len(steps) > _COST_OF_STRIPS * _FEWEST_FOR_STRIPS
        if is_busy and self._strips is None:
            self._strips = self.make_strips(self.keys.copy())
        if self._strips is not None:
            strips, places = self._strips
            return list(map(places.__getitem__, strips.around(centre, reach)))
        along = centre[self._axes[0]]
        first = bisect_left(self._order, along - reach, key=steps.__getitem__)
        last = bisect_right(self._order, along + reach, first, key=steps.__getitem__)
        self._passed += last - first
        return self._order[first:last]

    def _sort(self) -> list[float]:
        spreads = [spread_of(column) if column else 0.0 for column in self._columns]
        narrowest, second, widest = sorted(range(3), key=spreads.__getitem__)
        steps = self._columns[widest].copy() if self._places else self._columns[widest]
        if not isfinite(sum(steps)):
            steps = [step if isfinite(step) else inf for step in steps]
        order = self._kept_order
        order += range(len(order), len(steps))
        order.sort(key=steps.__getitem__)
        self._order, self._steps, self._strips = order.copy(), steps, None
        self._axes = widest, second, narrowest
        self._moved, self._passed, self._passed_moved = set(), 0, 0
        return steps

    def _finite_places(self) -> list[int]:
        places = range(len(self.keys))
        if isfinite(sum(map(sum, self._columns))):
            return list(places)
        return [n for n in places if all(isfinite(column[n]) for column in self._columns)]
