"""A body in the arena, with the numbers that belong to the game."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import gameplay_tags as gt
import panda_integration as pgt

from .setup import Kind

if TYPE_CHECKING:
    from panda3d.core import NodePath

    from .arena import Arena

MAX_MANA = 100.0
_MANA_A_SECOND = 14.0
_TEAMS = {"Team.Player": "Team.Enemy", "Team.Enemy": "Team.Player"}


class Body:
    """What the view draws. The owner of every fighter's node is one."""

    def __init__(self, kind: Kind, node: NodePath[Any], *, in_crowd: bool) -> None:
        self.kind = kind
        self.node = node
        self.in_crowd = in_crowd
        self.health = kind.health


class Fighter(Body):
    def __init__(
        self, arena: Arena, kind: Kind, team: str, at: complex, *, in_crowd: bool = False
    ) -> None:
        super().__init__(kind, arena.root.attach_new_node(kind.name), in_crowd=in_crowd)
        self.arena = arena
        self.at = at
        """The position on the floor, as x + yj."""
        self.heading = 0j
        """Where it wants to go, of length 1 or 0."""
        self.node.set_pos(at.real, at.imag, 0)
        pgt.set_persistent_tags(self.node, [team, *kind.tags])
        self.tags = pgt.tags_of(self.node, owner=self)
        self.abilities = pgt.abilities_of(self.node)
        self.abilities.give(*(arena.rules.abilities[name] for name in kind.abilities))
        self.abilities.on_immune(lambda effect, _: arena.tell("immune", self, effect))
        self.allies = gt.TagQuery.parse(f"{team} & !State.Dead")
        self.foes = gt.TagQuery.parse(f"{_TEAMS[team]} & !State.Dead")
        self._mana, self._mana_since = MAX_MANA, 0.0

    @property
    def mana(self) -> float:
        waited = self.abilities.system.time - self._mana_since
        return min(MAX_MANA, self._mana + waited * _MANA_A_SECOND)

    @mana.setter
    def mana(self, value: float) -> None:
        self._mana, self._mana_since = value, self.abilities.system.time

    def distance(self, other: Fighter) -> float:
        """From this fighter's centre to the other's edge."""
        return abs(other.at - self.at) - other.kind.size / 2

    def walk(self, seconds: float, chill: gt.GameplayTag) -> None:
        if self.heading and self.arena.setup.can_move.matches(self.tags):
            speed = self.kind.speed * (1 - 0.25 * self.tags.count(chill))
            self.place(self.at + self.heading * speed * seconds)

    def place(self, at: complex) -> None:
        width, height = self.arena.setup.half_width, self.arena.setup.half_height
        x, y = at.real, at.imag
        if not (-width < x < width and -height < y < height):
            x, y = max(-width, min(width, x)), max(-height, min(height, y))
        self.at = complex(x, y)
        self.node.set_pos(x, y, 0)

    def head(self, direction: complex) -> None:
        self.heading = direction / abs(direction) if abs(direction) > 1e-6 else 0j
        if self.heading:
            self.node.set_h(math.degrees(math.atan2(-direction.real, direction.imag)))
