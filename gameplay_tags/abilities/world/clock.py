"""The time of one world, in whole ticks, and the timers that wait for it."""

from __future__ import annotations

from collections.abc import Callable
from heapq import heappop, heappush
from typing import Final

from gameplay_tags.abilities.world.steps import Steps, Timed, raise_failures
from gameplay_tags.callbacks import Failures

TICKS_A_SECOND: Final = 705_600_000
"""Every common frame rate divides it, and so does the millisecond."""
NEVER: Final = 2**100
LONGEST: Final = 1e15
"""A duration of this many seconds, or more, is treated as endless."""

_SPARE_HOLES: Final = 64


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
        """A serial number for the timers of casts and effects, so that a copy keeps their order."""
        self._steps = steps
        self._moments: list[int] = []
        self._timers: dict[int, list[Timed | None]] = {}
        self._holes_allowed = _SPARE_HOLES
        """How many more may be cancelled before the timers are packed."""

    def advance(self, seconds: float) -> None:
        exact = seconds * TICKS_A_SECOND + self.fraction
        ticks = int(exact + 0.5)
        self.fraction = 0.0 if exact == ticks or abs(exact - ticks) < 1e-4 else exact - ticks
        self.goal = self.now + ticks  # A deferred action may load a save, which moves it.
        moments, failures = self._moments, None
        while moments and (due := moments[0]) <= self.goal:
            if due > self.now:
                self.now = due
            # The list leaves the table, so that a hook may jump or pack the rest. A timer that is
            # set for this same moment starts a new list, which fires next.
            waiting = iter(self._timers.pop(heappop(moments)))
            while True:
                try:
                    if self._steps.fire_while_quiet(waiting):
                        break
                except Exception as error:
                    failures = failures or Failures()
                    failures.add(error)
                except BaseException:  # Such as Ctrl+C. The next update fires the rest.
                    for timed in filter(None, waiting):
                        self.schedule(self.now, timed)
                    raise
        self.now = self.goal
        if failures:
            raise_failures(failures)

    def schedule(self, due: int, timed: Timed) -> None:
        """Set a timer, in place of any that it has. For ``NEVER``, set none."""
        if timed.timer is not None:
            self.cancel(timed)
        if (timer := self._timers.get(due)) is not None:
            timed.timer, timed.place_in_timer = timer, len(timer)
            timer.append(timed)
        elif due != NEVER:
            timed.timer = self._timers[due] = [timed]
            timed.place_in_timer = 0
            heappush(self._moments, due)

    def cancel(self, timed: Timed) -> None:
        if (timer := timed.timer) is not None:
            timer[timed.place_in_timer] = None
            timed.timer = None
            self._holes_allowed -= 1
            if not self._holes_allowed:
                self._pack(0)

    def first_due(self, is_wanted: Callable[[Timed], bool]) -> int:
        wanted = [
            due for due, timer in self._timers.items() if any(map(is_wanted, filter(None, timer)))
        ]
        return min(wanted, default=NEVER)

    def jump(self, ticks: int) -> None:
        """Move the time, and every timer with it."""
        self.now += ticks
        self.goal += ticks
        self.jumped += ticks
        if self._timers:
            self._pack(ticks)

    def _pack(self, ticks: int) -> None:
        """Set every timer again, some ticks later and with no holes."""
        old, self._timers, self._holes_allowed = self._timers, {}, _SPARE_HOLES
        self._moments.clear()
        for due, timer in old.items():
            for timed in timer:
                if timed is not None:
                    timed.timer = None
                    self.schedule(due + ticks, timed)
                    self._holes_allowed += 1
