"""The match: who is in it, the waves, and what moves in a step. Only a host has one."""

from itertools import combinations
from typing import Any

from direct.task.TaskManagerGlobal import taskMgr
from panda3d.core import Vec3

import gameplay_tags as gt
import panda_integration as pgt
from sample_game import game_tags as tag
from sample_game.simulation import brains
from sample_game.simulation.fighter import Fighter
from sample_game.simulation.setup import Setup

STEP = 1 / 60
_THINK_EVERY = 15
_CROWD_TEAMS = tag.CROWD_GREEN, tag.CROWD_RED
_GONE = gt.all_of(tag.STATE_DEAD, gt.none_of(tag.STATE_FALLING))


class Arena:
    def __init__(self, setup: Setup, seed: int, crowd: int = 0) -> None:
        self.setup, self.match, self.effects = setup, setup.match, setup.rules.effects
        self.random = self.match.system.random  # The world's dice, which are saved with it.
        self.heroes: list[Fighter] = []
        self.foes: list[Fighter] = []
        self.crowd = [self._make(("green_brawler", "red_brawler")[n % 2]) for n in range(crowd)]
        self.player = self.add_hero()
        for node, zone in setup.zones:
            if "aura" in zone:
                radius = {"radius": zone["radius"]}
                pgt.abilities_of(node).apply(self.effects[zone["aura"]], values=radius)
        self.start(seed)
        taskMgr.add(self._step, "arena", sort=2)

    @property
    def is_over(self) -> bool:
        return self.match.tags.has(tag.MATCH_OVER)

    def start(self, seed: int) -> None:
        self.seed, self.frame = seed, 0
        self.random.seed(seed)
        self.arriving: list[str] = []
        self.resting_team: Any = None
        for foe in self.foes[:]:
            self.remove(foe)
        self.match.become(self.setup.rules.actors["match"])
        for number, hero in enumerate(self.heroes):
            hero.start_afresh(Vec3(1.5 * number, -3, 0))
        for brawler in self.crowd:
            brawler.start_afresh(self._anywhere())

    def add_hero(self) -> Fighter:
        return self._enter(self.heroes, "hero", Vec3(1.5, -3, 0))

    def add_foe(self, kind: str, at: Vec3) -> Fighter:
        return self._enter(self.foes, kind, at)

    def remove(self, fighter: Fighter) -> None:
        (self.heroes if fighter in self.heroes else self.foes).remove(fighter)
        fighter.node.remove_node()

    def _step(self, task: Any) -> Any:
        """The clock must advance by ``STEP`` each frame, so that a seed repeats its match."""
        if not self.match.system.time_scale:
            return task.cont
        self.frame += 1
        if not self.is_over:
            self._run_waves()
        for foe in self.foes[self.frame % _THINK_EVERY :: _THINK_EVERY]:
            brains.think(foe)
        for fighter in self.heroes + self.foes:
            if not fighter.is_remote:
                self.setup.walk(fighter, STEP)
        for one, foe in combinations(self.heroes + self.foes, 2):
            gap = foe.node.get_pos() - one.node.get_pos()
            if (overlap := (one.kind.size + foe.kind.size) * 0.55 - gap.length()) > 0:
                self.setup.move(foe, gap.normalized() * overlap / 2)
        for foe in [one for one in self.foes if _GONE.matches(one.tags)]:
            self.remove(foe)
        if self.crowd:
            self._run_crowd()
        return task.cont

    def _make(self, kind: str) -> Fighter:
        node = self.setup.level.attach_new_node(kind)
        return Fighter(node, self.setup.kinds[kind], self.setup.rules)

    def _enter(self, side: list[Fighter], kind: str, at: Vec3) -> Fighter:
        side.append(fighter := self._make(kind))
        fighter.start_afresh(at)
        return fighter

    def _run_waves(self) -> None:
        wave = int(self.match.attributes[tag.MATCH_WAVE])
        if all(hero.tags.has(tag.STATE_DEAD) for hero in self.heroes):
            self.match.tags.add(tag.MATCH_OVER)
        elif self.match.tags.has(tag.MATCH_WAITING):
            return
        elif self.arriving:
            gate = self.random.choice(pgt.find_actors(tag.ZONE_GATE) or [self.setup.level])
            self.add_foe(self.arriving.pop(), self._anywhere() / 30 + Vec3(gate.get_pos()))
            self.match.apply(self.effects["arrival"])
        elif not self.foes and wave == len(self.setup.waves):
            self.match.tags.add(tag.MATCH_OVER_WON)
        elif not self.foes:
            self.arriving = [kind for kind, n in self.setup.waves[wave].items() for _ in range(n)]
            self.random.shuffle(self.arriving)
            self.match.apply(self.effects["next_wave"])
            for hero in self.heroes:
                hero.abilities.apply(self.effects["rest"])

    def _run_crowd(self) -> None:
        """The teams move in turns, so one ``locate`` of the other team holds for a whole turn."""
        frames_a_turn = 1 + len(self.crowd) // 400
        turn, frame_of_turn = divmod(self.frame, frames_a_turn)
        if frame_of_turn == 0 or self.resting_team is None:
            self.resting_team = pgt.locate(_CROWD_TEAMS[1 - turn % 2])
        team, beat = self.crowd[turn % 2 :: 2], turn // 2 * frames_a_turn + frame_of_turn
        for brawler in team[beat % 30 :: 30]:
            if brawler.tags.has(tag.STATE_BEATEN):  # The crowd is a pool: the beaten start again.
                brawler.start_afresh(self._anywhere())
            if foe := self.resting_team.nearest(brawler.node):
                brains.brawl(brawler, foe)
        for brawler in team[beat % 2 :: 2]:
            self.setup.walk(brawler, STEP * 4)

    def _anywhere(self) -> Vec3:
        x, y = self.random.uniform(-1, 1), self.random.uniform(-1, 1)
        return Vec3(x * self.setup.half_width, y * self.setup.half_height, 0)
