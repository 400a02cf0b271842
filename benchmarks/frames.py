"""Frame times of the sample's simulation with a crowd. Nothing is drawn."""

from __future__ import annotations

import gc
import random
import statistics
import time
from concurrent.futures import ProcessPoolExecutor

from panda3d.core import ClockObject

import gameplay_tags as gt
import panda_integration as pgt

from .timing import duration, heading, row
from .workload import showbase

_FRAME = 1 / 60
_FRAMES = 1800
_RELOAD_EVERY = 300
_CROWDS = 1000, 5000, 7500, 10_000, 12_500


def run(rng: random.Random) -> bool:
    columns = "Mean", "99th percentile", "Worst", "Worst with a reload", "Frames over 1/60 s"
    heading("Frames of the sample", "Crowd", "Full collections", *columns)
    # A process for each, because a full collection would also walk what the last crowd left.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        runs = [(crowd, True) for crowd in _CROWDS] + [(5000, False), (10_000, False)]
        means = [
            pool.submit(_play, crowd, rng.randrange(1000), postpone=postpone).result()
            for crowd, postpone in runs
        ]
    return means[0] < _FRAME / 4


def _play(crowd: int, seed: int, *, postpone: bool) -> float:
    # Imported late, because the sample's constants then ask each default registry for its tags.
    from sample_game.controls import Controls
    from sample_game.files import ROOT
    from sample_game.main import postpone_full_collections
    from sample_game.simulation import Arena, Setup

    base, clock, times = showbase(), ClockObject.get_global_clock(), []
    clock.set_mode(ClockObject.M_non_real_time)
    clock.set_dt(_FRAME)
    with gt.use_registry(gt.TagRegistry()) as registry, pgt.install(base, project=ROOT):
        arena = Arena(Setup(base.render), seed, crowd)
        Controls(arena.player, bot=True)
        gc.collect()
        if postpone:
            postpone_full_collections()
        for frame in range(1, _FRAMES + 1):
            start = time.perf_counter()
            if frame % _RELOAD_EVERY == 0:
                registry.reload()
            base.task_mgr.step()
            times.append(time.perf_counter() - start)
    mean, reloads = statistics.mean(times), times[_RELOAD_EVERY - 1 :: _RELOAD_EVERY]
    cells = mean, statistics.quantiles(times, n=100)[-1], max(times), max(reloads)
    late = sum(one > _FRAME for one in times) / _FRAMES
    row(
        f"{crowd:,}",
        "Put off" if postpone else "As by default",
        *map(duration, cells),
        f"{late:.1%}",
    )
    return mean
