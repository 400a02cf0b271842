"""One question about the scene as it is now."""

from __future__ import annotations

import gameplay_tags as gt
from panda_integration.scene import AnyPath, NodeLike
from panda_integration.scene import find_actors as find_anywhere
from panda_integration.space.places import (
    Place,
    check_has_centre,
    read_radius,
)
from panda_integration.space.snapshots import locate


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
    return locate(query, under).within(near, read_radius(within))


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
    return locate(query, under).nearest(to, within)
