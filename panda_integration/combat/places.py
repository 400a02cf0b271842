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
        if (path := self._path_of(component)) is None:
            return None
        x, y, z = path.get_pos(self._scene.render)
        return (x, y, z) if isfinite(x + y + z) else None

    def move(self, component: AbilityComponent, point: tuple[float, float, float]) -> None:
        if (path := self._path_of(component)) is not None:
            path.set_pos(self._scene.render, *point)

    def _path_of(self, component: AbilityComponent) -> AnyPath | None:
        if not isinstance(home := self._scene.component_homes.get(component), TaggedActor):
            return None
        path = NodePath.any_path(home.node)
        return path if self._scene.render.is_ancestor_of(path) and not path.is_stashed() else None
