"""Keeps replicas' timers in sync with their owner's."""

import time

from gameplay_tags.abilities import AbilitySystem
from panda_integration.network.protocol import MOST_LAG


class OwnerClock:
    """An estimate of an owner's time, from the local system and the owner's clock messages."""

    def __init__(self, system: AbilitySystem) -> None:
        self._system = system
        self.offset: float | None = None
        """The local system's time less the owner's."""
        self.scale: float | None = None
        self.moment = 0.0
        """The owner's time for the updates that are now being read."""

    def age_of(self, moment: float) -> float:
        """The time that has passed on the owner since ``moment``, which is in the owner's time."""
        return self._system.time - (self.offset or 0.0) - moment

    def follow(self, moment: float, scale: float, unread_for: float) -> None:
        """Resync to a clock message, unless its lag could be network delay or time spent unread."""
        self.moment, lag = moment, self.age_of(moment)
        if scale != self.scale or not 0 <= lag <= (MOST_LAG + unread_for) * scale:
            self.offset, self.scale = self._system.time - moment, scale


class Stalls:
    """Detects a frame hitch, which the local system's time only includes one frame later."""

    def __init__(self, system: AbilitySystem) -> None:
        self._system = system
        self.unread_for = 0.0
        """The seconds since messages were last read."""
        self._last_read = time.monotonic(), system.time
        self._has_waited = False

    def may_read(self) -> bool:
        """False for one frame after a stall."""
        now, (read_at, local_time) = time.monotonic(), self._last_read
        self.unread_for, system = now - read_at, self._system
        is_behind = (self.unread_for - MOST_LAG) * system.time_scale > system.time - local_time
        self._has_waited = is_behind and not self._has_waited
        if not self._has_waited:
            self._last_read = now, system.time
        return not self._has_waited
