"""A fighter in the arena. Its stats are attributes of its ability component."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from direct.showbase.MessengerGlobal import messenger
from panda3d.core import NodePath, Point3, Vec3

import panda_integration as pgt
from gameplay_tags.abilities import AbilityComponent, Rules


@dataclass(frozen=True)
class Kind:
    """How a fighter looks and steers. Its rules are the ``[actor]`` of the same name."""

    name: str
    size: float = 1
    keeps_away: float = 1.7
    clothes: tuple[float, float, float, float] | None = None
    keys: dict[str, list[str]] = field(default_factory=dict)


class Fighter:
    """The owner of a fighter's node, on the host and on its guests."""

    ANSWER_EVENT = "arena-answer"
    """Sent with an ability's name, and the cast or the refusal, for each ``ask``."""
    is_remote = False
    """On the host, whether a guest moves it."""

    def __init__(self, node: NodePath[Any], kind: Kind, rules: Rules) -> None:
        self.node, self.kind, self.rules = node, kind, rules
        node.name = kind.name
        node.set_scale(kind.size)
        self.abilities = pgt.abilities_of(node, owner=self)
        self.tags = self.abilities.tags
        self.heading = Vec3()
        """Where it wants to go, of length 1 or 0."""

    def start_afresh(self, at: Vec3) -> None:
        self.abilities.become(self.rules.actors[self.kind.name])
        self.node.set_pos_hpr(at, (0, 0, 0))
        self.heading = Vec3()

    def head(self, direction: Vec3) -> None:
        self.heading = direction.normalized()

    def ask(self, name: str, target: AbilityComponent | None, point: Point3 | None = None) -> None:
        """Use an ability for the player. A guest's hero asks the host instead."""
        self.announce(name, self.abilities.activate(name, target, point=point))

    def announce(self, name: str, answer: object) -> None:
        messenger.send(self.ANSWER_EVENT, [name, answer])

    def release(self, name: str) -> None:
        self.abilities.release(name)
