"""The ability layer's features through each interface, at the usual size and ten times that."""

from __future__ import annotations

import gc
import json
import random
import time
from collections.abc import Callable, Iterator
from typing import Any

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    AbilitySystem,
    Attribute,
    Cast,
    Effect,
    Rules,
    absorb,
    add,
    cooldown,
    multiply,
    parse_rules,
    percent,
)

from .timing import duration, heading, row
from .workload import baked, showbase

NAMES = [
    *("Stat.Health", "Stat.MaxHealth", "Stat.Vitality", "Stat.Speed", "Stat.Mana", "State.Dead"),
    *("State.Wet", "State.Slowed", "Damage.Fire", "Cooldown.Bolt", "Cue.Burn", "Event.Hit"),
]
_SIZES = (1000, 10_000)
_TOML = """
[attributes.all]
Stat.Vitality = 10
Stat.MaxHealth = "Stat.Vitality * 1000"
Stat.Health = { min = 0, max = "Stat.MaxHealth", fatal = "State.Dead" }
Stat.Mana = 1e6
Stat.Speed = 5
[effect.hit]
tags = "Damage.Fire"
changes = { attribute = "Stat.Health", add = "-source.Stat.Vitality / 10" }
[effect.slow]
duration = 1
grants = "State.Slowed"
cues = "Cue.Burn"
modifiers = { attribute = "Stat.Speed", percent = -30, when = "!State.Wet" }
[effect.ward]
duration = "endless"
incoming = [
  { attribute = "Stat.Health", multiply = 0.5, against = "Damage.Fire" },
  { attribute = "Stat.Health", absorb = 1e6 },
]
[ability.bolt]
cost = { Stat.Mana = 1 }
cooldown = { tag = "Cooldown.Bolt", seconds = 1, charges = 2 }
target_effects = "hit"
[ability.swing]
run = "swing"
"""


async def _swing(cast: Cast) -> None:
    await cast.event("Event.Hit", timeout=0.5)
    await cast.wait(0.3)


def _in_python() -> Rules:
    health = "Stat.Health"
    hit = Effect("hit", tags="Damage.Fire", changes=add(health, "-source.Stat.Vitality / 10"))
    slowing = percent("Stat.Speed", -30, when="!State.Wet")
    slow = Effect("slow", duration=1, grants="State.Slowed", cues="Cue.Burn", modifiers=slowing)
    warding = [multiply(health, 0.5, against="Damage.Fire"), absorb(health, 1e6)]
    charges = cooldown("Cooldown.Bolt", 1, charges=2)
    bolt = Ability("bolt", cost={"Stat.Mana": 1}, cooldown=charges, target_effects=hit)
    stats = {
        name: Attribute(n)
        for name, n in (("Stat.Vitality", 10), ("Stat.Mana", 1e6), ("Stat.Speed", 5))
    }
    stats["Stat.MaxHealth"] = Attribute("Stat.Vitality * 1000")
    stats[health] = Attribute(min=0, max="Stat.MaxHealth", fatal="State.Dead")
    effects = {"hit": hit, "slow": slow, "ward": Effect("ward", duration=ENDLESS, incoming=warding)}
    return Rules({"bolt": bolt, "swing": Ability("swing", run=_swing)}, effects, {"all": stats})


def run(rng: random.Random) -> bool:
    from_file = parse_rules(_TOML, {"swing": _swing}, check_tags=False)
    columns = []
    for rules, on_nodes in ((_in_python(), False), (from_file, False), (from_file, True)):
        with gt.use_registry(gt.TagRegistry()), pgt.install(showbase(), baked=baked(NAMES)):
            columns.append([dict(_among_actors(rules, n, on_nodes, rng)) for n in _SIZES])
    interfaces = "Python", "A rule file", "On nodes"
    heading("For each of 1,000 actors", "Operation", *interfaces, "Worst growth to 10,000")
    for title in columns[0][0]:
        growth = max(10 * large[title] / small[title] for small, large in columns)
        row(title, *(duration(small[title]) for small, _ in columns), f"{growth:.0f}×")
    heading(
        "For each of 1,000 effects on one actor", "With", "Apply, then expire", "Growth to 10,000"
    )
    with gt.use_registry(gt.TagRegistry()) as registry:
        registry.register(NAMES)
        for title, fields in _ON_ONE_ACTOR.items():
            small, large = (_on_one_actor(fields, n, rng) for n in _SIZES)
            row(title, duration(small), f"{10 * large / small:.0f}×")
        heading("Reading a rule file", "Entries", "Time")
        for n in (20, 200, 2000):
            entry = _TOML[_TOML.index("[effect.slow]") : _TOML.index("[effect.ward]")]
            text = "".join(entry.replace("slow]", f"slow{k}]") for k in range(n))
            row(f"{n:,}", duration(timed(lambda text=text: parse_rules(text))))
    return True


def timed(action: Callable[..., object]) -> float:
    """With the collector off: one full collection would outweigh a whole row."""
    gc.disable()
    try:
        start = time.process_time()
        action()
        return time.process_time() - start
    finally:
        gc.enable()


def _among_actors(
    rules: Rules, size: int, on_nodes: bool, rng: random.Random
) -> Iterator[tuple[str, float]]:
    world = pgt.ability_system() if on_nodes else AbilitySystem()
    level = showbase().render.attach_new_node("level")
    actors: list[AbilityComponent] = []

    def spawn(_: object) -> None:
        actor = (
            pgt.abilities_of(level.attach_new_node("orc")) if on_nodes else AbilityComponent(world)
        )
        actor.attributes.define(rules.attributes["all"])
        actor.give(*rules.abilities.values())
        actors.append(actor)

    def each(action: Callable[[Any], object], seconds: float = 0) -> float:
        order = rng.sample(actors, len(actors)) or [None] * size
        return timed(lambda: ([action(one) for one in order], world.update(seconds))) / size

    effects, showing = rules.effects, set[object]()
    cues = world.on_cue("Cue", start=showing.add, stop=showing.remove)
    yield "Make it, with five attributes", each(spawn)
    yield "Read an attribute for the first time", each(lambda one: one.attributes["Stat.Speed"])
    yield "A hit, by a formula", each(lambda one: one.apply(effects["hit"], one))
    yield "A slow with a tag, a `when` and a cue", each(lambda one: one.apply(effects["slow"]), 1)
    yield "A cast with a cost, a charge and a hit", each(lambda one: one.activate("bolt", one), 1)
    yield "A coroutine that waits twice", each(lambda one: one.activate("swing"), 1)
    yield "`status`", each(lambda one: one.status("bolt"))
    each(lambda one: one.apply(effects["ward"]))
    yield "A hit on a ward and a shield", each(lambda one: one.apply(effects["hit"], one))
    yield "`explain`", each(lambda one: one.attributes.explain("Stat.Health"))
    named, saves = {str(n): one for n, one in enumerate(actors)}, []
    yield "Save, to JSON", timed(lambda: saves.append(json.dumps(world.save(named)))) / size
    yield "Load, from JSON", timed(lambda: world.load(json.loads(saves[0]), named, rules)) / size
    cues.cancel()
    pgt.release(level)
    level.remove_node()


_ON_ONE_ACTOR: dict[str, dict[str, Any]] = {
    "`removes`": {"removes": "State.Wet", "grants": "State.Slowed"},
    "`ends_when`": {"ends_when": "State.Dead", "grants": "State.Slowed"},
    "A modifier, each of another amount": {"modifiers": add("Stat.Vitality", "n")},
    "`strongest_of`": {"modifiers": percent("Stat.Vitality", "n", strongest_of="State.Slowed")},
    "A tick and a cue": {"period": 4, "changes": add("Stat.Mana", -1), "cues": "Cue.Burn"},
}


def _on_one_actor(fields: dict[str, Any], size: int, rng: random.Random) -> float:
    actor, effect = AbilityComponent(AbilitySystem()), Effect("one", duration=5, **fields)
    actor.attributes.define(_in_python().attributes["all"])
    values = [{"n": rng.random()} for _ in range(size)]
    return (
        timed(lambda: ([actor.apply(effect, values=v) for v in values], actor.system.update(5)))
        / size
    )
