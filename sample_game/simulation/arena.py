"""One match: the level, the waves, and what moves in a step."""

from __future__ import annotations

import cmath
import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, Literal

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import Ability, Cast, Refusal, load_rules

from ..files import DATA
from . import brains
from .fighter import Fighter
from .hooks import HOOKS
from .setup import Setup

if TYPE_CHECKING:
    from panda3d.core import NodePath

_THINK_EVERY = 15
_CROWD_THINKS_EVERY = 60
_CROWD_NOTICES = 8
_MISSILE_SPEED = 13
_PAUSE_BETWEEN_WAVES = 4.0
_SECONDS_BETWEEN_ARRIVALS = 1.1
_CORPSE_SECONDS = 0.8


@dataclass(eq=False)
class Missile:
    caster: Fighter
    ability: Ability
    at: complex
    goal: complex


def build_level(parent: NodePath[Any], setup: Setup) -> NodePath[Any]:
    """The zones, as nodes whose persistent tags say what they are."""
    level = parent.attach_new_node("arena")
    for zone in setup.zones:
        node = level.attach_new_node(zone.tags[0].rpartition(".")[2].lower())
        node.set_pos(*zone.at, 0)
        node.set_scale(zone.radius)
        pgt.set_persistent_tags(node, zone.tags)
        pgt.tags_of(node, owner=zone)
    return level


def _fighters(nodes: list[NodePath[Any]]) -> list[Fighter]:
    # The editor can put a zone on a team, and a zone cannot be fought.
    return [owner for owner in map(pgt.owner_of, nodes) if isinstance(owner, Fighter)]


class Arena:
    """``listeners`` hear ``(what, *details)`` of everything worth showing."""

    def __init__(self, parent: NodePath[Any], seed: int, crowd: int = 0) -> None:
        self.setup = Setup()
        self.rules = load_rules(DATA / "rules.toml", HOOKS)
        self.random = random.Random(seed)
        self.listeners: list[Callable[..., object]] = []
        self.root = build_level(parent, self.setup)
        self.state: Literal["playing", "won", "lost"] = "playing"
        self.frame, self.time, self.wave, self.kills = 0, 0.0, 0, 0
        self.next_arrival = _PAUSE_BETWEEN_WAVES
        self.bot = False
        self.missiles: list[Missile] = []
        self.fighters: list[Fighter] = []
        """The player and the waves."""
        self.crowd = [self._join_crowd(n) for n in range(crowd)]
        self.player = self.spawn("hero", "Team.Player", -3j)
        self._zones = [
            pgt.owner_of(node) for node in pgt.find_actors("Zone & !Zone.Gate", self.root)
        ]
        pgt.find_actors("Team", self.root)  # A first search does more work: do it while loading.
        self._arriving: list[str] = []
        self._corpses: dict[Fighter, float] = {}
        self._seen_by_crowd: dict[gt.TagQuery, tuple[int, list[Fighter]]] = {}

    def close(self) -> None:
        self.listeners.clear()
        pgt.release(self.root)
        self.root.remove_node()

    def spawn(self, kind: str, team: str, at: complex) -> Fighter:
        self.fighters.append(Fighter(self, self.setup.kinds[kind], team, at))
        return self.fighters[-1]

    def find(self, query: gt.TagQuery) -> list[Fighter]:
        return _fighters(pgt.find_actors(query, self.root))

    def notice(self, fighter: Fighter, query: gt.TagQuery) -> list[Fighter]:
        """The fighters that match, as far as this one is aware. A crowd sees only a few others."""
        if not self.crowd:
            return self.find(query)
        since, seen = self._seen_by_crowd.get(query, (None, []))
        if since is None or self.frame >= since:
            nodes = pgt.find_actors(query, self.root)
            seen = _fighters(self.random.sample(nodes, min(len(nodes), 128)))
            # Each query is asked again at a frame of its own, so that they do not pile up.
            self._seen_by_crowd[query] = self.frame + self.random.randint(30, 60), seen
        start = self.random.randrange(len(seen) + 1)
        few = seen[start : start + _CROWD_NOTICES] if fighter.in_crowd else seen + self.fighters
        return [one for one in few if one.health > 0 and query.matches(one.tags)]

    def tell(self, what: str, *details: object) -> None:
        for listener in self.listeners:
            listener(what, *details)

    def use(self, fighter: Fighter, ability: Ability, target: Fighter | None) -> Cast | Refusal:
        result = fighter.abilities.activate(ability, target.abilities if target else None)
        self.tell("used" if result else "refused", fighter, ability, target, result)
        return result

    def press(self, name: str) -> Cast | Refusal:
        """Use one of the player's abilities, aimed for them."""
        ability = self.rules.abilities[name]
        return self.use(self.player, ability, brains.player_target(self.player, ability))

    def throw(self, caster: Fighter, ability: Ability, goal: complex) -> None:
        self.missiles.append(Missile(caster, ability, caster.at, goal))

    def explode(self, caster: Fighter, ability: Ability, at: complex) -> None:
        self.tell("burst", caster, ability, at)
        for foe in self.notice(caster, caster.foes):
            if abs(foe.at - at) - foe.kind.size / 2 <= ability.data["radius"]:
                for name in ability.data["impact"]:
                    foe.abilities.apply(self.rules.effects[name], caster.abilities)

    def kill(self, fighter: Fighter) -> None:
        fighter.tags.add("State.Dead")
        self.kills += fighter is not self.player and not fighter.in_crowd
        if fighter is not self.player:
            self._corpses[fighter] = self.time + _CORPSE_SECONDS
        elif self.state == "playing":
            self.state = "lost"
            self.tell("lost")

    def step(self, seconds: float) -> None:
        self.frame += 1
        self.time += seconds
        if self.state == "playing":
            self._run_waves()
        thinkers = self.fighters[self.frame % _THINK_EVERY :: _THINK_EVERY]
        for fighter in (
            thinkers + self.crowd[self.frame % _CROWD_THINKS_EVERY :: _CROWD_THINKS_EVERY]
        ):
            if fighter.health > 0:
                self._stand_in_zones(fighter)
                if fighter is not self.player:
                    brains.think(fighter)
                elif self.bot:
                    brains.play_as_bot(fighter)
        chill = gt.request("Effect.Chill")
        for fighter in self.fighters:
            fighter.walk(seconds, chill)
        for fighter in self.crowd[self.frame % 4 :: 4]:
            fighter.walk(seconds * 4, chill)
        self._keep_apart()
        self._fly(seconds)
        self._clear_corpses()

    def _run_waves(self) -> None:
        if self._arriving and self.time >= self.next_arrival:
            gate = self.random.choice(pgt.find_actors("Zone.Gate", self.root) or [self.root])
            at = complex(gate.get_x(), gate.get_y()) + cmath.rect(0.5, self.random.uniform(0, 7))
            self.spawn(self._arriving.pop(), "Team.Enemy", at)
            self.next_arrival = self.time + _SECONDS_BETWEEN_ARRIVALS
        elif not self._arriving and len(self.fighters) == 1:
            if self.wave == len(self.setup.waves):
                self.state = "won"
                self.tell("won")
                return
            self._arriving = [
                kind for kind, n in self.setup.waves[self.wave].items() for _ in range(n)
            ]
            self.random.shuffle(self._arriving)
            self.wave += 1
            self.player.abilities.apply(self.rules.effects["rest"])
            self.next_arrival = self.time + _PAUSE_BETWEEN_WAVES
            self.tell("wave", self.wave)

    def _stand_in_zones(self, fighter: Fighter) -> None:
        for zone in self._zones:
            if abs(fighter.at - complex(*zone.at)) < zone.radius:
                fighter.abilities.apply(self.rules.effects[zone.effect])

    def _keep_apart(self) -> None:
        for a, b in combinations(self.fighters, 2):
            gap = b.at - a.at
            overlap = (a.kind.size + b.kind.size) * 0.55 - abs(gap)
            if overlap > 0 and gap:  # The player comes first, and is never pushed.
                b.place(b.at + gap / abs(gap) * overlap / 2)

    def _fly(self, seconds: float) -> None:
        flying, self.missiles = self.missiles, []
        for missile in flying:
            rest, stride = missile.goal - missile.at, _MISSILE_SPEED * seconds
            if abs(rest) > stride:
                missile.at += rest / abs(rest) * stride
                self.missiles.append(missile)
            else:
                self.explode(missile.caster, missile.ability, missile.goal)

    def _clear_corpses(self) -> None:
        for fighter in [one for one, until in self._corpses.items() if self.time >= until]:
            del self._corpses[fighter]
            if fighter.in_crowd:  # The crowd is a pool: its fallen get up again.
                fighter.health = fighter.kind.health
                pgt.reset(fighter.node)
            else:
                self.fighters.remove(fighter)
                fighter.node.remove_node()

    def _join_crowd(self, number: int) -> Fighter:
        kind = self.setup.kinds[self.random.choice(["imp", "brute", "hexer", "priest"])]
        x, y = self.random.uniform(-1, 1), self.random.uniform(-1, 1)
        at = complex(x * self.setup.half_width, y * self.setup.half_height)
        return Fighter(self, kind, ("Team.Player", "Team.Enemy")[number % 2], at, in_crowd=True)
