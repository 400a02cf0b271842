"""64-bit FNV-1a, as the Unity package applies it to names, manifests and baked files."""

import struct
from collections.abc import Iterable, Sequence

START = 14695981039346656037
_PRIME = 1099511628211
_MASK = 2**64 - 1


def hash_units(units: Iterable[int], state: int = START) -> int:
    """Continue a hash over bytes or UTF-16 code units."""
    for unit in units:
        state = (state ^ unit) * _PRIME & _MASK
    return state


def hash_bytes(data: bytes, state: int = START) -> int:
    """A faster ``hash_units`` for bytes.

    It masks only every eighth byte, which is safe because high bits never affect low ones.
    """
    p, stream = _PRIME, iter(data)
    for a, b, c, d, e, f, g, h in zip(*[stream] * 8, strict=False):
        state = ((((state ^ a) * p ^ b) * p ^ c) * p ^ d) * p
        state = ((((state ^ e) * p ^ f) * p ^ g) * p ^ h) * p & _MASK
    return hash_units(data[len(data) & ~7 :], state)


def hash_ids(ids: Sequence[int], state: int = START) -> int:
    """Continue a hash over the eight little-endian bytes of each ID."""
    return hash_bytes(struct.pack(f"<{len(ids)}Q", *ids), state)


def stable_id_of(name: str) -> int:
    """The ID that a valid name has in every build and in the Unity package."""
    return hash_units(map(ord, name)) or START
