"""One question about the scene as it is now."""

from __future__ import annotations

from itertools import repeat
from math import dist

from panda3d.core import NodePath, NodePathCollection

import gameplay_tags as gt
from panda_integration.scene import AnyPath, NodeLike, current_scene, path_of
from panda_integration.scene import find_actors as find_anywhere
from panda_integration.space.places import (
    Place,
    Positions,
    check_has_centre,
    read_place,
    read_positions,
    read_radius,
)


def find_actors(
    query: gt.QueryLike,
    under: NodeLike | None = None,
    *,
    near: Place | None = None,
    within: float | None = None,
) -> list[AnyPath]:
    """The actors that match a query: in the order of tagging or, with ``near``, nearest first.

    Stashed nodes are left out, and an instance comes once, where it is nearest.

    Args:
        query: What their tags must satisfy.
        under: The node at or below which to look, and whose space distances and points are in.
            By default, ``render``.
        near: The node or point to measure from. A node is not among its own results.
        within: The greatest distance, which is included. By default, any.

    Raises:
        UnknownTagError: The query names a tag that does not exist.
        ArgumentValueError: A path is empty, or ``within`` is negative or has no ``near``.
    """
    if near is None:
        check_has_centre(near, within)
        return find_anywhere(query, under)
    (actors, paths, _), distances, places = _measure(query, near, within, under)
    nearest = {}
    for place in sorted(places, key=distances.__getitem__):
        if actors[place] not in nearest:
            nearest[actors[place]] = paths[place]
    return list(NodePathCollection(list(nearest.values())))


def nearest_actor(
    query: gt.QueryLike, to: Place, within: float | None = None, *, under: NodeLike | None = None
) -> AnyPath | None:
    """The nearest actor that matches a query, or None. For many such questions, use ``locate``.

    Args:
        query: What its tags must satisfy.
        to: The node or point to measure from. A node is not its own nearest.
        within: The greatest distance, which is included. By default, any.
        under: As for ``find_actors``.

    Raises:
        UnknownTagError: The query names a tag that does not exist.
        ArgumentValueError: A path is empty, or ``within`` is negative.
    """
    positions, distances, places = _measure(query, to, within, under)
    return NodePath(positions.paths[min(places, key=distances.__getitem__)]) if places else None


def _measure(
    query: gt.QueryLike, near: Place, within: float | None, under: NodeLike | None
) -> tuple[Positions, list[float], list[int]]:
    """The matches, the distance of each, and the places in those lists of the ones in reach."""
    scene, radius = current_scene(), read_radius(within)
    root = scene.render if under is None else path_of(under)
    positions = read_positions(scene, query, root)
    point, centre = read_place(scene, near, root)
    distances = list(map(dist, zip(*positions.columns, strict=True), repeat(point)))
    actors = positions.actors
    places = [n for n, far in enumerate(distances) if far <= radius and actors[n] is not centre]
    return positions, distances, places
