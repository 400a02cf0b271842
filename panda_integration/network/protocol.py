"""What a server and its clients agree on. docs/packets.md gives the layout."""

from __future__ import annotations

import hmac
import struct
import unicodedata
from pathlib import Path
from typing import Final

import gameplay_tags as gt
from panda_integration.config import is_frozen
from panda_integration.filenames import to_filename

DC_SOURCE: Final = Path(__file__).with_name("gameplay_tags.dc")
"""The library's ``.dc`` file on disk, for a build to ship."""
# BuildApps puts the file beside a frozen game, and so on its model path.
DC_FILE: Final = DC_SOURCE.name if is_frozen() else str(to_filename(DC_SOURCE))
"""The library's ``.dc`` file name, for Panda3D's own repositories. List it before the game's."""
REFUSED_EVENT: Final = "gameplay-tags-refused"
"""The messenger event sent, with the error, when the other end's tags or rules differ."""
LOOPBACK: Final = "127.0.0.1"
FIRST_ZONE: Final = 1
"""The default zone. It is not 0, because a distributed object takes 0 for no location."""

MOST_BACKLOG: Final = 4 * 2**20
MOST_MESSAGE: Final = 2**16 - 1
"""Panda3D puts a uint16 length before each message."""
PART_BYTES: Final = 30_000
"""Panda3D's native connection reads that length as signed, so longer messages go in parts."""
MOST_JOINED_BYTES: Final = 2**26
SECONDS_OF_SILENCE: Final = 60.0
MOST_LAG: Final = 0.1
"""The seconds by which a client's timers may be out before they are corrected."""
AUTHORITY: Final = 1
"""The ID of the server's own repository, which is the first that the relay gives out."""

VERSION: Final = b"\2"
PING_BODY: Final = struct.Struct("<d")
"""When the client sent it."""
PONG_BODY: Final = struct.Struct("<dif")
"""That time again, Panda3D's network time on the server, and the server's ``timeout``."""


def _kind(number: int) -> bytes:
    return number.to_bytes(2, "little")


# Each message starts with its kind. These are Panda3D's, from MsgTypesCMU.
UPDATE, CREATE, GENERATE, FIELD = map(_kind, (120, 9002, 9003, 9004))
ID_RANGE = _kind(9001)
DELETE, REQUEST_GENERATES, DISCONNECT = map(_kind, (9006, 9007, 9008))
SET_INTEREST, SET_ZONE, TARGETED_UPDATE = map(_kind, (9009, 9010, 9011))
# These are ours.
HELLO, BUILD, GOODBYE, CHALLENGE = map(_kind, (9101, 9102, 9103, 9104))
PING, PONG, PART, END_OF_FRAME = map(_kind, (9105, 9106, 9107, 9108))


class NetworkError(gt.GameplayTagError, OSError):
    """A server could not listen, a client could not connect, or a connection has ended."""


def proof(password: str | None, challenge: bytes) -> bytes:
    """An HMAC that proves knowledge of the password, for this challenge only."""
    if password is not None and not isinstance(password, str):
        raise gt.ArgumentTypeError(f"A password is text, not {type(password).__name__}.")
    # The same password can be typed with a composed or a decomposed accent.
    key = unicodedata.normalize("NFC", password or "").encode(errors="surrogatepass")
    return hmac.digest(key, challenge, "sha256")


def identity(dc_hash: int, digest: bytes) -> bytes:
    """The hashes of what a client and its server must share."""
    return struct.pack("<I", dc_hash & 0xFFFFFFFF) + digest


def in_parts(data: bytes) -> list[bytes]:
    """Split data into parts of at most ``PART_BYTES``. Empty data gives one empty part."""
    return [data[at : at + PART_BYTES] for at in range(0, len(data) or 1, PART_BYTES)]
