"""Packets that carry a container's whole state, with no engine and no sockets."""

from .packets import CompactCodec, ManifestMismatchError, agree, decode, encode, manifest
from .replica import Replica

__all__ = [
    "CompactCodec",
    "ManifestMismatchError",
    "Replica",
    "agree",
    "decode",
    "encode",
    "manifest",
]
