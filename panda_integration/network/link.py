"""One end of a TCP connection, which never waits for the other.

Panda3D's own connections wait when the other end stops reading, or sends half a message.
"""

from __future__ import annotations

import socket
from contextlib import suppress

from gameplay_tags import wire

_CHUNK_BYTES = 2**16


class Link:
    """Sends and receives frames. It keeps what the other end has not yet taken.

    Args:
        connection: A connected socket, which it then owns.
        most_frame: The most bytes that it accepts in a frame, and reads in one call.
    """

    def __init__(self, connection: socket.socket, most_frame: int) -> None:
        connection.setblocking(False)
        with suppress(OSError):  # The other end may have gone already.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket, self._most_frame = connection, most_frame
        self._reader = wire.FrameReader(most_frame)
        self._unsent = bytearray()
        self.is_open = True
        self.bytes_sent = self.bytes_received = 0

    @property
    def backlog(self) -> int:
        """The bytes that wait here, because the operating system has no room for them."""
        return len(self._unsent)

    def receive(self) -> list[list[bytes]]:
        """The frames that have arrived whole. Raises ``WireError`` for one that is malformed."""
        frames: list[list[bytes]] = []
        enough = self.bytes_received + self._most_frame
        while self.bytes_received < enough and (data := self._read()):
            frames += self._reader.feed(data)
        return frames

    def send(self, frame: bytes = b"") -> None:
        """Add to the backlog, and pass on as much of that as there is room for."""
        self._unsent += frame
        while self._unsent and self.is_open:
            try:
                size = self._socket.send(self._unsent[:_CHUNK_BYTES])
            except BlockingIOError:
                return
            except OSError:  # What it last said may still be unread, so reading ends the link.
                self._unsent.clear()
                return
            self.bytes_sent += size
            del self._unsent[:size]

    def drain(self) -> None:
        """Go on sending, and discard what arrives."""
        self.send()
        self._read()

    def close(self) -> None:
        if self.is_open:
            # Closing with bytes unread resets the connection, which can lose our last frame.
            with suppress(OSError):
                self._socket.recv(_CHUNK_BYTES)
        self.is_open = False
        self._unsent.clear()
        self._socket.close()

    def _read(self) -> bytes:
        try:
            data = self._socket.recv(_CHUNK_BYTES)
        except BlockingIOError:
            return b""
        except OSError:
            data = b""
        if not data:
            self.close()
        self.bytes_received += len(data)
        return data
