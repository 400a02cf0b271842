"""Possible uses of some tags in text files of any other kind, such as dialogue scripts."""

from __future__ import annotations

import codecs
from collections.abc import Collection, Iterator
from pathlib import Path

from gameplay_tags.authoring.scanning.data_uses import mentions
from gameplay_tags.authoring.scanning.text_file import TextFile
from gameplay_tags.authoring.scanning.uses import Use, names_in
from gameplay_tags.authoring.scanning.values import Value
from gameplay_tags.errors import RegistryError

_SAMPLE_BYTES = 8000  # As git takes, to tell text from a binary file.


def is_text(path: Path) -> bool:
    """Whether a file is text. An unreadable one counts, so that reading it reports why."""
    try:
        with path.open("rb") as file:
            start = file.read(_SAMPLE_BYTES)
    except OSError:
        return path.exists()
    return b"\0" not in start or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def scan_text(
    data: bytes, path: Path, source: str, names: Collection[str], roots: Collection[str]
) -> Iterator[Use]:
    """Find uses of ``names``. Testing for their ``roots`` first skips a large model quickly."""
    try:
        file, is_exact = TextFile(data, source), True
    except RegistryError:  # An old code page, in which most names can still be read.
        file, is_exact = TextFile(data.decode(errors="replace").encode(), source), False
    if not any(root in file.text for root in roots):
        return
    hits = [hit for hit in names_in(file.text) if hit[0] in names]
    for use in mentions(file, Value(file.text, (0, len(file.text)), ""), hits, path, source):
        yield use if is_exact and "." in use.name else use._replace(span=None)
