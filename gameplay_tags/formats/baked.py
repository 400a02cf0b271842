"""The baked format, byte for byte as the Unity package has it. See docs/formats.md."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from gameplay_tags.errors import ArgumentTypeError, BakedDataError, RegistryError, quote
from gameplay_tags.formats.varints import read_varint, varint
from gameplay_tags.limits import MAX_BAKED_BYTES, MAX_TAGS
from gameplay_tags.tag import START, Row, hash_bytes

SIGNATURE = b"CGTG"
REBAKE = 'Run "gameplay-tags bake" to make the file again.'
"""The sentence that ends a message about a bad baked file."""
_INT32 = struct.Struct("<i")
_HASH_SIZE = 8


def write_baked(tags: Sequence[tuple[str, str, int]]) -> bytes:
    """Encode names, descriptions and flags."""
    if not tags:
        raise BakedDataError("There are no tags to bake. Define at least one.")
    parts = [SIGNATURE, _INT32.pack(len(tags))]
    for name, description, flags in tags:
        first, second = name.encode(), description.encode()
        parts += varint(len(first)), first, varint(len(second)), second, _INT32.pack(flags)
    body = b"".join(parts)
    check_baked_size(len(body) + _HASH_SIZE, "baked data")
    return body + _content_hash(body)


def check_baked_size(size: int, source: str) -> None:
    if size > MAX_BAKED_BYTES:
        message = f"The size is over the limit of {MAX_BAKED_BYTES >> 20} MiB for baked tags."
        raise BakedDataError.at(source, 0, message)


def read_baked(data: bytes, source: str) -> list[Row]:
    """Decode baked bytes. Names, descriptions and flags are left for the registry to validate."""
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise ArgumentTypeError(
            f"Baked data is bytes, not {type(data).__name__}. Read the file first."
        )
    check_baked_size(len(data), source)
    data = bytes(data)
    if not data:
        raise _corrupt(source, "The file is empty.")
    if not data.startswith(SIGNATURE):
        raise _corrupt(source, 'The signature "CGTG" is missing, so these are not baked tags.')
    if len(data) < 8:
        raise _corrupt(source, "The file is truncated before the tag count.")
    (count,) = _INT32.unpack_from(data, 4)
    if not 1 <= count <= MAX_TAGS:
        raise _corrupt(source, f"The tag count is {count:,}; the limit is 1 to {MAX_TAGS:,}.")
    rows, end = _read_rows(data, count, source)
    if (extra := len(data) - end - _HASH_SIZE) < 0:
        raise _corrupt(source, "The file is truncated: the content hash is missing.")
    if extra:
        raise _corrupt(source, f"There is trailing data after the content hash ({extra:,} bytes).")
    if data[end:] != _content_hash(data[:end]):
        raise _corrupt(source, "The content hash does not match, so the file is damaged.")
    if len({row[0] for row in rows}) < count:
        seen: dict[str, Row] = {}
        name = next(row[0] for row in rows if seen.setdefault(row[0], row) is not row)
        raise _corrupt(source, f"The name {quote(name)} is a duplicate.")
    return rows


def _read_rows(data: bytes, count: int, source: str) -> tuple[list[Row], int]:
    rows: list[Row] = []
    flags_at, at = _INT32.unpack_from, 8
    try:
        for _ in range(count):
            # Nearly every length fits one byte, which is worth reading without a call.
            size, start = (data[at], at + 1) if data[at] < 128 else read_varint(data, at)
            at = start + size
            size, second = (data[at], at + 1) if data[at] < 128 else read_varint(data, at)
            end = second + size
            (flags,) = flags_at(data, end)
            description = data[second:end].decode() if size else ""
            rows.append((data[start:at].decode(), description, flags, source, 0))
            at = end + 4
    except (IndexError, struct.error):
        cause = "is truncated, or the tag count is larger than the rows"
    except UnicodeDecodeError:
        cause = "is not valid UTF-8"
    except ValueError as error:
        cause = f"has a string length that {error}"
    else:
        return rows, at
    raise _corrupt(source, f"Tag {len(rows) + 1} of {count} {cause}.")


def _content_hash(body: bytes) -> bytes:
    return (hash_bytes(body) or START).to_bytes(_HASH_SIZE, "little")


def _corrupt(source: str, cause: str) -> RegistryError:
    return BakedDataError.at(source, 0, f"{cause} {REBAKE}")
