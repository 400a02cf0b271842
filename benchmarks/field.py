"""Who is near: 2,000 actors on two teams over 180 by 180 units, and then crowds of other shapes."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from panda3d.core import (
    CollisionHandlerQueue,
    CollisionNode,
    CollisionSphere,
    CollisionTraverser,
    NodePath,
)

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import ENDLESS, Effect

from .races import Race, report
from .timing import duration, heading, in_turns, row, same
from .workload import world

FOES, FRIENDS = "Team.Enemy", "Team.Player"
Layout = Callable[[random.Random, float, str], tuple[float, float, float]]
"""A place for one actor of a team, in a world of a given size."""
LAYOUTS: dict[str, Layout] = {
    "Flat": lambda rng, size, _: (rng.uniform(0, size), rng.uniform(0, size), 0),
    "Two armies, apart": lambda rng, size, team: (
        rng.uniform(0, size),
        rng.uniform(0, size / 3) + (size if team == FOES else 0),
        0,
    ),
    "A cube": lambda rng, size, _: (
        rng.uniform(0, size),
        rng.uniform(0, size),
        rng.uniform(0, size),
    ),
    "A tower": lambda rng, size, _: (rng.random(), rng.random(), rng.uniform(0, size**2)),
    "Far-apart clusters": lambda rng, size, _: (
        rng.uniform(0, size / 3) + rng.randrange(3) * 1e5,
        rng.uniform(0, size / 3) + rng.randrange(3) * 1e5,
        0,
    ),
    "All in one spot": lambda rng, size, _: (1, 2, 3),
}


def run(rng: random.Random) -> bool:
    """Print the tables. Returns whether every floor was reached."""
    reached = report("The field", _races(rng))
    _crowds(rng)
    _zones(rng)
    return reached


class _Field:
    def __init__(self, stage: NodePath, count: int, layout: Layout, rng: random.Random) -> None:
        self.stage, self._layout, self._rng = stage, layout, rng
        self._size = 180 * (count / 2000) ** 0.5
        self.teams: dict[str, list[NodePath]] = {FOES: [], FRIENDS: []}
        for _ in range(count // 2):
            for team, nodes in self.teams.items():
                nodes.append(node := stage.attach_new_node("actor"))
                pgt.tags_of(node).add(team)
                node.set_tag(team, "")
        self.move()

    def move(self) -> None:
        """Before each timing, so that Panda3D has no transform cached, as in a game."""
        for team, nodes in self.teams.items():
            for node in nodes:
                node.set_pos(*self._layout(self._rng, self._size, team))


@contextmanager
def _field(rng: random.Random, count: int = 2000, layout: str = "Flat") -> Iterator[_Field]:
    with world(rng, actors=0) as scene:
        yield _Field(scene.stage, count, LAYOUTS[layout], rng)


def _races(rng: random.Random) -> Iterator[Race]:
    with _field(rng) as field:
        foes, askers = field.teams[FOES], field.teams[FRIENDS][:100]

        def race(ours: Callable[[], object], theirs: Callable[[], object]) -> list[float]:
            return in_turns(locals() | {"move": field.move}, "ours()", "theirs()", setup="move()")

        def by_snapshot() -> list[NodePath | None]:
            return list(map(pgt.locate(FOES).nearest, askers))

        def by_min() -> list[NodePath]:
            return [min(foes, key=node.get_distance) for node in askers]

        same(by_snapshot(), by_min())
        peer = "`min(foes, key=node.get_distance)`"
        yield Race("`locate`, then 100 `nearest`", peer, race(by_snapshot, by_min), 12, 30)

        def one() -> NodePath | None:
            return pgt.nearest_actor(FOES, to=askers[0])

        def by_walk() -> NodePath:
            return min(field.stage.find_all_matches(f"**/={FOES}"), key=askers[0].get_distance)

        same(one(), by_walk())
        peer = "`find_all_matches`, then that `min`"
        yield Race("One `nearest_actor`", peer, race(one, by_walk), 1.5, 3)

        def in_reach() -> list[list[NodePath]]:
            located = pgt.locate(FOES)
            return [located.within(node, 5) for node in askers]

        by_spheres = _spheres(field.stage, foes, askers)
        same(list(map(set, in_reach())), list(map(set, by_spheres())))
        peer = "`CollisionTraverser` with spheres"
        yield Race("`locate`, then 100 `within` of 5", peer, race(in_reach, by_spheres), 2, 4)


def _spheres(
    stage: NodePath, foes: list[NodePath], askers: list[NodePath]
) -> Callable[[], list[list[NodePath]]]:
    traverser, queue = CollisionTraverser(), CollisionHandlerQueue()

    def attach(node: NodePath, radius: float, from_mask: int, into_mask: int) -> NodePath:
        solid = CollisionNode("sphere")
        solid.add_solid(CollisionSphere(0, 0, 0, radius))
        solid.from_collide_mask, solid.into_collide_mask = from_mask, into_mask
        return node.attach_new_node(solid)

    for node in foes:
        attach(node, 0, 0, 1)
    sensors = [attach(node, 5, 1, 0) for node in askers]
    for sensor in sensors:
        traverser.add_collider(sensor, queue)

    def traverse() -> list[list[NodePath]]:
        traverser.traverse(stage)
        found: dict[NodePath, list[NodePath]] = {sensor: [] for sensor in sensors}
        for entry in queue.entries:
            found[entry.get_from_node_path()].append(entry.get_into_node_path().get_parent())
        return list(found.values())

    return traverse


def _crowds(rng: random.Random) -> None:
    columns = [
        f"{what}, {count:,} foes" for count in (500, 5000) for what in ("`locate`", "`nearest`")
    ]
    heading("Each of a crowd asks for its nearest foe", "Layout", *columns)
    for layout in LAYOUTS:
        cells = []
        for count in (500, 5000):
            with _field(rng, 2 * count, layout) as field:
                scope = {"pgt": pgt, "field": field, "friends": field.teams[FRIENDS]}
                locate = f"pgt.locate({FOES!r})"
                ask = f"list(map({locate}.nearest, friends))"
                alone, both = in_turns(scope, locate, ask, setup="field.move()")
                cells += [duration(alone), duration((both - alone) / count)]
        row(layout, *cells)


def _zones(rng: random.Random) -> None:
    heading("A frame on the field, with everyone standing", "Zones of radius 5", "1", "10", "100")
    effect = Effect("chill", duration=ENDLESS, grants="State.CrowdControl")
    kinds: dict[str, Callable[[NodePath], gt.Subscription]] = {
        "Watchers": lambda node: pgt.watch_actors(FOES, near=node, within=5),
        "Auras": lambda node: pgt.aura(node, effect, FOES, within=5),
    }
    for label, start in kinds.items():
        cells = []
        for count in (1, 10, 100):
            with _field(rng) as field:
                for node in field.teams[FRIENDS][:count]:
                    start(node)
                step = pgt.current_plugin().base.task_mgr.step
                cells += map(duration, in_turns({"step": step}, "step()"))
        row(label, *cells)
