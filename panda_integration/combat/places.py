"""Components' positions, which are those of their nodes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from math import isfinite
from typing import TYPE_CHECKING

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import Crowd
from panda_integration.scene import NOWHERE, AnyPath, Locator, Scene, TaggedActor
from panda_integration.space import Survey, actor_at

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent

_EVERYONE = gt.all_of()


@dataclass(frozen=True)
class NodePlaces:
    """Node positions relative to ``under``. A stashed or detached node has no position."""

    scene: Scene
    under: AnyPath | None
    """None for ``render``."""
    make_component: Callable[[PandaNode], AbilityComponent] = field(compare=False)

    def position_of(self, component: AbilityComponent) -> tuple[float, float, float] | None:
        under = self.under or self.scene.render
        if (path := self._path_of(component, under.get_top() if self.under else under)) is None:
            return None
        at = path.get_pos(under)
        x, y, z = at.x, at.y, at.z
        return (x, y, z) if isfinite(x + y + z) else None

    def move(self, component: AbilityComponent, point: tuple[float, float, float]) -> bool:
        if not isinstance(home := self.scene.component_homes.get(component), TaggedActor):
            return False
        render = self.scene.render
        path = self._path_of(component, render) or NodePath.any_path(home.node)
        if render.is_ancestor_of(path):
            path.set_pos(render, *point)
        else:
            path.set_pos(*point)
        return True

    def crowd_of(self, query: gt.TagQuery | None) -> Crowd:
        under = self.under or self.scene.render
        return Survey(self.scene, query or _EVERYONE, under, is_one_place_enough=True).crowd

    def component_at(self, key: int, may_make: bool) -> AbilityComponent | None:
        if (actor := actor_at(self.scene, key)) is None:
            return None
        # An actor whose path is NOWHERE has ended.
        if actor.abilities is None and may_make and actor.path is not NOWHERE:
            return self.make_component(actor.node)
        return actor.abilities

    def _path_of(self, component: AbilityComponent, top: AnyPath) -> AnyPath | None:
        if not isinstance(home := self.scene.component_homes.get(component), TaggedActor):
            return None
        if top.is_ancestor_of(home.path) and not home.path.is_stashed():
            return home.path
        return Locator(top).paths([home])[0]
