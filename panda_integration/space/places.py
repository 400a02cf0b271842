"""Where actors are, and the places and distances that games ask about."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress, repeat
from math import inf, isfinite
from numbers import Real
from typing import NamedTuple, TypeAlias

from panda3d.core import LPoint3, LVecBase3, LVecBase3d, NodePath, PandaNode

import gameplay_tags as gt
from panda_integration.scene import AnyPath, NodeLike, Scene, TaggedActor, every_place, path_of
from panda_integration.space.strips import Columns, Point

Place: TypeAlias = NodeLike | LVecBase3 | LVecBase3d | Sequence[float]
"""A node, or a point in the space of ``under``."""

_COORDINATES = (LVecBase3.get_x, LVecBase3.get_y, LVecBase3.get_z)


class Positions(NamedTuple):
    """Actors in the order of tagging, each once for each place that it is in."""

    actors: list[TaggedActor]
    paths: list[AnyPath]
    """The actors' own: copy one before handing it to the game."""
    columns: Columns


def read_positions(scene: Scene, query: gt.QueryLike, under: AnyPath) -> Positions:
    """Where the actors that match are now, in the space of ``under``."""
    actors: list[TaggedActor] = []
    paths: list[AnyPath] = []
    columns: list[list[float]] = [[], [], []]
    for more_actors, more_paths in every_place(scene, query, under):
        actors += more_actors
        paths += more_paths
        points = list(map(NodePath.get_pos, more_paths, repeat(under)))
        for column, coordinate in zip(columns, _COORDINATES, strict=True):
            column += map(coordinate, points)
    if not isfinite(sum(map(sum, columns))):  # One that is at no finite place is near nothing.
        kept = [isfinite(sum(point)) for point in zip(*columns, strict=True)]
        actors, paths = list(compress(actors, kept)), list(compress(paths, kept))
        columns = [list(compress(column, kept)) for column in columns]
    return Positions(actors, paths, columns)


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
