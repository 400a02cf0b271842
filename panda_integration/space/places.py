"""The places and distances that games ask about."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, isfinite
from numbers import Real
from typing import TypeAlias

from panda3d.core import LPoint3, LVecBase3, LVecBase3d, NodePath, PandaNode

import gameplay_tags as gt
from panda_integration.scene import AnyPath, NodeLike, Scene, TaggedActor, path_of

Place: TypeAlias = NodeLike | LVecBase3 | LVecBase3d | Sequence[float]
"""A node, or a point in the space of ``under``."""

Point: TypeAlias = tuple[float, float, float]


def read_place(scene: Scene, place: Place, under: AnyPath) -> tuple[Point, TaggedActor | None]:
    """The point in the space of ``under``, and the actor if the place is one."""
    if type(place) is NodePath and place:
        at, actor = place.get_pos(under), scene.actors.get(place.node())
    elif isinstance(place, (NodePath, PandaNode)):
        return read_place(scene, path_of(place), under)
    else:
        at, actor = _as_point(place), None
    x, y, z = at.x, at.y, at.z
    if not isfinite(x + y + z):
        raise gt.ArgumentValueError(f"Distances are measured from a finite place, not {(x, y, z)}.")
    return (x, y, z), actor


def _as_point(place: LVecBase3 | LVecBase3d | Sequence[float]) -> LPoint3:
    """Rounded as a node's position is, so that a node which was put there is exactly there."""
    try:
        x, y, z = place
        return LPoint3(x, y, z)
    except (TypeError, ValueError):
        raise gt.ArgumentTypeError(
            f"Expected a node, or a point of three numbers, not {place!r:.60}."
        ) from None


def read_radius(within: float | None) -> float:
    """A distance from 0 up. None is no limit."""
    if within is None:
        return inf
    if type(within) is float and within >= 0:
        return within
    if not isinstance(within, (int, float, Real)) or isinstance(within, bool):
        raise gt.ArgumentTypeError(f"within= is a distance, not {within!r:.60}.")
    if not within >= 0:
        raise gt.ArgumentValueError(f"within= is a distance from 0 up, not {within}.")
    return float(within)


def check_has_centre(near: Place | None, within: float | None) -> None:
    if near is None and within is not None:
        raise gt.ArgumentValueError("within= needs near=, the node or point to measure from.")
