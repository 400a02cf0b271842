"""What an effect and a cast share while they last: a grant, an end time and ticks."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..containers import tally
from ..counts import Change, Grant
from ..tag import TagsLike, request_all
from .system import TOLERANCE, Timer

if TYPE_CHECKING:
    from .component import AbilityComponent


class Running:
    """The base of ``ActiveEffect`` and ``Cast``."""

    __slots__ = ("_active", "_ends", "_grant", "_next_tick", "_timer", "component")

    def __init__(self, component: AbilityComponent) -> None:
        self.component = component
        """The actor that it runs on."""
        self._active = False
        self._grant: Grant | None = None
        self._timer: Timer | None = None
        self._ends = self._next_tick = math.inf

    @property
    def is_active(self) -> bool:
        return self._active

    @property
    def time_left(self) -> float:
        """Seconds until it ends, or for a cast, until its present phase does."""
        return max(0.0, self._ends - self.component.system.time) if self._active else 0.0

    def _tick(self) -> float:
        """Run one tick, and return the seconds until the next."""
        raise NotImplementedError

    def _expire(self) -> None:
        raise NotImplementedError

    def _discard(self) -> None:
        """End it without its hook."""
        raise NotImplementedError

    def _hold(self, tags: TagsLike, times: int) -> None:
        """Make the grant hold the tags this many times. A failing listener undoes nothing."""
        container = self.component.tags
        if self._grant is None:
            if not tags or not times:
                return
            self._grant = Grant(container, self)
        wanted = tally(request_all(tags), times) if times else {}
        self.component.system._guard(self._grant.hold, Change(wanted))

    def _stop(self) -> None:
        self._active = False
        system, grant = self.component.system, self._grant
        system._cancel(self._timer)
        self._timer = self._grant = None
        if grant is not None:
            system._guard(grant.release)

    def _reschedule(self) -> None:
        system = self.component.system
        system._cancel(self._timer)
        self._timer = system._schedule(min(self._ends, self._next_tick), self._fire)

    def _fire(self) -> None:
        now = self.component.system.time + TOLERANCE
        # A tick that falls on the last moment still happens.
        if self._next_tick <= now + TOLERANCE:
            self._next_tick += self._tick()
        if self._active and self._ends <= now:
            self._expire()
        elif self._active:
            self._reschedule()
