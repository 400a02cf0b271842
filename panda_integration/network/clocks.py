"""Keeping a client's timers level with the server's."""

from __future__ import annotations

import time

from gameplay_tags.abilities import AbilitySystem
from panda_integration.network.protocol import MOST_LAG


class ServerClock:
    """What a client can tell of the server's time, from its own system and the frames that come."""

    def __init__(self, system: AbilitySystem) -> None:
        self._system, self._own_scale = system, system.time_scale
        self._offset: float | None = None
        """The local system's time less the server's."""
        self._scale: float | None = None
        self._last_read = time.monotonic(), system.time
        self._unread_for = 0.0
        self._has_waited = False

    def age_of(self, moment: float) -> float:
        """How long the server has run since a moment of its own."""
        return self._system.time - (self._offset or 0.0) - moment

    def may_read(self) -> bool:
        """False for one frame after a stall, which the local system only counts in the next."""
        now, (read_at, local_time) = time.monotonic(), self._last_read
        self._unread_for, scale = now - read_at, self._scale or 0.0
        is_behind = (self._unread_for - MOST_LAG) * scale > self._system.time - local_time
        self._has_waited = is_behind and not self._has_waited
        if not self._has_waited:
            self._last_read = now, self._system.time
        return not self._has_waited

    def follow(self, moment: float, scale: float) -> float:
        """Take in the newest frame's clock. Returns the seconds that timers must be given back.

        A frame may have been slow on its way, or have lain unread, so a little lag is no error.
        """
        lag = 0.0 if self._offset is None else self.age_of(moment)
        if scale == self._scale and 0 <= lag <= (MOST_LAG + self._unread_for) * scale:
            return 0.0
        if scale != self._scale:
            self._system.time_scale = self._scale = scale
        self._offset = self._system.time - moment
        return lag

    def close(self) -> None:
        """Give the system its own time scale again."""
        if self._scale is not None:
            self._system.time_scale = self._own_scale
