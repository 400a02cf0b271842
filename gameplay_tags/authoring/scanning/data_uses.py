"""Uses of tags in data files and scenes."""

from __future__ import annotations

import json
import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

from ...errors import RegistryError
from ...formats.node_tag import KEY, split_names
from .text_file import TextFile
from .uses import IGNORE_MARK, Certainty, Findings, Use, names_in

MAX_SCENE_BYTES = 2**30

_COMMENT = re.compile(r"\s*(?:#|//|;)")
_TAG_FIELD = re.compile(
    r"(?i)\w*tags?|require[ds]|blocked|query|grants|owned|cancels|blocks|triggers|ongoing|"
    r"ends_when|removes|immunity"
)
_AFTER_A_KEY = re.compile(r"""["']?\s*(?::|=(?!=))""")
_AFTER_A_VALUE = re.compile(r""" *(?:["',;\t\r\n\])&|<>]|[=!]=|$)""")
# Files that define tags for another tool. What they hold are not uses.
_DEFINITIONS = re.compile(
    r"(?i)GameplayTag(?:List|Redirects)\s*=|\bDevComment\b|\bcomment\W+flags\W+enabled\b"
)
_EGG_TAG = re.compile(rf'(?i:<Tag>)\s*"?{KEY}"?\s*\{{([^}}]*)\}}')
_JSON_STRING = r'"(?:[^"\\]++|\\.)*+"'
_GLTF_EXTRA = re.compile(rf'"{KEY}"\s*:\s*({_JSON_STRING}|\[(?:\s*{_JSON_STRING}\s*,?)*+\s*\])')
_BAM_KEY = struct.pack("<H", len(KEY)) + KEY.encode()


def scan_data(data: bytes, path: Path, source: str) -> Findings:
    """Any text format. Dotted names count anywhere; lone words only where they stand alone."""
    file, found = TextFile(data, source), Findings()
    text, starts = file.text, file.line_starts
    if _DEFINITIONS.search(text):
        return found
    for line in range(1, len(starts)):
        start, end = starts[line - 1], starts[line]
        if _COMMENT.match(text, start, end):
            continue
        ignored = text.find(IGNORE_MARK, start, end) >= 0
        in_tag_field = False
        for match in names_in(text, start, end):
            name, (first, last) = match[0], match.span()
            is_key = _AFTER_A_KEY.match(text, last, end) is not None
            if is_key:
                in_tag_field = _TAG_FIELD.fullmatch(name) is not None
            before = text[max(start, first - 2) : first].rstrip(" ")[-1:]
            alone = before in "\"',;\t[=:!(&|" and _AFTER_A_VALUE.match(text, last, end)
            if ("." in name or (alone and not is_key)) and not name.replace(".", "").isdigit():
                certainty = Certainty.LIKELY if in_tag_field else Certainty.POSSIBLE
                found.uses.append(Use(name, path, source, line, certainty, (first, last), ignored))
    return found


def scan_workbook(data: bytes, path: Path, source: str) -> Findings:
    from ..sources.workbook import read_sheets

    rows = [row for sheet in read_sheets(data, source).values() for row in sheet]
    texts = [(line, "\t".join(cell for cell in row if isinstance(cell, str))) for line, row in rows]
    if any(_DEFINITIONS.search(text) for _, text in texts):
        return Findings()
    return Findings(
        [
            Use(match[0], path, source, line, Certainty.POSSIBLE)
            for line, text in texts
            for match in names_in(text)
            if "." in match[0] or match[0] in text.split("\t")
        ]
    )


def scan_scene(data: bytes, path: Path, source: str) -> Findings:
    """The persistent tags in a ``.bam``, ``.egg``, ``.gltf`` or ``.glb`` file, packed or not."""
    name, compressed = path.name.lower(), path.suffix.lower() in (".pz", ".gz")
    if compressed:
        name, data = name[:-3], _inflate(data, source)
    if name.endswith(".bam"):
        names = [name for value in _bam_values(data, source) for name in split_names(value)]
        return Findings([Use(name, path, source, 0, Certainty.CERTAIN) for name in names])
    binary = name.endswith(".glb")
    file, found = TextFile(_glb_json(data, source) if binary else data, source), Findings()
    if not name.endswith(".egg"):
        try:
            json.loads(file.text)
        except (ValueError, RecursionError) as error:
            raise RegistryError.at(source, 0, f"This is not valid glTF: {error}") from None
    for value in (_EGG_TAG if name.endswith(".egg") else _GLTF_EXTRA).finditer(file.text):
        written = {match[0]: None for match in names_in(value[1])}
        meant = value[1] if name.endswith(".egg") else str(json.loads(value[1]))
        line = 0 if binary else file.line_at(value.start())
        for tag in dict.fromkeys(split_names(meant)):
            spans: list[tuple[int, int] | None] = [None]
            if tag in written and not compressed and not binary:
                spans = [m.span() for m in names_in(file.text, *value.span(1)) if m[0] == tag]
            found.uses += [Use(tag, path, source, line, Certainty.CERTAIN, span) for span in spans]
    return found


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
