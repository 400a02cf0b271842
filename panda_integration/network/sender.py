"""The server's side of one replicated actor."""

from __future__ import annotations

from functools import partial
from typing import Any

import gameplay_tags as gt
from gameplay_tags.abilities import AbilityComponent, Recorder
from panda_integration.network.server import Server


class Sender:
    """Sends a spawned actor's changes at the end of each frame that has some."""

    def __init__(self, distributed: Any, server: Server) -> None:
        self._distributed, self._server = distributed, server
        self.component: AbilityComponent = distributed.abilities
        self._number = server._number_of(self.component)
        if self._number in server._ends:
            raise gt.ArgumentValueError("Another object replicates this actor already.")
        note_change = partial(server._send_at_frame_end, self, self._send_changes)
        self._recorder = Recorder(self.component, server._number_of, note_change)
        server._ends[self._number] = self
        if self.component.is_closed:
            server.despawn(distributed)

    def whole(self) -> list[object]:
        """The arguments of ``setAbilityState``."""
        moment = self._server.system.time_played
        return [self._number, moment, self._server._encode(self._recorder.whole())]

    def close(self) -> None:
        self._recorder.close()
        del self._server._ends[self._number]

    def _send_changes(self) -> None:
        server, distributed = self._server, self._distributed
        if server._ends.get(self._number) is not self:
            return
        if self.component.is_closed:
            server.despawn(distributed)
        if (update := self._recorder.changes()) is not None:
            try:
                packet = server._encode(update)
            except gt.WireError:
                server.despawn(distributed)  # Its replicas would be wrong from here on.
                raise
            server.sendUpdate(distributed, "updateAbilityState", [packet])
