"""The time of one world, and the timers that wait for it."""

from __future__ import annotations

import heapq
import math
from typing import Any, Protocol, TypeAlias

from ..callbacks import Failures
from .steps import Steps, raise_failures

TOLERANCE = 1e-7  # Sixty steps of 1/60 s must reach one second.
Timer: TypeAlias = list[Any]
"""When it is due, its place in the order of scheduling, and what it wakes or None."""


class Timed(Protocol):
    """What a timer wakes."""

    def _fire(self) -> None: ...

    def _shift(self, seconds: float) -> None:
        """Move the moments that it remembers, because the clock has been set."""


class Clock:
    """A heap of timers. Those that are due together fire in the order that they were set."""

    def __init__(self, steps: Steps) -> None:
        self.now = 0.0
        self.steps = steps
        self.casts: dict[Any, None] = {}
        """Every cast that is under way. Each has an age, whether or not it has a timer."""
        self._timers: list[Timer] = []
        self._scheduled = 0
        self._cancelled = 0

    def advance(self, seconds: float) -> None:
        goal, timers, run = self.now + seconds, self._timers, self.steps.run
        failures = Failures()
        while timers and timers[0][0] <= goal + TOLERANCE:
            timer = heapq.heappop(timers)
            due, _, timed = timer
            if timed is None:
                self._cancelled -= 1
                continue
            timer[2] = None
            if due > self.now:
                self.now = min(due, goal)
            before = self.now
            try:
                run(timed._fire)
            except Exception as error:
                failures.add(error)
            goal += self.now - before  # A listener may have loaded a save.
        self.now = goal
        raise_failures(failures)

    def schedule(self, due: float, timed: Timed) -> Timer | None:
        if due == math.inf:
            return None
        self._scheduled += 1
        heapq.heappush(self._timers, timer := [due, self._scheduled, timed])
        return timer

    def cancel(self, timer: Timer | None) -> None:
        if timer is None or timer[2] is None:
            return
        timer[2] = None
        self._cancelled += 1
        if self._cancelled > 64 + len(self._timers) // 2:
            self._drop_cancelled()

    def set_time(self, now: float) -> None:
        """Jump to a moment. Whatever is running keeps the time that it has left."""
        seconds, self.now = now - self.now, now
        for timer in self._timers:
            timer[0] += seconds
        self._drop_cancelled()
        for timed in dict.fromkeys([*(timer[2] for timer in self._timers), *self.casts]):
            timed._shift(seconds)

    def _drop_cancelled(self) -> None:
        self._timers[:] = [timer for timer in self._timers if timer[2] is not None]
        heapq.heapify(self._timers)
        self._cancelled = 0
