"""Changing nodes' tags in a level's bytes, and nothing else.

Loading a level and writing it again would not do: it drops embedded textures and comments.
"""

from __future__ import annotations

import json
import re
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final, Protocol

from panda3d.core import PandaNode

from gameplay_tags.adapter import KEY, split_names
from panda_integration.gltf_files import join_gltf, split_gltf
from panda_integration.scene import name_bytes, name_of


class LevelBytes(Protocol):
    """A level's bytes, with a numbered place for each node named like one of ``nodes``."""

    def __init__(self, data: bytes, nodes: Sequence[PandaNode]) -> None: ...

    def __len__(self) -> int: ...

    def with_tags(self, texts: Mapping[int, str]) -> bytes:
        """The file with these places' tags replaced. An empty text takes them away."""


def _splice(data: bytes, changes: Iterable[tuple[int, int, bytes]]) -> bytes:
    parts: list[bytes] = []
    done = 0
    for start, end, new in sorted(changes):
        parts += data[done:start], new
        done = end
    return b"".join([*parts, data[done:]])


class BamBytes:
    """A node's record has its name, three pointers, three masks, a bounds type and its tags."""

    def __init__(self, data: bytes, nodes: Sequence[PandaNode]) -> None:
        self._data = data
        head = re.compile(b"|".join({_bam_head(node) for node in nodes}), re.DOTALL)
        self._places: list[tuple[int, int, int, dict[bytes, bytes]]] = []
        """Where the record begins, where its tags begin and end, and the tags."""
        for start, end in _bam_records(data):
            if found := head.search(data, start, end):
                tags, after = _bam_tags(data, found.end(), end)
                if after <= end:
                    self._places.append((start, found.end(), after, tags))

    def __len__(self) -> int:
        return len(self._places)

    def with_tags(self, texts: Mapping[int, str]) -> bytes:
        changes: list[tuple[int, int, bytes]] = []
        for number, text in texts.items():
            record, start, end, old = self._places[number]
            tags = old | {KEY.encode(): text.encode()}
            if not text:
                del tags[KEY.encode()]
            strings = b"".join(_bam_string(one) for pair in tags.items() for one in pair)
            table = struct.pack("<I", len(tags)) + strings
            size = struct.unpack_from("<I", self._data, record)[0] + len(table) - (end - start)
            changes += (record, record + 4, struct.pack("<I", size)), (start, end, table)
        return _splice(self._data, changes)


def _bam_string(text: bytes) -> bytes:
    return struct.pack("<H", len(text)) + text


def _bam_head(node: PandaNode) -> bytes:
    masks = node.draw_control_mask, node.draw_show_mask, node.into_collide_mask
    fixed = struct.pack("<IIIB", *(mask.get_word() for mask in masks), node.bounds_type)
    pointers = b".{6,12}?"  # They grow from two bytes to four in a large file.
    return re.escape(_bam_string(name_bytes(node))) + pointers + re.escape(fixed)


def _bam_records(data: bytes) -> Iterator[tuple[int, int]]:
    start = len(b"pbj\0\n\r")
    while start < len(data):
        end = start + 4 + int.from_bytes(data[start : start + 4], "little")
        yield start, end
        start = end


def _bam_tags(data: bytes, at: int, limit: int) -> tuple[dict[bytes, bytes], int]:
    """Parse a tag table. Returns it and its end, which is past ``limit`` if it is invalid."""
    count, at = int.from_bytes(data[at : at + 4], "little"), at + 4
    strings: list[bytes] = []
    while len(strings) < 2 * count and at <= limit:
        end = at + 2 + int.from_bytes(data[at : at + 2], "little")
        strings.append(data[at + 2 : end])
        at = end
    return dict(zip(strings[::2], strings[1::2], strict=False)), at


_EGG_TOKEN = re.compile(
    rb'//[^\n]*|/\*.*?\*/|"[^"]*"|(?P<close>\})'
    rb'|(?:<(?P<kind>\w+)>\s*(?:"(?P<quoted>[^"]*)"|(?P<name>[^\s{}"]*))\s*)?(?P<open>\{)',
    re.DOTALL,
)


class EggBytes:
    def __init__(self, data: bytes, nodes: Sequence[PandaNode]) -> None:
        self._data = data
        names = {name_bytes(node) for node in nodes}
        self._places: list[tuple[int, int]] = []
        """Each group's ``<Tag>`` entry or, as an empty span, where one would go."""
        entries: list[tuple[int, int | None, bool]] = [(0, None, False)]
        for token in _EGG_TOKEN.finditer(data):
            if token["open"]:
                kind, name = (token["kind"] or b"").lower(), token["quoted"] or token["name"] or b""
                place = None
                if kind in (b"group", b"instance") and name in names:
                    place = len(self._places)
                    self._places.append((token.end(), token.end()))
                entries.append((token.start(), place, (kind, name) == (b"tag", KEY.encode())))
            elif token["close"] and len(entries) > 1:
                start, _, is_our_tag = entries.pop()
                if is_our_tag and (place := entries[-1][1]) is not None:
                    self._places[place] = start, token.end()

    def __len__(self) -> int:
        return len(self._places)

    def with_tags(self, texts: Mapping[int, str]) -> bytes:
        changes = []
        for number, text in texts.items():
            start, end = self._places[number]
            entry = f"<Tag> {KEY} {{ {' '.join(split_names(text))} }}" if text else ""
            changes.append((start, end, (entry if start < end else f" {entry}").encode()))
        return _splice(self._data, changes)


class GltfBytes:
    def __init__(self, data: bytes, nodes: Sequence[PandaNode]) -> None:
        self._text, self._rest = split_gltf(data)
        names = {name_of(node) for node in nodes}
        self._places = [
            number
            for number, node in enumerate(json.loads(self._text).get("nodes", ()))
            if node.get("name", f"node{number}") in names
        ]

    def __len__(self) -> int:
        return len(self._places)

    def with_tags(self, texts: Mapping[int, str]) -> bytes:
        document = json.loads(self._text)
        for number, text in texts.items():
            node = document["nodes"][self._places[number]]
            if not isinstance(extras := node.setdefault("extras", {}), dict):
                continue  # Keep the artist's value. The read-back check will refuse the save.
            if not text:
                extras.pop(KEY, None)
            else:
                extras[KEY] = split_names(text) if isinstance(extras.get(KEY), list) else text
        indent = re.match(rb"\s*\{\r?\n([ \t]*)", self._text)
        text = json.dumps(
            document,
            ensure_ascii=self._text.isascii(),
            indent=indent[1].decode() if indent else None,
        )
        return join_gltf(text.encode(), self._rest)


FORMATS: Final[dict[str, type[LevelBytes]]] = {
    ".bam": BamBytes,
    ".egg": EggBytes,
    ".gltf": GltfBytes,
    ".glb": GltfBytes,
}
