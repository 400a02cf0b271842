"""Packets for tags, for actors' updates and for players' requests, with no engine or sockets."""

from gameplay_tags.wire.builds import Build
from gameplay_tags.wire.frames import FrameReader, encode_frame
from gameplay_tags.wire.packets import (
    CompactCodec,
    ManifestMismatchError,
    agree,
    decode,
    encode,
    manifest,
)
from gameplay_tags.wire.replica import Replica
from gameplay_tags.wire.requests import RateLimit, Request, decode_answer, encode_answer, serve
from gameplay_tags.wire.updates import UpdateCodec

__all__ = [
    "Build",
    "CompactCodec",
    "FrameReader",
    "ManifestMismatchError",
    "RateLimit",
    "Replica",
    "Request",
    "UpdateCodec",
    "agree",
    "decode",
    "decode_answer",
    "encode",
    "encode_answer",
    "encode_frame",
    "manifest",
    "serve",
]
