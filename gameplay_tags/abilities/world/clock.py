"""The time of one world, in whole ticks, and the timers that wait for it."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappop, heappush
from typing import Final, TypeAlias

from gameplay_tags.abilities.world.steps import Steps, Timed, raise_failures
from gameplay_tags.callbacks import Failures

TICKS_A_SECOND: Final = 705_600_000
"""Every common frame rate divides it, and so does the millisecond."""
NEVER: Final = 2**100
LONGEST: Final = 1e15
"""A duration of this many seconds, or more, is treated as endless."""

Timer: TypeAlias = dict[Timed, None]
"""What is due at one moment, in the order of scheduling."""


def to_ticks(seconds: float) -> int:
    return int(seconds * TICKS_A_SECOND + 0.5) if seconds < LONGEST else NEVER


def after(moment: int, seconds: float) -> int:
    return moment + int(seconds * TICKS_A_SECOND + 0.5) if seconds < LONGEST else NEVER


def period_of(amount: object) -> int:
    """A definition's period in ticks. It is ``NEVER`` for none, and 0 if it must be worked out."""
    return (to_ticks(amount) or NEVER) if isinstance(amount, float) else 0


class Clock:
    """Timers by moment. Those that are due together fire in the order that they were set.

    Whatever starts in one frame with one duration shares a moment, so the heap stays small.
    """

    def __init__(self, steps: Steps) -> None:
        self.now = 0
        self.fraction = 0.0
        """The part of a tick that updates have passed beyond ``now``, or short of it."""
        self.goal = 0
        """The moment that the latest update leads to."""
        self.jumped = 0
        """The total ticks by which loads have moved the clock."""
        self.timers_set = 0
        self._steps = steps
        self._moments: list[int] = []
        self._timers: dict[int, Timer] = {}
        self._emptied = 0

    def advance(self, seconds: float) -> None:
        exact = seconds * TICKS_A_SECOND + self.fraction
        ticks = int(exact + 0.5)
        self.fraction = 0.0 if exact == ticks or abs(exact - ticks) < 1e-4 else exact - ticks
        self.goal = self.now + ticks  # A deferred action may load a save, which moves it.
        moments, steps, failures = self._moments, self._steps, None
        while moments and (due := moments[0]) <= self.goal:
            if due > self.now:
                self.now = due
            timer, jumped = self._timers[due], self.jumped
            waiting = list(timer)
            waiting.reverse()
            while waiting and self.jumped == jumped:
                try:
                    steps.fire_while_quiet(waiting, timer)
                except Exception as error:
                    failures = failures or Failures()
                    failures.add(error)
            if moments and not self._timers[moments[0]]:
                del self._timers[heappop(moments)]
        self.now = self.goal
        if failures:
            raise_failures(failures)

    def schedule(self, due: int, timed: Timed) -> Timer | None:
        if (timer := self._timers.get(due)) is None:
            if due == NEVER:
                return None
            timer = self._timers[due] = {}
            heappush(self._moments, due)
        timer[timed] = None
        timed.timer_order = self.timers_set = self.timers_set + 1
        return timer

    def cancel(self, timer: Timer | None, timed: Timed) -> None:
        timed.timer_order = 0
        if timer is not None and timed in timer:
            del timer[timed]
            self._emptied += not timer
            if self._emptied > 64 + len(self._timers) // 2:
                self._keep({due: timer for due, timer in self._timers.items() if timer})

    def first_due(self, is_wanted: Callable[[Timed], bool]) -> int:
        timers = self._timers.items()
        return min([due for due, timer in timers if any(map(is_wanted, timer))], default=NEVER)

    def jump(self, ticks: int) -> None:
        """Move the time, and every timer with it."""
        self.now += ticks
        self.goal += ticks
        self.jumped += ticks
        self._keep({due + ticks: timer for due, timer in self._timers.items()})

    def _keep(self, timers: dict[int, Timer]) -> None:
        self._timers, self._emptied = timers, 0
        self._moments[:] = sorted(timers)
