"""Persistent tags in scene files, read without the engine."""

from __future__ import annotations

import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from gameplay_tags.authoring.scanning.data_uses import located
from gameplay_tags.authoring.scanning.gltf_uses import Gltf
from gameplay_tags.authoring.scanning.text_file import TextFile
from gameplay_tags.authoring.scanning.uses import Certainty, Findings, Hit, Use
from gameplay_tags.authoring.scanning.values import Value, json_values
from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats import KEY, split_names

MAX_SCENE_BYTES = 2**30

# Near misses of the key are matched too, because the game would silently see no tags.
_ANY_KEY = re.compile(r"((?i:game[-_ ]?play[-_ ]?tags?))")
_EGG_TAG = re.compile(rf'(?i:<Tag>)\s*"?{_ANY_KEY.pattern}"?\s*\{{([^{{}}]*+)\}}')
_EGG_COMMENT = re.compile(r'("[^"]*+")|/(?<![^\s{}"]/)(?:/[^\r\n]*+|\*(?s:.*?)(?:\*/|\Z))')
_BAM_KEY = struct.pack("<H", len(KEY)) + KEY.encode()


def scan_scene(data: bytes, path: Path, source: str) -> Findings:
    """A ``.bam``, ``.egg``, ``.gltf`` or ``.glb`` file, packed or not."""
    name, packed = path.name.lower(), path.suffix.lower() in (".pz", ".gz")
    if packed:
        name, data = name[:-3], _inflate(data, source)
    if name.endswith(".bam"):
        names = [name for value in _bam_values(data, source) for name in split_names(value)]
        return Findings([Use(name, path, source, 0, Certainty.CERTAIN) for name in names])
    binary = name.endswith(".glb")
    file, found = TextFile(_glb_json(data, source) if binary else data, source), Findings()
    read = _egg_values if name.endswith(".egg") else _gltf_values
    for value in read(file, source, found.problems):
        hits = [(hit, Certainty.CERTAIN) for hit in _hits(value.text)]
        found.uses += located(file, value, hits, path, source)
    if packed or binary:
        found.uses = [use._replace(span=None, line=0 if binary else use.line) for use in found.uses]
    if binary:
        found.problems = [problem._replace(line=0) for problem in found.problems]
    return found


def _hits(text: str) -> Iterator[Hit]:
    at = 0
    for name in split_names(text):
        at = text.index(name, at)
        yield name, at
        at += len(name)


def _egg_values(file: TextFile, source: str, problems: list[Problem]) -> Iterator[Value]:
    text = _EGG_COMMENT.sub(lambda found: found[1] or " " * len(found[0]), file.text)
    problems += _repeated_keys(file, text, source)
    for entry in _EGG_TAG.finditer(text):
        if entry[1] != KEY:
            problems.append(Problem(source, file.line_at(entry.start()), _misspelt(entry[1])))
        for name, at in _hits(entry[2]):
            yield Value(name, (entry.start(2) + at, entry.start(2) + at + len(name)), KEY)


def _gltf_values(file: TextFile, source: str, problems: list[Problem]) -> Iterator[Value]:
    gltf = Gltf(file.text, source)
    for value in json_values(file.text) if _ANY_KEY.search(file.text) else ():
        fault = None
        if value.is_key and _ANY_KEY.fullmatch(value.text):
            fault = gltf.fault(value.path) if value.text == KEY else _misspelt(value.text)
        elif not value.is_key and _ANY_KEY.fullmatch(value.field):
            yield value
        elif not value.is_key and value.field == "extras" and KEY in value.text:
            fault = f'The game cannot read {KEY} here: "extras" must be an object, not text.'
        if fault:
            problems.append(Problem(source, file.line_at(value.span[0]), fault))


def _misspelt(key: str) -> str:
    return f"{quote(key)} is not read. Spell it {KEY}."


def _repeated_keys(file: TextFile, text: str, source: str) -> Iterator[Problem]:
    """Panda3D keeps only the last ``<Tag>`` of a key in a group."""
    if len(_EGG_TAG.findall(text)) < 2:
        return
    tagged = [False]
    for token in re.finditer(rf"{_EGG_TAG.pattern}|[{{}}]", text):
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
