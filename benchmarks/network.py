"""What replication costs: packets against JSON, and a server's frames on 127.0.0.1."""

from __future__ import annotations

import json
import random
import tempfile
import time
from pathlib import Path
from typing import Any

from direct.distributed.DistributedObject import DistributedObject

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags import wire
from gameplay_tags.abilities import (
    Ability,
    AbilityComponent,
    AbilitySystem,
    Attribute,
    Effect,
    Recorder,
    add,
    cooldown,
    percent,
)
from panda_integration.network import Client, ReplicatedAbilities, Server

from .timing import duration, heading, in_turns, row, same
from .workload import showbase

_STEP = 1 / 60
_FRAMES = 300
_CASTS_A_SECOND = 0.25
_LEAST_SAVING = 5
_STATS = {"Stat.Health": Attribute(1000, min=0, max=1000), "Stat.Power": 7, "Stat.Speed": 5}
_BURN = Effect(
    "burn",
    duration=3,
    period=1,
    grants="Effect.Fire",
    modifiers=percent("Stat.Speed", -20),
    changes=add("Stat.Health", "-source.Stat.Power / 3"),
    cues="Cue.Burn",
)
_BOLT = Ability(
    "bolt",
    owned="State.Casting",
    cast_time=0.4,
    cooldown=cooldown("Cooldown.Bolt", 1),
    target_effects=_BURN,
)


class Fighter(ReplicatedAbilities, DistributedObject):
    def __init__(self, cr: Any, actor: AbilityComponent | None = None) -> None:
        DistributedObject.__init__(self, cr)
        self.replicate_abilities(actor or AbilityComponent(cr.system))


def run(rng: random.Random) -> bool:
    base, registry = showbase(), gt.TagRegistry()
    registry.register([*_STATS, *_BOLT.tag_names])
    with (
        gt.use_registry(gt.TagRegistry()),
        pgt.install(base, baked=registry.bake()),
        tempfile.TemporaryDirectory() as folder,
    ):
        dc_file = Path(folder, "fight.dc")
        dc_file.write_text(
            f"from {__name__} import Fighter\ndclass Fighter : ReplicatedAbilities {{}};"
        )
        saving = _packets(rng)
        heading(
            "A fight in which each actor casts every four seconds, with one client",
            *("Actors", "Bytes a second", "Server's frame", "Client's frame"),
            *("Server's frame when idle", "Bytes to join", "Time to join"),
        )
        for size in (10, 100, 1000):
            _play(dc_file, size, rng)
    return saving >= _LEAST_SAVING


def _fighters(system: AbilitySystem, size: int) -> list[AbilityComponent]:
    actors = [AbilityComponent(system) for _ in range(size)]
    for actor in actors:
        actor.attributes.define(_STATS)
        actor.give(_BOLT)
    return actors


def _fight_a_frame(actors: list[AbilityComponent], rng: random.Random) -> None:
    for actor in actors:
        if rng.random() < _CASTS_A_SECOND * _STEP:
            actor.activate(_BOLT, rng.choice(actors))
    actors[0].system.update(_STEP)


def _packets(rng: random.Random) -> float:
    actors = _fighters(AbilitySystem(), 100)
    numbers = {actor: number for number, actor in enumerate(actors)}
    recorders, updates = [Recorder(actor, numbers.get) for actor in actors], []
    while len(updates) < 1000:
        _fight_a_frame(actors, rng)
        updates += filter(None, [recorder.changes() for recorder in recorders])
    codec = wire.UpdateCodec(wire.Build([_BOLT]))
    packets, texts = list(map(codec.encode, updates)), list(map(json.dumps, updates))
    times = in_turns(
        {"codec": codec, "json": json, "updates": updates, "packets": packets, "texts": texts},
        *("for u in updates: codec.encode(u)", "for p in packets: codec.decode(p)"),
        *("for u in updates: json.dumps(u)", "for t in texts: json.loads(t)"),
    )
    each = [duration(seconds / len(updates)) for seconds in times]
    sizes = [sum(map(len, forms)) / len(updates) for forms in (packets, texts)]
    heading("One update of an actor", "Form", "Bytes", "Encode", "Decode")
    row("`UpdateCodec`", f"{sizes[0]:.0f}", *each[:2])
    row("JSON", f"{sizes[1]:.0f}", *each[2:])
    return sizes[1] / sizes[0]


def _play(dc_file: Path, size: int, rng: random.Random) -> None:
    """Each end's part of a frame is called by hand, so that it can be timed alone."""
    with Server(0, dc_file, [_BOLT], system=AbilitySystem()) as server:
        actors = _fighters(server.system, size)
        spawned = [server.spawn(Fighter(server, actor)) for actor in actors]
        for _ in range(_FRAMES):
            _fight_a_frame(actors, rng)
        serve = server._run_frame  # noqa: SLF001
        serve()
        with Client(server.port, dc_file, [_BOLT], system=AbilitySystem()) as client:

            def receive() -> None:
                client._receive()  # noqa: SLF001
                client._end_frame()  # noqa: SLF001

            start = time.process_time()
            while len(client.doId2do) < size:
                serve()
                receive()
            joining, joined_at = time.process_time() - start, server.bytes_sent
            serving = receiving = 0.0
            for _ in range(_FRAMES):
                _fight_a_frame(actors, rng)
                client.system.update(_STEP)
                serving += _timed(serve)
                receiving += _timed(receive)
            rate = (server.bytes_sent - joined_at) / (_FRAMES * _STEP)
            idle = sum(_timed(serve) for _ in range(_FRAMES))
            while client.bytes_received < server.bytes_sent:
                receive()
            same(
                *[
                    [end.doId2do[one.doId].abilities.attributes["Stat.Health"] for one in spawned]
                    for end in (server, client)
                ]
            )
    frames = [duration(seconds / _FRAMES) for seconds in (serving, receiving, idle)]
    row(f"{size:,}", f"{rate:,.0f}", *frames, f"{joined_at:,}", duration(joining))


def _timed(action: Any) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start
