"""The time of one world, and the timers that wait for it."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable
from itertools import chain
from typing import Any, Protocol, TypeAlias

from gameplay_tags.abilities.steps import Steps, raise_failures
from gameplay_tags.callbacks import Failures

TOLERANCE = 1e-7  # Sixty steps of 1/60 s must reach one second.
Timer: TypeAlias = dict[Any, int]
"""What is due at one moment, each with its place in the order of scheduling."""


class Timed(Protocol):
    """What a timer wakes."""

    def _fire(self) -> None: ...

    def _shift(self, seconds: float) -> None:
        """Move the moments that it remembers, because the clock has been set."""


class Clock:
    """Timers by moment. Those that are due together fire in the order that they were set.

    Whatever starts in one frame with one duration shares a moment, so the heap stays small.
    """

    def __init__(self, steps: Steps) -> None:
        self.now = 0.0
        self.goal = 0.0
        """The time that the latest update leads to."""
        self.jumped = 0.0
        """How far loads have moved it, in all."""
        self.is_polled: Callable[[object], bool] | None = None
        """Whether an engine's awaitable may be asked again at each update."""
        self.steps = steps
        self.casts: dict[Any, None] = {}
        """Every cast that is under way. Each has an age, whether or not it has a timer."""
        self._moments: list[float] = []
        self._timers: dict[float, Timer] = {}
        self._scheduled = 0
        self._emptied = 0

    def advance(self, seconds: float) -> None:
        goal, moments, steps = self.now + seconds, self._moments, self.steps
        failures, self.goal = None, goal
        while moments and (due := moments[0]) <= goal + TOLERANCE:
            timer = self._timers[due]
            if due > self.now:
                self.now = due if due < goal else goal  # noqa: FURB136 (quicker)
            now, waiting = self.now, [*reversed(timer)]
            while waiting and self.now is now:
                try:
                    steps.run(steps.run_while_quiet, waiting, timer)
                except Exception as error:
                    failures = failures or Failures()
                    failures.add(error)
            goal += self.now - now  # A deferred action may have loaded a save.
            if moments and not self._timers[moments[0]]:
                del self._timers[heapq.heappop(moments)]
        self.now = goal
        if failures:
            raise_failures(failures)

    def schedule(self, due: float, timed: Timed) -> Timer | None:
        if (timer := self._timers.get(due)) is None:
            if due == math.inf:
                return None
            timer = self._timers[due] = {}
            heapq.heappush(self._moments, due)
        timer[timed] = self._scheduled = self._scheduled + 1
        return timer

    def cancel(self, timer: Timer | None, timed: Timed) -> None:
        if timer is not None and timer.pop(timed, None) is not None and not timer:
            self._emptied += 1
            if self._emptied > 64 + len(self._timers) // 2:
                self._keep({due: timer for due, timer in self._timers.items() if timer})

    def set_time(self, now: float) -> None:
        """Jump to a moment. Whatever is running keeps the time that it has left."""
        seconds, self.now = now - self.now, now
        self.goal += seconds
        self.jumped += seconds
        moved: dict[float, Timer] = {}
        for due in sorted(self._timers):
            moment = due + seconds
            while moment in moved:  # Rounding has brought two together.
                moment = math.nextafter(moment, math.inf)
            moved[moment] = self._timers[due]
        self._keep(moved)
        for timed in dict.fromkeys(chain(*moved.values(), self.casts)):
            timed._shift(seconds)

    def _keep(self, timers: dict[float, Timer]) -> None:
        self._timers, self._moments[:], self._emptied = timers, sorted(timers), 0
