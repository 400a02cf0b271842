"""Whether a point lies in a shape. Edges are included, whatever rounding does to them."""

from __future__ import annotations

import math
from typing import Final

from gameplay_tags.space import Point

_EDGE: Final = 1e-9


def with_edge(reach: float) -> float:
    return reach * (1 + _EDGE) + _EDGE


def is_within_reach(distance: float, reach: float) -> bool:
    return distance <= with_edge(reach)


def is_in_cone(point: Point, apex: Point, toward: Point, degrees: float) -> bool:
    """Whether a point is in an endless cone. One aimed at its own apex holds only that point."""
    along, across = _along_and_across(point, apex, toward)
    return math.degrees(math.atan2(across, along)) <= degrees / 2 + _EDGE or point == apex


def is_in_line(point: Point, start: Point, toward: Point, length: float, width: float) -> bool:
    along, across = _along_and_across(point, start, toward)
    return along >= -_EDGE and is_within_reach(along, length) and is_within_reach(across, width / 2)


def _along_and_across(point: Point, start: Point, toward: Point) -> tuple[float, float]:
    """How far the point is along the ray, and from it."""
    if not (length := math.dist(start, toward)):
        return -math.dist(start, point), 0.0
    way = [(end - begin) / length for begin, end in zip(start, toward, strict=True)]
    offset = [end - begin for begin, end in zip(start, point, strict=True)]
    along = sum([a * b for a, b in zip(offset, way, strict=True)])
    return along, math.dist(offset, [along * one for one in way])


def toward(start: Point, goal: Point, distance: float) -> Point:
    """The point ``distance`` from ``start`` toward ``goal``, stopping at the goal."""
    if distance >= (whole := math.dist(start, goal)):
        return goal
    x, y, z = [
        begin + (end - begin) * distance / whole for begin, end in zip(start, goal, strict=True)
    ]
    return x, y, z


def nearest_on_segment(point: Point, start: Point, end: Point) -> Point:
    return toward(start, end, max(0.0, _along_and_across(point, start, end)[0]))
