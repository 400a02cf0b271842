"""What a server and its clients agree on. docs/networking.md gives the layout."""

from __future__ import annotations

import struct
from pathlib import Path
from typing import Final

import gameplay_tags as gt
from panda_integration.config import is_frozen
from panda_integration.filenames import to_filename

DC_SOURCE: Final = Path(__file__).with_name("gameplay_tags.dc")
"""The library's ``.dc`` file on disk, for a build to ship."""
# BuildApps puts the file beside a frozen game, and so on its model path.
DC_FILE: Final = DC_SOURCE.name if is_frozen() else str(to_filename(DC_SOURCE))
"""Its name for Panda3D's own repositories. List it before the game's."""
REFUSED_EVENT: Final = "gameplay-tags-refused"
"""Sent, with the error, when the other end's tags or rules differ."""
LOOPBACK: Final = "127.0.0.1"
FIRST_ZONE: Final = 1
"""Not 0, for which a distributed object says that it has no location."""

MOST_BACKLOG: Final = 4 * 2**20
MOST_FRAME_FROM_CLIENT: Final = 2**17
MOST_FRAME_FROM_SERVER: Final = 2**26
MOST_LAG: Final = 0.1
"""The seconds by which a client's timers may be out before they are corrected."""
AUTHORITY: Final = 1
"""The ID of the server's own repository, which is the first that the relay gives out."""

CLOCK: Final = struct.Struct("<df")
"""The first message of each frame from the server: its time, and its time scale."""


def _kind(number: int) -> bytes:
    return number.to_bytes(2, "little")


# Each other message starts with its kind. These are Panda3D's, from MsgTypesCMU.
UPDATE, CREATE, GENERATE, FIELD = map(_kind, (120, 9002, 9003, 9004))
DELETE, REQUEST_GENERATES, DISCONNECT = map(_kind, (9006, 9007, 9008))
SET_INTEREST, SET_ZONE, TARGETED_UPDATE = map(_kind, (9009, 9010, 9011))
# These are ours.
HELLO, BUILD, GOODBYE = map(_kind, (9101, 9102, 9103))


class NetworkError(gt.GameplayTagError, OSError):
    """A server could not listen, a client could not connect, or a connection has ended."""


def hello(dc_hash: int, digest: bytes) -> bytes:
    """A client's first message: the protocol's version, and the hashes of what both must share."""
    return HELLO + struct.pack("<BI", 1, dc_hash & 0xFFFFFFFF) + digest
