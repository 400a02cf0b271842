"""A body in the arena. Its numbers are attributes, so it has none of its own."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from direct.showbase.MessengerGlobal import messenger
from panda3d.core import NodePath, Vec3

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import Rules
from sample_game import game_tags as tag

_LIVING = gt.none_of(tag.STATE_DEAD)
HEROES, ENEMIES = gt.all_of(tag.TEAM_PLAYER, _LIVING), gt.all_of(tag.TEAM_ENEMY, _LIVING)


@dataclass(frozen=True)
class Kind:
    name: str
    tags: list[str]
    abilities: list[str]
    effects: list[str]
    size: float = 1
    keeps_away: float = 1.7
    clothes: tuple[float, float, float, float] | None = None
    keys: dict[str, list[str]] = field(default_factory=dict)


class Fighter:
    """The owner of a fighter's node, on the host and on its guests."""

    ANSWER_EVENT = "arena-answer"
    """Sent with an ability's name, and the cast or the refusal, for each ``ask``."""

    def __init__(self, node: NodePath[Any], kind: Kind, rules: Rules) -> None:
        self.node, self.kind, self.rules = node, kind, rules
        node.name = kind.name
        node.set_scale(kind.size)
        self.abilities = pgt.abilities_of(node, owner=self)
        self.tags = self.abilities.tags
        self.heading = Vec3()
        """Where it wants to go, of length 1 or 0."""

    @property
    def foes(self) -> gt.TagQuery:
        return ENEMIES if self.tags.has(tag.TEAM_PLAYER) else HEROES

    def start_afresh(self, at: Vec3) -> None:
        pgt.reset(self.node)
        for name in self.kind.effects:
            self.abilities.apply(self.rules.effects[name])
        self.node.set_pos_hpr(at, (0, 0, 0))
        self.heading = Vec3()

    def head(self, direction: Vec3) -> None:
        self.heading = direction.normalized()

    def ask(self, name: str, target: NodePath[Any] | None) -> None:
        """Use an ability for the player. A guest's hero asks the host instead."""
        answer = self.abilities.activate(name, pgt.abilities_of(target) if target else None)
        messenger.send(self.ANSWER_EVENT, [name, answer])

    def release(self, name: str) -> None:
        self.abilities.release(name)
