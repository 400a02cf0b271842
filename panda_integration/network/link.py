"""The server's non-blocking end of a TCP connection, in Panda3D's message framing.

Panda3D's own server blocks when a client stops reading, or sends half a message.
"""

from __future__ import annotations

import socket
import struct
from collections.abc import Iterable
from contextlib import suppress

from panda_integration.network import protocol

_CHUNK_BYTES = 2**16
_LENGTH = struct.Struct("<H")


class Link:
    """Sends and receives messages. It keeps what the other end has not yet taken.

    Args:
        connection: A connected socket, which it then owns.
    """

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        with suppress(OSError):  # The other end may have gone already.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = connection
        self._unread, self._unsent = bytearray(), bytearray()
        self.is_open = True
        self.bytes_sent = self.bytes_received = 0

    @property
    def backlog(self) -> int:
        """The bytes that wait here, because the operating system has no room for them."""
        return len(self._unsent)

    def receive(self, most_bytes: int = 2 * _CHUNK_BYTES) -> list[bytes]:
        """The complete messages that have arrived. It reads about ``most_bytes`` at most."""
        unread, enough, messages, at = self._unread, self.bytes_received + most_bytes, [], 0
        while self.bytes_received < enough and (data := self._read()):
            unread += data
        while len(unread) >= (start := at + _LENGTH.size):
            if len(unread) < (end := start + _LENGTH.unpack_from(unread, at)[0]):
                break
            messages.append(bytes(unread[start:end]))
            at = end
        del unread[:at]
        return messages

    def send(self, messages: Iterable[bytes] = ()) -> None:
        """Add to the backlog, and pass on as much of that as there is room for."""
        for message in messages:
            if len(message) > protocol.PART_BYTES:
                *parts, last = protocol.in_parts(message)
                pieces = [
                    *[protocol.PART + b"\0" + one for one in parts],
                    protocol.PART + b"\1" + last,
                ]
            else:
                pieces = [message]
            for piece in pieces:
                self._unsent += _LENGTH.pack(len(piece)) + piece
        while self._unsent and self.is_open:
            try:
                size = self._socket.send(self._unsent[:_CHUNK_BYTES])
            except BlockingIOError:
                return
            # Its last messages may still be unread, so leave closing to the next read.
            except OSError:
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
            # Closing with bytes unread resets the connection, which can lose our last message.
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
