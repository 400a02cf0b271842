"""Packets for tags, for actors' updates and for players' requests, with no engine or sockets."""

from .builds import Build
from .frames import FrameReader, encode_frame
from .packets import CompactCodec, ManifestMismatchError, agree, decode, encode, manifest
from .replica import Replica
from .requests import RateLimit, Request, decode_answer, encode_answer, serve
from .updates import UpdateCodec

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
