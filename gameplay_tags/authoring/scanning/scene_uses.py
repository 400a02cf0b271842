"""Persistent tags in scene files, read without the engine."""

from __future__ import annotations

import json
import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from ...errors import Problem, RegistryError, quote
from ...formats import KEY, split_names
from .text_file import TextFile
from .uses import JSON_STRING, Certainty, Findings, Use, names_in

MAX_SCENE_BYTES = 2**30

# Near misses of the key are matched too, because the game would silently see no tags.
_ANY_KEY = r"((?i:game[-_ ]?play[-_ ]?tags?))"
_EGG_TAG = re.compile(rf'(?i:<Tag>)\s*"?{_ANY_KEY}"?\s*\{{([^{{}}]*+)\}}')
_GLTF_EXTRA = re.compile(rf'"{_ANY_KEY}"\s*:\s*({JSON_STRING}|\[(?:\s*{JSON_STRING}\s*,?)*+\s*\])')
_BAM_KEY = struct.pack("<H", len(KEY)) + KEY.encode()


def scan_scene(data: bytes, path: Path, source: str) -> Findings:
    """A ``.bam``, ``.egg``, ``.gltf`` or ``.glb`` file, packed or not."""
    name, packed = path.name.lower(), path.suffix.lower() in (".pz", ".gz")
    if packed:
        name, data = name[:-3], _inflate(data, source)
    if name.endswith(".bam"):
        names = [name for value in _bam_values(data, source) for name in split_names(value)]
        return Findings([Use(name, path, source, 0, Certainty.CERTAIN) for name in names])
    binary, egg = name.endswith(".glb"), name.endswith(".egg")
    file, found = TextFile(_glb_json(data, source) if binary else data, source), Findings()
    if egg:
        found.problems += _repeated_keys(file, source)
    for entry in (_EGG_TAG if egg else _GLTF_EXTRA).finditer(
        file.text if egg else _valid_json(file, source)
    ):
        line = 0 if binary else file.line_at(entry.start())
        if entry[1] != KEY:
            found.problems.append(
                Problem(source, line, f"{quote(entry[1])} is not read. Spell it {KEY}.")
            )
        spans: dict[str, list[tuple[int, int] | None]] = {}
        for match in () if packed or binary else names_in(file.text, *entry.span(2)):
            spans.setdefault(match[0], []).append(match.span())
        for tag in dict.fromkeys(split_names(entry[2] if egg else _json_text(entry[2]))):
            found.uses += [
                Use(tag, path, source, line, Certainty.CERTAIN, span)
                for span in spans.get(tag, [None])
            ]
    return found


def _valid_json(file: TextFile, source: str) -> str:
    try:
        json.loads(file.text)
    except (ValueError, RecursionError) as error:
        raise RegistryError.at(source, 0, f"This is not valid glTF: {error}") from None
    return file.text


def _json_text(value: str) -> str:
    return " ".join(map(json.loads, re.findall(JSON_STRING, value)))


def _repeated_keys(file: TextFile, source: str) -> Iterator[Problem]:
    """Panda3D keeps only the last ``<Tag>`` of a key in a group."""
    if len(_EGG_TAG.findall(file.text)) < 2:
        return
    tagged = [False]
    for token in re.finditer(rf"{_EGG_TAG.pattern}|[{{}}]", file.text):
        if token[0] == "{":
            tagged.append(False)
        elif token[0] == "}":
            del tagged[max(1, len(tagged) - 1) :]
        elif tagged[-1]:
            message = f"This group has a second <Tag> {KEY}, which hides the first. Join them."
            yield Problem(source, file.line_at(token.start()), message)
        else:
            tagged[-1] = True


def _inflate(data: bytes, source: str) -> bytes:
    inflater = zlib.decompressobj(wbits=47)  # Either header, zlib's or gzip's.
    try:
        inflated = inflater.decompress(data, MAX_SCENE_BYTES)
    except zlib.error as error:
        raise RegistryError.at(source, 0, f"Cannot decompress the file: {error}.") from None
    if not inflater.eof:
        raise RegistryError.at(source, 0, "The file is truncated, or unpacks to over 1 GiB.")
    return inflated


def _glb_json(data: bytes, source: str) -> bytes:
    if len(data) < 20 or data[:4] != b"glTF" or data[16:20] != b"JSON":
        raise RegistryError.at(source, 0, "This is not a binary glTF file.")
    return data[20 : 20 + int.from_bytes(data[12:16], "little")]


def _bam_values(data: bytes, source: str) -> Iterator[str]:
    """A node's tags are stored as strings with 16-bit lengths, each key before its value."""
    at = 6
    while at + 4 <= len(data):
        at += 4 + int.from_bytes(data[at : at + 4], "little")
    if not data.startswith(b"pbj\0\n\r") or at != len(data) or at == 6:
        raise RegistryError.at(source, 0, "This is not a .bam file, or it is truncated.")
    for key in re.finditer(re.escape(_BAM_KEY), data):
        start = key.end() + 2
        value = data[start : start + int.from_bytes(data[key.end() : start], "little")]
        if b"\0" not in value:  # Otherwise it was the name of a node, not a key.
            yield value.decode(errors="replace")
