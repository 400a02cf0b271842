"""Components' positions, which are those of their nodes."""

from __future__ import annotations

from math import isfinite
from typing import TYPE_CHECKING

from panda3d.core import NodePath

from panda_integration.scene import AnyPath, Scene, TaggedActor

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent


class NodePlaces:
    """In the space of ``render``. A node that is stashed, or out of the scene, is nowhere."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def position_of(self, component: AbilityComponent) -> tuple[float, float, float] | None:
        path, render = self._path_of(component), self._scene.render
        if path is None or not render.is_ancestor_of(path) or path.is_stashed():
            return None
        x, y, z = path.get_pos(render)
        return (x, y, z) if isfinite(x + y + z) else None

    def move(self, component: AbilityComponent, point: tuple[float, float, float]) -> bool:
        if (path := self._path_of(component)) is None:
            return False
        render = self._scene.render
        if render.is_ancestor_of(path):
            path.set_pos(render, *point)
        else:
            path.set_pos(*point)
        return True

    def _path_of(self, component: AbilityComponent) -> AnyPath | None:
        home = self._scene.component_homes.get(component)
        return NodePath.any_path(home.node) if isinstance(home, TaggedActor) else None
