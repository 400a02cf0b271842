"""Packets that carry a container's whole state. docs/networking.md gives the layout.

``encode`` and ``decode`` use stable IDs, and so work between different builds. A ``CompactCodec``
sends each tag's index instead, between two peers that have the same tags.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Final

from gameplay_tags.containers import ReadableTags, Tally, summed, totals_of
from gameplay_tags.counts import TagCountContainer
from gameplay_tags.errors import ArgumentTypeError, WireError, quote
from gameplay_tags.formats import read_varint, varint
from gameplay_tags.limits import (
    MAX_COUNT,
    MAX_NAME_LENGTH,
    MAX_PACKET_BYTES,
    MAX_REDIRECTS,
    MAX_TAGS,
)
from gameplay_tags.registry import TagSnapshot, current_registry
from gameplay_tags.tag import GameplayTag

_PORTABLE: Final = b"\x01"
_COMPACT: Final = b"\x02"
_MANIFEST: Final = b"\x03"
_MOST_MANIFEST_BYTES = (MAX_TAGS + 2 * MAX_REDIRECTS) * (3 * MAX_NAME_LENGTH + 4)
_stable_id = attrgetter("stable_id")


class ManifestMismatchError(WireError):
    """The other end has other tags or rules."""

    only_here: tuple[str, ...] = ()
    """The tags that only this end has. Redirects are listed as ``Old -> New``."""
    only_there: tuple[str, ...] = ()
    """The tags that only the other end has."""
    rules: tuple[str, ...] = ()
    """A sentence for each ability, effect or field that differs."""


def encode(counts: ReadableTags) -> bytes:
    """Encode a container's exact counts by stable ID. Grants are included, unless loose."""
    return _PORTABLE + _pack(_replicated(counts), _stable_id, "Q")


def decode(
    data: bytes, *, on_unknown: Callable[[dict[int, int]], object] | None = None
) -> dict[GameplayTag, int]:
    """Read the ``data`` that ``encode`` wrote, through redirects.

    An unknown ID raises ``WireError``. If ``on_unknown`` is given, it is called with the unknown
    IDs and their counts instead.
    """
    data = checked(data)
    if data.startswith(_COMPACT):
        raise WireError("This is a compact packet. Decode it with the codec that agree() gave.")
    if not data.startswith(_PORTABLE):
        raise WireError("This is not a gameplay tags packet, or a later release wrote it.")
    find = current_registry().snapshot.find_by_id
    counts: Tally = {}
    unknown: dict[int, int] = {}
    for stable_id, count in _unpack(data, 1, "Q").items():
        if (tag := find(stable_id)) is None:
            unknown[stable_id] = count
        else:
            counts[tag] = counts[tag] + count if tag in counts else count
    _check_totals(counts)
    if unknown and on_unknown is None:
        listed = _some(f"{stable_id:#018x}" for stable_id in unknown)
        raise WireError(f"The packet has tags that this build lacks, with the IDs {listed}.")
    if unknown and on_unknown is not None:
        on_unknown(unknown)
    return counts


class CompactCodec:
    """Encodes tags as indices in a snapshot's name order. Get one from ``agree``.

    Each packet carries the manifest hash, so a peer with different tags rejects it.
    """

    def __init__(self, snapshot: TagSnapshot | None = None) -> None:
        self.snapshot = current_registry().snapshot if snapshot is None else snapshot
        self._tags = self.snapshot.in_name_order()
        self._positions = {tag: position for position, tag in enumerate(self._tags)}
        self._header = _COMPACT + _hash_of(self.snapshot)

    def encode(self, counts: ReadableTags) -> bytes:
        """Encode ``counts`` compactly, or by stable ID if a tag is newer than the codec."""
        try:
            return self._header + _pack(_replicated(counts), self._positions.__getitem__, "H")
        except KeyError:
            return encode(counts)

    def decode(self, data: bytes) -> dict[GameplayTag, int]:
        """Read the ``data`` of a packet of either form. A bad one raises ``WireError``."""
        data = checked(data)
        if not data.startswith(_COMPACT):
            return decode(data)
        if not data.startswith(self._header) and len(data) >= len(self._header):
            raise ManifestMismatchError(
                "The packet comes from a build with other tags. agree() names the difference."
            )
        tags = self._tags
        try:
            counts = {tags[at]: n for at, n in _unpack(data, len(self._header), "H").items()}
        except IndexError:
            raise WireError(f"The packet has a position past the {len(tags):,} tags.") from None
        _check_totals(counts)
        return counts


def manifest(snapshot: TagSnapshot | None = None) -> bytes:
    """Encode a snapshot's hash, names and redirects, to send to a peer's ``agree``.

    The default is the current registry's snapshot.
    """
    snapshot = current_registry().snapshot if snapshot is None else snapshot
    return (
        _MANIFEST + _hash_of(snapshot) + zlib.compress("\n".join(manifest_lines(snapshot)).encode())
    )


def agree(their_manifest: bytes, snapshot: TagSnapshot | None = None) -> CompactCodec:
    """Check ``their_manifest`` against a snapshot, and return a codec if the tags are the same.

    The default is the current registry's snapshot.

    Raises:
        ManifestMismatchError: The tags differ. It names the difference.
        WireError: The manifest is damaged.
    """
    snapshot = current_registry().snapshot if snapshot is None else snapshot
    data = checked(their_manifest, _MOST_MANIFEST_BYTES)
    inflater = zlib.decompressobj()
    try:
        text = inflater.decompress(data[9:], _MOST_MANIFEST_BYTES).decode()
    except (zlib.error, UnicodeDecodeError):
        raise WireError("The manifest is damaged.") from None
    whole = data.startswith(_MANIFEST) and inflater.eof and not inflater.unused_data
    if not whole or text.count("\n") >= MAX_TAGS + MAX_REDIRECTS:
        raise WireError("The manifest is truncated, too large, or not a manifest.")
    if data[1:9] == _hash_of(snapshot):
        return CompactCodec(snapshot)
    raise mismatch(set(manifest_lines(snapshot)), set(text.split("\n")) - {""})


def mismatch(ours: set[str], theirs: set[str], rules: Sequence[str] = ()) -> ManifestMismatchError:
    """The error for two ends' tags and redirects, and the sentences on how their rules differ."""
    here, there = tuple(sorted(ours - theirs)), tuple(sorted(theirs - ours))
    parts = []
    if here or there or not rules:
        parts.append("The other end has different gameplay tags.")
        parts.append(f"Only here: {_some(map(quote, here))}.")
        parts.append(f"Only there: {_some(map(quote, there))}.")
    if rules:
        parts.append(f"The other end has different rules: {_some(rules, '; ')}.")
    error = ManifestMismatchError(" ".join([*parts, "Run the same build at both ends."]))
    error.only_here, error.only_there, error.rules = here, there, tuple(rules)
    return error


def _replicated(counts: ReadableTags) -> Tally:
    if not isinstance(counts, ReadableTags):
        raise ArgumentTypeError(f"Expected a tag container, not {type(counts).__name__}.")
    grants = counts.grants() if isinstance(counts, TagCountContainer) else ()
    loose = [grant.counts for grant in grants if grant.loose]
    return (summed([counts], less=loose) if loose else counts).exact_counts


def _pack(counts: Tally, key_of: Callable[[GameplayTag], int], code: str) -> bytes:
    keys = sorted(map(key_of, counts))
    body = varint(len(keys)) + struct.pack(f"<{len(keys)}{code}", *keys)
    if sum(counts.values()) == len(keys):
        return body + b"\0"
    stacked = {key_of(tag): count for tag, count in counts.items() if count > 1}
    pairs = [varint(at) + varint(stacked[key]) for at, key in enumerate(keys) if key in stacked]
    return b"".join([body, varint(len(pairs)), *pairs])


def _unpack(data: bytes, at: int, code: str) -> dict[int, int]:
    try:
        size, at = read_varint(data, at)
        if size > MAX_TAGS:
            raise WireError(f"The packet claims {size:,} tags. The limit is {MAX_TAGS:,}.")
        keys = struct.unpack_from(f"<{size}{code}", data, at)
        counts = dict.fromkeys(keys, 1)
        stacked, at = read_varint(data, at + size * struct.calcsize(code))
        last = -1
        for _ in range(stacked):
            which, at = read_varint(data, at)
            count, at = read_varint(data, at)
            if not last < which < size or not 1 < count <= MAX_COUNT:
                raise WireError("The packet has a count that is out of range or out of order.")
            counts[keys[which]], last = count, which
    except WireError:
        raise
    except (IndexError, struct.error):
        raise WireError("The packet is truncated.") from None
    except ValueError as error:
        raise WireError(f"The packet has a number that {error}.") from None
    if len(counts) < size:
        raise WireError("The packet lists a tag twice.")
    if at < len(data):
        raise WireError(f"The packet has {len(data) - at:,} bytes after its end.")
    return counts


def _check_totals(counts: Mapping[GameplayTag, int]) -> None:
    if sum(counts.values()) > MAX_COUNT and max(totals_of(counts).values()) > MAX_COUNT:
        raise WireError(f"The packet's counts add up to more than {MAX_COUNT:,} for one tag.")


def checked(data: bytes, limit: int = MAX_PACKET_BYTES) -> bytes:
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise ArgumentTypeError(f"A packet is bytes, not {type(data).__name__}.")
    if not 0 < len(data) <= limit:
        raise WireError(f"The packet has {len(data):,} bytes. It must have 1 to {limit:,}.")
    return bytes(data)


def _hash_of(snapshot: TagSnapshot) -> bytes:
    return snapshot.manifest_hash.to_bytes(8, "little")


def manifest_lines(snapshot: TagSnapshot) -> list[str]:
    redirects = [f"{old} -> {new}" for old, new in sorted(snapshot.redirects.items())]
    return [tag.name for tag in snapshot.in_name_order()] + redirects


def _some(items: Iterable[str], separator: str = ", ") -> str:
    listed = list(items)
    more = f", and {len(listed) - 20:,} more" if len(listed) > 20 else ""
    return separator.join(listed[:20]) + more or "nothing"
