"""The ability layer beside the loop that games write by hand, and beside release 0.2."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import gameplay_tags as gt
from gameplay_tags import abilities
from gameplay_tags.abilities import AbilityComponent, AbilitySystem, Attribute, Effect, add, percent

from .races import Race, floor, report
from .release import load_release
from .timing import in_turns, same

NAMES = [
    "Stat.Health",
    "Stat.Speed",
    "State.Dead",
    "State.Slowed",
    "Effect.Burning",
    "State.CrowdControl.Stunned",
    "State.Casting",
    "Cooldown.Bolt",
    "Class.Mage",
]
FRAME = 1 / 60
_ACTORS = 10_000
_WARM_UP, _FRAMES, _TURN = 300, 600, 20
_BOONS = (10, 20, 5)


class Fight:
    """Each actor has health, speed and three ten-minute speed modifiers."""

    def __init__(self, size: int) -> None:
        self.world = AbilitySystem()
        self.actors = [AbilityComponent(self.world) for _ in range(size)]
        self.hit = Effect("hit", changes=[add("Stat.Health", -5)])
        slowing = [percent("Stat.Speed", -30)]
        self.slow = Effect("slow", duration=2, grants="State.Slowed", modifiers=slowing)
        burning = [add("Stat.Health", -2)]
        self.burn = Effect("burn", duration=4, period=1, grants="Effect.Burning", changes=burning)
        stats = {"Stat.Health": Attribute(1000, min=0, fatal="State.Dead"), "Stat.Speed": 5}
        boons = [
            Effect(f"+{n}", duration=600, modifiers=[percent("Stat.Speed", n)]) for n in _BOONS
        ]
        for actor in self.actors:
            actor.attributes.define(stats)
            for boon in boons:
                actor.apply(boon)

    def frame(self, chosen: list[int]) -> None:
        actors = self.actors
        for n in chosen[:50]:
            actors[n].apply(self.hit)
        for n in chosen[50:75]:
            actors[n].apply(self.slow)
        for n in chosen[75:]:
            actors[n].apply(self.burn)
        self.world.update(FRAME)

    def state(self) -> list[tuple[float, float, bool]]:
        return [
            (
                a.attributes["Stat.Health"],
                round(a.attributes["Stat.Speed"], 9),
                a.tags.has("Effect"),
            )
            for a in self.actors
        ]


class _Buff:
    __slots__ = ("damage", "left", "percent", "tag", "until_tick")

    def __init__(self, left: float, percent: float, tag: str = "", damage: float = 0) -> None:
        self.left, self.percent, self.tag, self.damage = left, percent, tag, damage
        self.until_tick = 1.0


class _PlainActor:
    __slots__ = ("buffs", "health")

    def __init__(self) -> None:
        self.health = 1000.0
        self.buffs = [_Buff(600, n) for n in _BOONS]

    def speed(self) -> float:
        total = 0.0
        for buff in self.buffs:
            total += buff.percent
        return 5 * (1 + total / 100)


class PlainLoop:
    """A list of buffs on each actor, counted down every frame."""

    def __init__(self, size: int) -> None:
        self.actors = [_PlainActor() for _ in range(size)]

    def frame(self, chosen: list[int]) -> None:
        actors, dt = self.actors, FRAME
        for n in chosen[:50]:
            actors[n].health -= 5
        for n in chosen[50:75]:
            actors[n].buffs.append(_Buff(2, -30, "State.Slowed"))
        for n in chosen[75:]:
            actors[n].buffs.append(_Buff(4, 0, "Effect.Burning", 2))
        for actor in actors:
            for buff in list(actor.buffs):
                buff.left -= dt
                if buff.damage:
                    buff.until_tick -= dt
                    if buff.until_tick <= 1e-7:
                        buff.until_tick += 1
                        actor.health -= buff.damage
                if buff.left <= 1e-7:
                    actor.buffs.remove(buff)

    def state(self) -> list[tuple[float, float, bool]]:
        return [
            (a.health, round(a.speed(), 9), any(buff.tag == "Effect.Burning" for buff in a.buffs))
            for a in self.actors
        ]


def run(rng: random.Random) -> bool:
    with gt.use_registry(gt.TagRegistry()) as registry:
        registry.register(NAMES)
        return report("Abilities", _races(rng))


def _races(rng: random.Random) -> Iterator[Race]:
    yield Race("A frame of the fight", "The plain loop", _frames(rng), floor(2.8, 6), 10)
    old_tags, old_abilities = load_release()
    old_tags.current_registry().register(NAMES)
    scope = {"ours": _Duel(gt, abilities), "theirs": _Duel(old_tags, old_abilities)}
    for side in scope.values():
        same(side.orc.apply(side.blow).dealt("Stat.Health"), -5)
    for title, method, result in (
        ("One hit", "hit", None),
        ("Apply a timed effect with a tag, and let it end", "effect", (True, False)),
        ("A whole cast, with cooldown and effect", "cast", (True, False)),
    ):
        same(getattr(scope["ours"], method)(), getattr(scope["theirs"], method)(), result)
        times = in_turns(scope, f"ours.{method}()", f"theirs.{method}()")
        yield Race(title, "Release 0.2", times, floor(0.9, 2.5), 4)
    scope = {"ours": _Party(abilities), "theirs": _Party(old_abilities)}
    same(scope["ours"].fork(), scope["theirs"].save_and_load(), (100, 3))
    times = in_turns(scope, "ours.fork()", "theirs.save_and_load()")
    yield Race("`fork` of four fighters", "Release 0.2's save and load", times, floor(4, 10), 20)
    yield _reading()


def _frames(rng: random.Random) -> list[float]:
    """The mean of every frame once the fight is steady, with the collector as Python sets it."""
    sides, totals = (Fight(_ACTORS), PlainLoop(_ACTORS)), [0.0, 0.0]
    for start in range(-_WARM_UP, _FRAMES, _TURN):
        turn = [rng.sample(range(_ACTORS), 100) for _ in range(_TURN)]
        for n, side in enumerate(sides):
            began = time.process_time()
            for chosen in turn:
                side.frame(chosen)
            if start >= 0:
                totals[n] += time.process_time() - began
    same(*(side.state() for side in sides))
    return [total / _FRAMES for total in totals]


class _Duel:
    """The same calls on either release. Each says whether the tag came, and whether it stayed."""

    def __init__(self, tags: ModuleType, layer: ModuleType) -> None:
        self.world = layer.AbilitySystem()
        self.mage = layer.AbilityComponent(self.world, tags.TagCountContainer("Class.Mage"))
        self.orc = layer.AbilityComponent(self.world)
        self.stunned = tags.request("State.CrowdControl.Stunned")
        self.stun = layer.Effect("stun", duration=1, grants=self.stunned)
        self.orc.attributes.define({"Stat.Health": 1e12})
        self.blow = layer.Effect("blow", changes=layer.add("Stat.Health", -5))
        self.bolt = layer.Ability(
            "bolt",
            required="Class.Mage",
            blocked="State.CrowdControl",
            owned="State.Casting",
            cast_time=0.5,
            cooldown=layer.cooldown("Cooldown.Bolt", 1),
            target_effects=[self.stun],
        )

    def hit(self) -> None:
        self.orc.apply(self.blow)

    def effect(self) -> tuple[bool, bool]:
        self.orc.apply(self.stun)
        return self._let_it_end()

    def cast(self) -> tuple[bool, bool]:
        self.mage.activate(self.bolt, self.orc)
        self.world.update(0.5)
        return self._let_it_end()

    def _let_it_end(self) -> tuple[bool, bool]:
        came = self.orc.tags.has(self.stunned)
        self.world.update(1)
        return came, self.orc.tags.has(self.stunned)


class _Party:
    """Four fighters with three effects each, copied into a new world in either release's way."""

    def __init__(self, layer: ModuleType) -> None:
        self.layer = layer
        self.stats = {"Stat.Health": layer.Attribute(100, min=0, at_min="State.Dead")}
        self.stats["Stat.Speed"] = layer.Attribute(5)
        self.effects = [
            layer.Effect("haste", duration=9, modifiers=layer.percent("Stat.Speed", 20)),
            layer.Effect("slow", duration=2, grants="State.Slowed"),
            layer.Effect("burn", duration=4, period=1, changes=layer.add("Stat.Health", -2)),
        ]
        self.world, self.actors = self._new_world()
        for actor in self.actors.values():
            for effect in self.effects:
                actor.apply(effect, self.actors["a"])

    def fork(self) -> tuple[float, int]:
        twin = self.world.fork().twin(self.actors["a"])
        return twin.attributes["Stat.Health"], len(twin.effects)

    def save_and_load(self) -> tuple[float, int]:
        world, actors = self._new_world()
        world.load(self.world.save(self.actors), actors, self.effects)
        return actors["a"].attributes["Stat.Health"], len(actors["a"].effects)

    def _new_world(self) -> tuple[Any, dict[str, Any]]:
        world = self.layer.AbilitySystem()
        actors = {name: self.layer.AbilityComponent(world) for name in "abcd"}
        for actor in actors.values():
            actor.attributes.define(self.stats)
        return world, actors


def _reading() -> Race:
    ours, theirs = Fight(1).actors[0], _PlainActor()
    scope: dict[str, Any] = {"ours": ours, "theirs": theirs, "speed": gt.request("Stat.Speed")}
    same(ours.attributes["Stat.Speed"], theirs.speed())
    times = in_turns(scope, "ours.attributes[speed]", "theirs.speed()")
    return Race("Read an attribute that has three modifiers", "Summing them", times, 2, 4)
