"""One-off searches of the scene: ``find_actors`` and ``nearest_actor``."""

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
    """The actors that match a query, in tagging order or, with ``near``, nearest first.

    Stashed nodes are left out. An instanced node is listed once, as its nearest instance.

    Args:
        query: What their tags must satisfy.
        under: Search at and below this node. Points and distances are in its coordinate space. By
            default, ``render``.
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
    """The nearest actor that matches a query, or None. For many searches, use ``locate``.

    Args:
        query: What its tags must satisfy.
        to: The node or point to measure from. The node itself is never the result.
        within: The greatest distance, which is included. By default, any.
        under: As for ``find_actors``.

    Raises:
        UnknownTagError: The query names a tag that does not exist.
        ArgumentValueError: A path is empty, or ``within`` is negative.
    """
    return locate(query, under).nearest(to, within)
