"""Frame times of the sample's simulation with a crowd. Nothing is drawn."""

from __future__ import annotations

import gc
import random
import statistics
import time

from panda3d.core import ClockObject

import gameplay_tags as gt
import panda_integration as pgt
from sample_game.files import ROOT
from sample_game.game import STEP, Game, postpone_full_collections

from .timing import duration, heading, row
from .workload import showbase

_FRAMES = 1800
_RELOAD_EVERY = 300


def run(rng: random.Random) -> bool:
    heading(
        "Frames of the sample", "Crowd", "Mean", "99th percentile", "Worst", "Worst with a reload"
    )
    means = [_play(crowd, rng.randrange(1000)) for crowd in (1000, 10_000)]
    return means[0] < STEP / 4


def _play(crowd: int, seed: int) -> float:
    base, clock, times = showbase(), ClockObject.get_global_clock(), []
    clock.set_mode(ClockObject.M_non_real_time)
    clock.set_dt(STEP)
    with gt.use_registry(gt.TagRegistry()) as registry, pgt.install(base, project=ROOT):
        game = Game(base, seed=seed, crowd=crowd, bot=True, drawn=False)
        thresholds = gc.get_threshold()
        postpone_full_collections()
        for frame in range(1, _FRAMES + 1):
            start = time.perf_counter()
            if frame % _RELOAD_EVERY == 0:
                registry.reload()
            base.task_mgr.step()
            times.append(time.perf_counter() - start)
        gc.set_threshold(*thresholds)
        base.task_mgr.remove("arena")
        game.arena.close()
    mean, reloads = statistics.mean(times), times[_RELOAD_EVERY - 1 :: _RELOAD_EVERY]
    cells = mean, statistics.quantiles(times, n=100)[-1], max(times), max(reloads)
    row(f"{crowd:,}", *map(duration, cells))
    return mean
