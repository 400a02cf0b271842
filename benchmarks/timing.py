"""Timing statements in turns, so that a noisy machine treats each alike."""

from __future__ import annotations

import gc
import timeit
from collections.abc import Mapping

_ROUNDS = 9
_ROUND_SECONDS = 0.02


def in_turns(scope: Mapping[str, object], *statements: str, setup: str = "") -> list[float]:
    """The best time for one run of each statement, in seconds. The collector stays on.

    With ``setup``, each run is timed alone, after its own untimed setup.
    """
    prelude = f"import gc; gc.enable(); {setup}"
    timers = [timeit.Timer(statement, prelude, globals=dict(scope)) for statement in statements]
    numbers = [1 if setup else _calibrate(timer) for timer in timers]
    best = [float("inf")] * len(timers)
    gc.collect()
    for _ in range(_ROUNDS):
        for n, (timer, number) in enumerate(zip(timers, numbers, strict=True)):
            best[n] = min(best[n], timer.timeit(number) / number)
    return best


def per_item(scope: Mapping[str, object], *loops: tuple[str, str, str]) -> list[float]:
    """The time of one pass of each ``for <names> in <list>: <body>``, less the loop's own cost."""
    statements = [
        f"for {names} in {items}: {step}" for names, items, body in loops for step in (body, "pass")
    ]
    times = in_turns(scope, *statements)
    sizes = [len(scope[items]) for _, items, _ in loops]  # type: ignore[arg-type]
    return [
        (full - bare) / size
        for full, bare, size in zip(times[::2], times[1::2], sizes, strict=True)
    ]


def _calibrate(timer: timeit.Timer) -> int:
    number = 1
    timer.timeit(1)
    while (elapsed := timer.timeit(number)) < _ROUND_SECONDS / 4:
        number *= 4
    return max(1, round(number * _ROUND_SECONDS / elapsed))


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size * 0.9995:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def same(*results: object) -> None:
    """Refuse to compare the speed of things that give different answers."""
    if any(result != results[0] for result in results):
        raise AssertionError(f"The results differ: {str(results)[:300]}")
