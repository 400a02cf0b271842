"""The server's socket, and the connections that are on their way in or out."""

from __future__ import annotations

import socket
import time
from collections.abc import Iterator

import gameplay_tags as gt
from panda_integration.network.link import Link
from panda_integration.network.players import Player
from panda_integration.network.protocol import MOST_FRAME_FROM_CLIENT, NetworkError

_MOST_WAITING = 64
_SECONDS_TO_WAIT = 10.0


class Doorway:
    """Listens. No connection may wait here for long, and only so many may wait at once."""

    def __init__(self, address: str, port: int) -> None:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            self._socket = socket.create_server((address, port), family=family)
        except (OSError, OverflowError) as error:
            raise NetworkError(f"Cannot listen on {address}:{port}: {error}") from None
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self._arriving: list[Player] = []
        self._leaving: list[Player] = []

    def arrivals(self) -> Iterator[Player]:
        """Each new connection that has now said something. That is in its ``_inbox``."""
        for _ in range(_MOST_WAITING):
            try:
                connection, (address, *_) = self._socket.accept()
            except OSError:
                break
            self._arriving.append(Player(Link(connection, MOST_FRAME_FROM_CLIENT), address))
        for player in list(self._arriving):
            try:
                player._inbox.extend(one for frame in player._link.receive() for one in frame)
            except gt.WireError:
                player._link.close()
            if player._inbox:
                self._arriving.remove(player)
                yield player
        self._arriving = _still_waiting(self._arriving)

    def see_out(self, player: Player) -> None:
        """Keep a connection open until the other end has read why it is ending."""
        player._waiting_since = time.monotonic()
        self._leaving.append(player)

    def drain(self) -> None:
        for player in self._leaving:
            player._link.drain()
        self._leaving = _still_waiting(self._leaving)

    def close(self) -> None:
        for player in (*self._arriving, *self._leaving):
            player._link.close()
        self._socket.close()


def _still_waiting(players: list[Player]) -> list[Player]:
    for place, player in enumerate(reversed(players)):
        if place >= _MOST_WAITING or time.monotonic() > player._waiting_since + _SECONDS_TO_WAIT:
            player._link.close()
    return [player for player in players if player._link.is_open]
