"""Keeping replicas' timers level with their owner's."""

import time

from gameplay_tags.abilities import AbilitySystem
from panda_integration.network.protocol import MOST_LAG


class OwnerClock:
    """What can be told of an owner's time, from the local system and the clocks that it sends."""

    def __init__(self, system: AbilitySystem) -> None:
        self._system = system
        self.offset: float | None = None
        """The local system's time less the owner's."""
        self.scale: float | None = None
        self.moment = 0.0
        """The owner's time for the updates that are now being read."""

    def age_of(self, moment: float) -> float:
        """How long the owner has run since a moment of its own."""
        return self._system.time - (self.offset or 0.0) - moment

    def follow(self, moment: float, scale: float, unread_for: float) -> None:
        """A message may have been slow, or have lain unread, so a little lag is no error."""
        self.moment, lag = moment, self.age_of(moment)
        if scale != self.scale or not 0 <= lag <= (MOST_LAG + unread_for) * scale:
            self.offset, self.scale = self._system.time - moment, scale


class Stalls:
    """A frame that took long is only counted by the local system in the next one."""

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
