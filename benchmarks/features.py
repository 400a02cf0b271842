"""Reactions, ranks, turns, aim and forks through each interface, in a small and a large world."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags import wire
from gameplay_tags.abilities import (
    ENDLESS,
    Ability,
    AbilityComponent,
    AbilitySystem,
    Aura,
    Effect,
    Mirror,
    Missile,
    Reaction,
    Recorder,
    Rules,
    add,
    circle,
    parse_rules,
    tune,
)

from .combat import timed
from .timing import duration, heading, row
from .workload import baked, showbase

NAMES = ["Stat.Health", "Team.Red", "Team.Blue", "Event.Turn", "State.Blessed"]
_SIZES = (200, 2000)
_USERS = 100
_TOML = """
[effect]
blow = { changes = { attribute = "Stat.Health", add = "-damage" } }
ring = { duration = "endless", tunes = { number = "damage", percent = 10 } }
blessing = { duration = 1, grants = "State.Blessed" }
halo = { duration = 0.5, aura = { effect = "blessing", within = 4, friends = "Team" } }
[effect.bleed]
extends = "blow"
numbers = { damage = 1 }
duration = 1
period = 1
clock = "Event.Turn"
[effect.thorns]
duration = "endless"
reactions = { on = "taken", apply = "blow", to = "other", numbers = { damage = 1 } }
[ability]
jab = { numbers = { damage = [5, 9] }, description = "{damage}", target_effects = "blow" }
nova = { extends = "jab", foes = "Team", area = { circle = 4 } }
shot = { extends = "jab", foes = "Team", aim = "point", missile = { speed = 20, radius = 0.5 } }
"""


def _in_python() -> Rules:
    hurt = add("Stat.Health", "-damage")
    blow, blessing = Effect("blow", changes=hurt), Effect("blessing", duration=1, grants=NAMES[-1])
    prick = Reaction("taken", apply=blow, to="other", numbers={"damage": 1})
    turn = {"duration": 1, "period": 1, "clock": "Event.Turn"}
    effects = [
        *(blow, blessing, Effect("thorns", duration=ENDLESS, reactions=prick)),
        Effect("ring", duration=ENDLESS, tunes=tune("damage", percent=10)),
        Effect("halo", duration=0.5, aura=Aura(blessing, 4, friends="Team")),
        Effect("bleed", changes=hurt, numbers={"damage": 1}, **turn),
    ]
    jab = {"numbers": {"damage": [5, 9]}, "description": "{damage}", "target_effects": blow}
    abilities = [
        Ability("jab", **jab),
        Ability("nova", foes="Team", area=circle(4), **jab),
        Ability("shot", foes="Team", aim="point", missile=Missile(speed=20, radius=0.5), **jab),
    ]
    return Rules({one.name: one for one in abilities}, {one.name: one for one in effects}, {})


def run(rng: random.Random) -> bool:
    from_file = parse_rules(_TOML, check_tags=False)
    columns = {}
    for title in ("Python", "A rule file", "On nodes", "With a replica"):
        rules = _in_python() if title == "Python" else from_file
        with gt.use_registry(gt.TagRegistry()), pgt.install(showbase(), baked=baked(NAMES)):
            columns[title] = [dict(_time_each(rules, size, title, rng)) for size in _SIZES]
    heading("One use, among 200 actors and among 2,000", "Operation", *columns)
    for title in columns["Python"][0]:
        row(title, *(", ".join(duration(one[title]) for one in both) for both in columns.values()))
    return True


def _time_each(
    rules: Rules, size: int, interface: str, rng: random.Random
) -> Iterator[tuple[str, float]]:
    """The actors stand equally densely in both sizes of world."""
    world = pgt.ability_system() if interface == "On nodes" else AbilitySystem()
    level, width = showbase().render.attach_new_node("level"), 2 * math.sqrt(size)
    actors = []
    for number in range(size):
        place = rng.uniform(0, width), rng.uniform(0, width), 0
        if interface == "On nodes":
            (node := level.attach_new_node("orc")).set_pos(place)
            actor = pgt.abilities_of(node)
        else:
            (actor := AbilityComponent(world)).position = place
        actor.tags.add("Team.Red" if number % 2 else "Team.Blue")
        actor.attributes.define({"Stat.Health": 1e6})
        actor.give(*rules.abilities.values(), rank=2)
        actor.apply(rules.effects["ring"])
        actors.append(actor)
    send = _replicate(actors, rules) if interface == "With a replica" else list

    def each(action: Callable[[AbilityComponent], object], frames: int = 1) -> float:
        def play() -> None:
            for actor in users:
                action(actor)
            for _ in range(frames):
                world.update(1 / 60)
                send()

        users = rng.sample(actors, _USERS)
        return timed(play) / _USERS

    def pass_a_turn(actor: AbilityComponent) -> None:
        actor.apply(rules.effects["bleed"])
        actor.send_event("Event.Turn")

    def shoot(actor: AbilityComponent) -> None:
        x, y, _ = actor.position
        actor.activate("shot", point=(x + 9, y))

    each(lambda one: one.activate("nova"))  # The first search sorts everyone.
    foe = actors[0]
    yield "A cast with a rank and a tune", each(lambda one: one.activate("jab", foe))
    foe.apply(rules.effects["thorns"])
    yield "The same, with thorns", each(lambda one: one.activate("jab", foe))
    yield "A tooltip", each(lambda one: one.describe("jab"))
    yield "A preview", each(lambda one: one.preview("jab", foe))
    yield "An effect that lasts a turn", each(pass_a_turn)
    yield "An area with about six victims", each(lambda one: one.activate("nova"))
    yield "A missile's whole flight", each(shoot, frames=31)
    yield "An aura, for 30 frames", each(lambda one: one.apply(rules.effects["halo"]), frames=31)
    pgt.release(level)
    level.remove_node()


def _replicate(actors: list[AbilityComponent], rules: Rules) -> Callable[[], object]:
    """A function that does both ends' work for a frame, without the socket."""
    client, codec = AbilitySystem(), wire.UpdateCodec(wire.Build(rules))
    replicas = dict(enumerate(AbilityComponent(client) for _ in actors))
    numbers = {actor: number for number, actor in enumerate(actors)}
    changed: dict[int, None] = {}
    links = []
    for actor, number in numbers.items():
        recorder, mirror = (
            Recorder(actor, numbers.get),
            Mirror(replicas[number], rules, replicas.get),
        )
        mirror.apply(recorder.whole())
        actor.on_change(lambda number=number: changed.setdefault(number))
        links.append((recorder, mirror))

    def send() -> None:
        for recorder, mirror in map(links.__getitem__, changed):
            if update := recorder.changes():
                mirror.apply(codec.decode(codec.encode(update)))
        changed.clear()

    return send
