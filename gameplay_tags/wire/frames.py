"""Frames: batches of messages that a stream delivers whole or not at all."""

from __future__ import annotations

import struct
from collections.abc import Iterable

from gameplay_tags.errors import ArgumentValueError, WireError
from gameplay_tags.formats import read_varint, varint

_SIZE = struct.Struct("<I")


def encode_frame(messages: Iterable[bytes]) -> bytes:
    """The bytes to write to a stream for these messages."""
    body = b"".join([varint(len(message)) + message for message in messages])
    return _SIZE.pack(len(body)) + body


class FrameReader:
    """Finds the frames in a stream, however its bytes are split on their way.

    Args:
        limit: The most bytes that a frame may have.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._unread = bytearray()

    def feed(self, data: bytes) -> list[list[bytes]]:
        """The messages of each frame that this ``data`` completes.

        Raises:
            WireError: A frame is malformed or over the limit. The stream cannot be read further.
        """
        unread, frames = self._unread, []
        unread += data
        while len(unread) >= _SIZE.size:
            (size,) = _SIZE.unpack_from(unread)
            if size > self._limit:
                raise WireError(f"A frame claims {size:,} bytes. The limit is {self._limit:,}.")
            if len(unread) < (end := _SIZE.size + size):
                break
            frames.append(_messages(bytes(unread[_SIZE.size : end])))
            del unread[:end]
        return frames


def _messages(body: bytes) -> list[bytes]:
    messages, at = [], 0
    while at < len(body):
        try:
            size, start = read_varint(body, at)
        except (IndexError, ArgumentValueError):
            raise WireError("A frame has a message with no valid length.") from None
        if (at := start + size) > len(body):
            raise WireError("A frame ends in the middle of a message.")
        messages.append(body[start:at])
    return messages
