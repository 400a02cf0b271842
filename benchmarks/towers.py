"""A whole real-time game: the same tower defence on the library, and written by hand.

Pooled creeps walk a lane past 15 frost auras, 10 poison auras, 15 cannons and 10 bows. Each side
runs in a process of its own, moves the same nodes, and draws nothing. The plain side is what a
careful programmer would write for this one game: a grid, and a few fields on each creep.
"""

from __future__ import annotations

import gc
import json
import random
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from subprocess import PIPE, Popen
from typing import Any

from .races import Race, floor, report

FRAME, LENGTH, WIDTH = 1 / 60, 200.0, 60.0
HEALTH, SPEED = 100.0, 4.0
AURA, REACH, SPLASH = 8.0, 14.0, 5.0
TOWERS = {"frost": 15, "poison": 10, "cannon": 15, "bow": 10}
RELOAD = {"cannon": 1.0, "bow": 0.25}
_FRAMES, _TURN = 900, 30
_PIPES: dict[str, Any] = {"stdin": PIPE, "stdout": PIPE, "text": True}


@dataclass(slots=True)
class Tower:
    kind: str
    x: float
    y: float
    wait: float

    def fires(self) -> bool:
        self.wait -= FRAME
        if self.wait > 0:
            return False
        self.wait += RELOAD[self.kind]
        return True


def on_the_library(base: Any, nodes: list[Any], towers: list[Tower]) -> Callable[[], int]:
    import gameplay_tags as gt
    import panda_integration as pgt
    from gameplay_tags.abilities import Attribute, Effect, add, percent

    names = "Team.Creep State.Dead Stat.Health Stat.Speed Effect.Slow Damage.Fire Damage.Poison"
    creep, dead, health, speed, slow, fire, venom = map(gt.declare, names.split())
    pgt.install(base, baked=gt.current_registry().bake())
    alive = gt.TagQuery.parse("Team.Creep & !State.Dead")
    ticking = {"period": 0.5, "max_stacks": 1}
    auras = {
        "frost": Effect(
            "frost", duration=1, grants=slow, max_stacks=1, modifiers=percent(speed, -40)
        ),
        "poison": Effect("poison", tags=venom, duration=1, changes=add(health, -2), **ticking),
    }
    burn = Effect("burn", tags=fire, duration=3, changes=add(health, -1), **ticking)
    blast, arrow = (
        Effect("blast", changes=add(health, -10)),
        Effect("arrow", changes=add(health, -15)),
    )
    xs, speeds, fallen = [node.get_x() for node in nodes], [SPEED] * len(nodes), []
    for n, node in enumerate(nodes):
        pgt.set_persistent_tags(node, [creep])
        actor = pgt.abilities_of(node)
        actor.attributes.define({health: Attribute(min=0, max=HEALTH, at_min=dead), speed: SPEED})
        actor.attributes.watch(speed, lambda value, n=n: speeds.__setitem__(n, value))
        actor.tags.watch(dead, lambda is_dead, n=n: is_dead and fallen.append(n))
    for tower in towers:
        if tower.kind in auras:
            centre = base.render.attach_new_node(tower.kind)
            centre.set_pos(tower.x, tower.y, 0)
            pgt.aura(centre, auras[tower.kind], alive, within=AURA)
    guns = [tower for tower in towers if tower.kind in RELOAD]

    def frame() -> int:
        for n, node in enumerate(nodes):
            x = xs[n] = (xs[n] + speeds[n] * FRAME) % LENGTH
            node.set_x(x)
        hits, foes = 0, None
        for gun in filter(Tower.fires, guns):
            foes = pgt.locate(alive) if foes is None else foes
            if (target := foes.nearest((gun.x, gun.y, 0), within=REACH)) is None:
                continue
            if gun.kind == "bow":
                pgt.abilities_of(target).apply(arrow)
                hits += 1
                continue
            for victim in map(pgt.abilities_of, foes.within(target.get_pos(), SPLASH)):
                victim.apply(blast)
                victim.apply(burn)
                hits += 1
        while fallen:
            pgt.reset(nodes[n := fallen.pop()])
            xs[n] = 0
        return hits

    return frame


@dataclass(slots=True, eq=False)
class Creep:
    node: Any
    x: float
    y: float
    health: float = HEALTH
    burn_left: float = 0
    burn_clock: float = 0
    poison_clock: float = 0
    is_slow: bool = False


def by_hand(base: Any, nodes: list[Any], towers: list[Tower]) -> Callable[[], int]:
    creeps, cell = [Creep(node, node.get_x(), node.get_y()) for node in nodes], 8.0
    guns = [tower for tower in towers if tower.kind in RELOAD]
    grid: dict[int, list[Creep]] = {}

    def near(x: float, y: float, radius: float) -> list[Creep]:
        limit = radius * radius
        return [
            one
            for column in range(int((x - radius) // cell), int((x + radius) // cell) + 1)
            for row in range(int((y - radius) // cell), int((y + radius) // cell) + 1)
            for one in grid.get(column * 64 + row, ())
            if (one.x - x) ** 2 + (one.y - y) ** 2 <= limit
        ]

    def frame() -> int:
        grid.clear()
        for one in creeps:
            if one.burn_left > 0:
                one.burn_left -= FRAME
                one.burn_clock += FRAME
                if one.burn_clock >= 0.5:
                    one.burn_clock -= 0.5
                    one.health -= 1
            if one.health <= 0:
                one.x = one.burn_left = one.burn_clock = one.poison_clock = 0
                one.health = HEALTH
            x = one.x = (one.x + (0.6 * SPEED if one.is_slow else SPEED) * FRAME) % LENGTH
            one.node.set_x(x)
            one.is_slow = False
            if (key := int(x // cell) * 64 + int(one.y // cell)) in grid:
                grid[key].append(one)
            else:
                grid[key] = [one]
        poisoned: set[Creep] = set()
        for tower in towers:
            if tower.kind == "frost":
                for one in near(tower.x, tower.y, AURA):
                    one.is_slow = True
            elif tower.kind == "poison":
                poisoned.update(near(tower.x, tower.y, AURA))
        for one in poisoned:
            one.poison_clock += FRAME
            if one.poison_clock >= 0.5:
                one.poison_clock -= 0.5
                one.health -= 2
        hits = 0
        for gun in filter(Tower.fires, guns):
            x, y = gun.x, gun.y
            if not (in_reach := near(x, y, REACH)):
                continue
            target = min(in_reach, key=lambda one: (one.x - x) ** 2 + (one.y - y) ** 2)
            if gun.kind == "bow":
                target.health -= 15
                hits += 1
                continue
            for one in near(target.x, target.y, SPLASH):
                one.health -= 10
                one.burn_left = 3
                hits += 1
        return hits

    return frame


def play(side: str, creeps: int, seed: int) -> Iterator[tuple[float, int]]:
    """For each turn of some frames: its seconds, and the hits that the guns have made so far."""
    from direct.showbase.ShowBase import ShowBase
    from panda3d.core import ClockObject, load_prc_file_data

    load_prc_file_data("", "window-type none\naudio-library-name null\nnotify-level-device fatal")
    base, rng, hits = ShowBase(), random.Random(seed), []
    base.clock.mode, base.clock.dt = ClockObject.M_non_real_time, FRAME
    nodes = [base.render.attach_new_node("creep") for _ in range(creeps)]
    for node in nodes:
        node.set_pos(rng.uniform(0, LENGTH), rng.uniform(0, WIDTH), 0)
    towers = [
        Tower(kind, rng.uniform(10, LENGTH - 10), rng.uniform(5, WIDTH - 5), rng.random())
        for kind, count in TOWERS.items()
        for _ in range(count)
    ]
    frame = (by_hand if side == "by hand" else on_the_library)(base, nodes, towers)
    base.task_mgr.add(lambda task: hits.append(frame()) or task.cont, "game")
    for _ in range(120):
        base.task_mgr.step()
    gc.collect()
    gc.freeze()
    while True:
        began = time.process_time()
        for _ in range(_TURN):
            base.task_mgr.step()
        yield time.process_time() - began, sum(hits)


def run(rng: random.Random) -> bool:
    return report("Tower defence", [_race(creeps, rng.randrange(10**6)) for creeps in (2000, 5000)])


def _race(creeps: int, seed: int) -> Race:
    """The mean of every frame. The sides take short turns, so that noise reaches both alike."""
    with ExitStack() as stack:
        sides = [
            stack.enter_context(
                Popen([sys.executable, "-m", __name__, side, str(creeps), str(seed)], **_PIPES)
            )
            for side in ("library", "by hand")
        ]
        turns = [[_take_turn(side) for side in sides] for _ in range(1 + _FRAMES // _TURN)]
    ours, theirs = (sum(turn[side][0] for turn in turns[1:]) / _FRAMES for side in (0, 1))
    (_, our_hits), (_, their_hits) = turns[-1]
    assert abs(our_hits - their_hits) <= their_hits / 50, "The two sides played different games."
    return Race(f"A frame with {creeps:,} creeps", "By hand", [ours, theirs], floor(0.8, 1.1), 2)


def _take_turn(side: Popen[str]) -> list[float]:
    print(file=side.stdin, flush=True)
    return json.loads(side.stdout.readline())


if __name__ == "__main__":
    turns = play(sys.argv[1], *map(int, sys.argv[2:]))
    for _ in sys.stdin:
        print(json.dumps(next(turns)), flush=True)
