"""What an effect and a cast share while they last: an ID, a grant, an end and ticks."""

from __future__ import annotations

from typing import Any

from gameplay_tags.abilities.clock import TOLERANCE, Timer
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.counts import Change, Grant


class Running:
    """The base of ``ActiveEffect`` and ``Cast``."""

    __slots__ = (
        *("__weakref__", "_active", "_ends", "_grant", "_next_tick", "_paused_at", "_timer"),
        *("component", "holder", "id", "payload", "source", "values"),
    )

    component: Any
    source: Any
    payload: Any
    holder: Holder
    id: int
    _active: bool
    _grant: Grant | None
    _timer: Timer | None
    _ends: float
    _next_tick: float
    _paused_at: float | None

    @property
    def is_active(self) -> bool:
        """Whether it has begun and not yet ended."""
        return self._active

    def hold(self, tags: Change) -> None:
        """For features: hold these tags and no others. A failing listener undoes nothing."""
        if (grant := self._grant) is None:
            grant = self._grant = Grant(self.holder.tags, self)
        try:
            grant.hold(tags)
        except Exception as error:
            self.holder.steps.failures.add(error)

    def let_go(self) -> None:
        """For features: give back what ``hold`` holds."""
        if (grant := self._grant) is not None:
            self._grant = None
            try:
                grant.release()
            except Exception as error:
                self.holder.steps.failures.add(error)

    def _tick(self) -> None:
        """Set the moment of the next tick, and run this one."""
        raise NotImplementedError

    def _run_out(self) -> None:
        raise NotImplementedError

    def _reschedule(self) -> None:
        clock = self.holder.clock
        if self._timer is not None:
            clock.cancel(self._timer, self)
        if self._paused_at is None and not self.holder.is_replica:
            ends, tick = self._ends, self._next_tick
            self._timer = clock.schedule(ends if ends < tick else tick, self)  # noqa: FURB136

    def _stop_timer(self) -> None:
        if self._timer is not None:
            self.holder.clock.cancel(self._timer, self)
            self._timer = None

    def _fire(self) -> None:
        self._timer = None
        now = self.holder.clock.now + TOLERANCE
        if self._next_tick <= now + TOLERANCE:  # A tick on the last moment still happens.
            self._tick()
            if not self._active:
                return
        if self._ends <= now:
            self._run_out()
        else:
            self._reschedule()

    def _shift(self, seconds: float) -> None:
        self._ends += seconds
        self._next_tick += seconds
