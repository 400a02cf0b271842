"""Snapshots of actors' positions, for many searches by distance."""

from __future__ import annotations

from panda3d.core import NodePath, NodePathCollection

import gameplay_tags as gt
from panda_integration.scene import AnyPath, NodeLike, Scene, current_scene, path_of
from panda_integration.space.places import Place, read_place, read_radius
from panda_integration.space.surveys import Survey


def locate(query: gt.QueryLike, under: NodeLike | None = None) -> Located:
    """Take a snapshot of the matching actors' positions, to make repeated searches fast.

    Args:
        query: What their tags must satisfy now.
        under: As for ``find_actors``.

    Raises:
        UnknownTagError: The query names a tag that does not exist.
    """
    scene = current_scene()
    return Located(scene, query, scene.render if under is None else path_of(under))


class Located:
    """A snapshot of actors' positions, from ``locate``. It ignores later moves and tag changes.

    It never returns an actor that has since ended. A node passed as ``to`` or ``near`` is measured
    at its current position.
    """

    def __init__(self, scene: Scene, query: gt.QueryLike, under: AnyPath) -> None:
        self._scene, self._under = scene, NodePath(under)
        self._survey = Survey(scene, query, under)

    def nearest(self, to: Place, within: float | None = None) -> AnyPath | None:
        """The nearest of the actors, or None.

        Args:
            to: The node or point to measure from. The node itself is never the result.
            within: The greatest distance, which is included. By default, any.

        Raises:
            ArgumentValueError: The path is empty, or ``within`` is negative.
        """
        point, centre = read_place(self._scene, to, self._under)
        path = self._survey.nearest(point, read_radius(within), centre)
        return None if path is None else path.get_ancestor(0)  # The quickest copy of a path.

    def within(self, near: Place, radius: float) -> list[AnyPath]:
        """The actors within a distance, nearest first.

        Args:
            near: The node or point to measure from. A node is not among its own results.
            radius: The greatest distance, which is included.

        Raises:
            ArgumentValueError: The path is empty, or the radius is negative.
        """
        point, centre = read_place(self._scene, near, self._under)
        inside = self._survey.around(point, read_radius(radius), centre)
        return list(NodePathCollection(list(inside.values())))
