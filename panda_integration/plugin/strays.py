"""Development mode: warns of actors that may have been detached and leaked."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from panda3d.core import ClockObject, NodePath

from gameplay_tags.adapter import log
from panda_integration.scene import RoundRobin, Scene, TaggedActor, below_any, name_of

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase

_ACTORS_A_FRAME = 16
_PATIENCE = 5
_MOST_REPORTS = 1000


class StrayFinder:
    """Warns of detached actors that an owner, listeners or abilities may be keeping alive.

    They cannot be freed, because they look just like pooled actors: every NodePath to a node
    shares one reference to it, so nothing tells whether an owner's path is the only one.

    Args:
        scene: The actors.
        base: The game. An actor under one of its roots is not reported.
    """

    def __init__(self, scene: Scene, base: ShowBase) -> None:
        self._base = base
        self._to_check = RoundRobin(scene.actors.values())
        self._since: dict[TaggedActor, float] = {}
        self._suspects = RoundRobin(self._since)
        self._reported: set[str] = set()

    def poll(self) -> None:
        now, overdue = ClockObject.get_global_clock().frame_time, []
        is_at_home = below_any([self._base.render, self._base.render2d, self._base.hidden])
        for actor in self._to_check.take(_ACTORS_A_FRAME) + self._suspects.take(_ACTORS_A_FRAME):
            if not actor.is_alive or not actor.belongings() or is_at_home(actor.node):
                self._since.pop(actor, None)
            elif now - self._since.setdefault(actor, now) > _PATIENCE:
                overdue.append(name_of(NodePath.any_path(actor.node)))
        names = [name for name in dict.fromkeys(overdue) if name not in self._reported]
        if names and len(self._reported) < _MOST_REPORTS:
            self._reported.update(names)
            log(
                logging.WARNING,
                "Detached for over %d s, with an owner, listeners or abilities: %s. If the game "
                "has dropped them, they leak and their effects go on: use remove_node() or "
                "panda_integration.release(). To pool them without this warning, stash() them.",
                _PATIENCE,
                ", ".join(names),
            )
