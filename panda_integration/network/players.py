"""A client, as the server sees it."""

from __future__ import annotations

import time
from collections import deque
from typing import Any

from gameplay_tags import wire
from panda_integration.network.link import Link

_MESSAGES_A_SECOND = 1000


class Player:
    """One connected client. The game may keep attributes of its own on it."""

    def __init__(self, link: Link, address: str) -> None:
        self.id = 0
        """The player's ID, which ``getAvatarIdFromSender`` returns for its messages."""
        self.address = address
        """Its IP address."""
        self.actors: list[Any] = []
        """The ``ReplicatedAbilities`` objects that it controls."""
        self.why_left: str | None = None
        """Why the player left or was dropped, as a message. None until then."""
        self._link = link
        self._inbox: deque[bytes] = deque()
        self._outbox: list[bytes] = []
        self._message_limit = wire.RateLimit(_MESSAGES_A_SECOND, 2 * _MESSAGES_A_SECOND)
        self._challenge = b""
        self._heard_at = time.monotonic()

    @property
    def bytes_sent(self) -> int:
        """The bytes that the server has sent to this player, not counting TCP overhead."""
        return self._link.bytes_sent

    def drop(self, reason: str = "The host has closed the connection.") -> None:
        """Kick the player in this frame. Safe to repeat.

        Args:
            reason: A message for the player, whose ``on_disconnect`` listeners get it.
        """
        if self.why_left is None:
            self.why_left = reason

    def __repr__(self) -> str:
        return f"<Player {self.id} at {self.address}>"
