"""The clock that components share, and the guard around every step that they take."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from ..callbacks import Failures, defer, in_callback
from ..errors import ArgumentValueError
from .errors import RuleLoopError

if TYPE_CHECKING:
    from .component import AbilityComponent

_Result = TypeVar("_Result")
Timer: TypeAlias = list[Any]  # Due time, order of scheduling, and the action or None.

TOLERANCE = 1e-7  # Sixty steps of 1/60 s must reach one second.
_DEEPEST = 32
_MOST_PASSES = 64


class AbilitySystem:
    """The time of one game world. An update costs what is due, not what exists."""

    def __init__(self) -> None:
        self.time = 0.0
        self.time_scale = 1.0
        """Multiplies each ``update``. 0 pauses."""
        self._timers: list[Timer] = []
        self._scheduled = 0
        self._cancelled = 0
        self._depth = 0
        self._failures: list[Exception] = []
        self._runaway: RuleLoopError | None = None
        self._unsettled: dict[AbilityComponent, None] = {}
        self._settling = False

    def update(self, seconds: float) -> None:
        """Advance time. Ticks and endings happen in order, each at its exact moment."""
        seconds *= self.time_scale
        if not 0 <= seconds < math.inf:
            raise ArgumentValueError(f"Time moves on by a finite number of seconds, not {seconds}.")
        if self._depth or in_callback():
            raise RuleLoopError("update() cannot be called from a hook or a tag callback.")
        goal, timers = self.time + seconds, self._timers
        failures: list[Exception] = []
        while timers and timers[0][0] <= goal + TOLERANCE:
            timer = heapq.heappop(timers)
            due, _, action = timer
            if action is None:
                self._cancelled -= 1
                continue
            timer[2], self.time = None, max(self.time, min(due, goal))
            try:
                self._run(action)
            except Exception as error:
                failures += flatten(error)
        self.time = goal
        _raise(failures)

    def _schedule(self, due: float, action: Callable[[], object]) -> Timer | None:
        if due == math.inf:
            return None
        self._scheduled += 1
        heapq.heappush(self._timers, timer := [due, self._scheduled, action])
        return timer

    def _cancel(self, timer: Timer | None) -> None:
        if timer is None or timer[2] is None:
            return
        timer[2] = None
        self._cancelled += 1
        if self._cancelled > 64 + len(self._timers) // 2:
            self._timers[:] = [live for live in self._timers if live[2] is not None]
            heapq.heapify(self._timers)
            self._cancelled = 0

    def _guard(self, action: Callable[..., object] | None, *arguments: object) -> bool:
        """Call a hook, or change tags. A failure waits for the end of the outermost step."""
        try:
            if action is not None:
                action(*arguments)
        except Exception as error:
            self._failures += [one for one in flatten(error) if one is not self._runaway]
            return False
        return True

    def _check_depth(self, name: str) -> None:
        """Refuse to start something new at the end of a long chain of hooks."""
        if self._runaway is None and self._depth >= _DEEPEST:
            self._runaway = RuleLoopError(
                f'Hooks keep starting abilities or effects, {_DEEPEST} deep. The last was "{name}".'
            )
            self._failures.append(self._runaway)
        if self._runaway is not None:
            raise self._runaway

    def _run(self, step: Callable[..., _Result], *arguments: Any) -> _Result:
        """Take one step, let the rules react to it, and only then raise what hooks raised."""
        self._depth += 1
        try:
            result = step(*arguments)
            if self._unsettled and not self._settling:
                self._settle()
        except Exception as error:
            if self._depth > 1 or not self._failures:
                raise
            self._failures += [one for one in flatten(error) if one is not self._runaway]
        finally:
            self._depth -= 1
            failures: list[Exception] = []
            if not self._depth:
                failures, self._failures, self._runaway = self._failures, [], None
        _raise(failures)
        return result

    def _unsettle(self, component: AbilityComponent) -> None:
        """Note that a component's tags changed, so that its rules must be tested again."""
        self._unsettled[component] = None
        if not self._depth:
            defer(self._settle_later)

    def _settle_later(self) -> None:
        self._run(lambda: None)

    def _settle(self) -> None:
        if in_callback():
            defer(self._settle_later)
            return
        passes: Counter[AbilityComponent] = Counter()
        self._settling = True
        try:
            while self._unsettled:
                batch, self._unsettled = self._unsettled, {}
                for component in batch:
                    passes[component] += 1
                    self._guard(component._settle, passes[component] > _MOST_PASSES)
        finally:
            self._settling = False


def _raise(failures: list[Exception]) -> None:
    if len(failures) == 1 and isinstance(failures[0], RuleLoopError):
        raise failures[0]
    Failures(failures).raise_all()


def flatten(error: Exception) -> list[Exception]:
    failures = Failures()
    failures.add(error)
    return failures
