"""What the plugin costs a game that has few tags: its wrapped methods, and its idle frame."""

from __future__ import annotations

import random
import re
import time
from collections.abc import Iterator
from statistics import mean

from panda3d.core import ClockObject, NodePath

from .races import Race, report
from .timing import duration, heading, in_turns, row
from .workload import World, world

_WRAPPED = ("reparent_to", "wrt_reparent_to", "instance_to", "copy_to", "remove_node")
_CASES = {
    "`reparent_to`, within the scene": "reparent_to(inside, a); reparent_to(inside, b)",
    "`wrt_reparent_to`, within the scene": "wrt_reparent_to(inside, a); wrt_reparent_to(inside, b)",
    "Bring in an empty node, and detach it": "reparent_to(empty, a); empty.detach_node()",
    "Bring in a model of 4 nodes, and detach it": "reparent_to(model, a); model.detach_node()",
    "Make an empty node, and remove it": "remove_node(a.attach_new_node('new'))",
    "Copy that model, and remove it": "remove_node(copy_to(model, a))",
    "Instance it, and remove that": "remove_node(instance_to(model, a))",
    "Copy a model of 200 nodes, and remove it": "remove_node(copy_to(large, a))",
    "Copy the small one, and bring it in for the first time": (
        "reparent_to(new := copy_to(model, NodePath()), a); new.detach_node()"
    ),
}
_FLOOR, _GOAL = 0.5, 0.9


def run(rng: random.Random) -> bool:
    """Print the tables."""
    reached = report("Untagged nodes in a scene with 20 actors", _methods(rng))
    _idle_frames(rng)
    with world(rng) as scene:
        walk = in_turns({"render": scene.render}, "render.find_all_matches('**/=Team.Enemy')")
        race = Race(
            "An idle frame", "One `find_all_matches`", [mean(_frames(scene)), *walk], None, 20
        )
    return report("10,000 actors", [race]) and reached


def _model(nodes: int) -> NodePath:
    paths = [NodePath("model")]
    for number in range(nodes - 1):
        paths.append(paths[number // 2].attach_new_node("part"))
    return paths[0]


def _methods(rng: random.Random) -> Iterator[Race]:
    scope = {f"plain_{name}": getattr(NodePath, name) for name in _WRAPPED}
    with world(rng, actors=20) as scene:
        scope |= {name: getattr(NodePath, name) for name in _WRAPPED}
        scope |= {name: scene.stage.attach_new_node(name) for name in ("a", "b", "inside")}
        scope |= {"empty": _model(1), "model": _model(4), "large": _model(200)}
        scope["NodePath"] = NodePath
        for label, calls in _CASES.items():
            theirs = re.sub(rf"\b(?={'|'.join(_WRAPPED)})", "plain_", calls)
            yield Race(label, "No plugin", in_turns(scope, calls, theirs), _FLOOR, _GOAL)


def _frames(scene: World) -> list[float]:
    """The time of the plugin's task in each frame of three seconds, at its best of five tries."""
    clock, task = (
        ClockObject.get_global_clock(),
        scene.plugin.base.task_mgr.getTasksNamed("gameplay-tags")[0],
    )
    run_frame, mode = task.get_function(), clock.mode
    clock.mode = ClockObject.M_non_real_time
    clock.dt = 1 / 60
    tries = []
    for _ in range(5):
        tries.append(times := [])
        for _ in range(180):
            clock.tick()
            start = time.perf_counter()
            run_frame(task)
            times.append(time.perf_counter() - start)
    clock.mode = mode
    return min(tries, key=sum)


def _idle_frames(rng: random.Random) -> None:
    heading("An idle frame with 20 actors", "Untagged nodes", "Mean", "Slowest 1 in 20")
    for label, count, size in (
        ("100", 100, 1),
        ("10,000 side by side", 10_000, 1),
        ("10,000 in models of 2", 5000, 2),
        ("10,000 in models of 4", 2500, 4),
        ("10,000 in models of 200", 50, 200),
        ("100,000 in models of 4", 25_000, 4),
    ):
        with world(rng, actors=20) as scene:
            model = _model(size)
            for _ in range(count):
                model.copy_to(scene.stage)
            times = sorted(_frames(scene))
        row(label, duration(mean(times)), duration(times[-len(times) // 20]))
