"""Marking actors over the scene, and finding the one under the mouse. The scene is not touched."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from panda3d.core import (
    BoundingSphere,
    CollisionHandlerQueue,
    CollisionNode,
    CollisionRay,
    CollisionTraverser,
    GeomNode,
    LineSegs,
    NodePath,
    Point2,
    Point3,
)

from panda_integration.editor.lettering import GOOD, WARNING
from panda_integration.scene import AnyPath, nearest_tagged

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase

MOST_MARKS = 500
_NEAR_ENOUGH = 0.06


class Viewport:
    def __init__(self, base: ShowBase) -> None:
        self._base = base
        self.marks: NodePath[Any] = NodePath()

    def mark(self, matching: Sequence[AnyPath], selected: Sequence[AnyPath]) -> None:
        self.marks.remove_node()
        if self._base.cam is None or not (matching or selected):
            return
        lines = LineSegs()
        lines.set_thickness(2)
        for paths, colour, margin in ((matching, GOOD, 0), (selected, WARNING, 0.014)):
            lines.set_color(colour)
            for path in paths[:MOST_MARKS]:
                if spot := self._project(path):
                    self._draw_corners(lines, spot[0], spot[1] + margin)
        self.marks = self._base.render2d.attach_new_node(lines.create(), -1)

    def pick(self, point: Point2, actors: Sequence[AnyPath]) -> AnyPath | None:
        """The actor drawn at a point of the screen, or failing that, one that stands close by."""
        camera = self._base.cam
        if camera is None or camera.get_net_transform().is_singular():
            return None
        ray, node, hits = CollisionRay(), CollisionNode("editor ray"), CollisionHandlerQueue()
        ray.set_from_lens(camera.node(), point)
        node.add_solid(ray)
        node.set_from_collide_mask(GeomNode.get_default_collide_mask())
        node.set_into_collide_mask(0)
        traverser, probe = CollisionTraverser(), camera.attach_new_node(node)
        traverser.add_collider(probe, hits)
        traverser.traverse(self._base.render)
        probe.remove_node()
        hits.sort_entries()
        for hit in hits.entries:
            path = hit.get_into_node_path()
            if not path.is_hidden() and (actor := nearest_tagged(path)):
                return actor
        spots = [
            ((spot[0] - point).length(), n)
            for n, a in enumerate(actors)
            if (spot := self._project(a))
        ]
        distance, nearest = min(spots, default=(_NEAR_ENOUGH, 0))
        return actors[nearest] if distance < _NEAR_ENOUGH else None

    def _project(self, path: AnyPath) -> tuple[Point2, float] | None:
        """Where an actor is on the screen, and half of its height there."""
        camera, bounds = self._base.cam, path.get_bounds()
        if camera.get_net_transform().is_singular():  # As when its parent is scaled to nothing.
            return None
        centre, radius = path.get_pos(camera), 0.0
        if (
            path.has_parent()
            and isinstance(bounds, BoundingSphere)
            and not bounds.is_empty()
            and not bounds.is_infinite()
        ):
            bounds.xform(path.get_parent().get_mat(camera))
            centre, radius = bounds.center, bounds.radius * 0.65
        middle, top, lens = Point2(), Point2(), camera.node().get_lens()
        if not lens.project(centre, middle):
            return None
        lens.project(centre + Point3(0, 0, radius), top)
        return middle, max(0.025, min(0.4, top.y - middle.y))

    def _draw_corners(self, lines: LineSegs, at: Point2, half: float) -> None:
        for across in (-1, 1):
            for up in (-1, 1):
                x, z = across * half / self._base.get_aspect_ratio(), up * half
                lines.move_to(at.x + x / 2, 0, at.y + z)
                lines.draw_to(at.x + x, 0, at.y + z)
                lines.draw_to(at.x + x, 0, at.y + z / 2)
