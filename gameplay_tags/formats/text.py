"""Reading a source file within its size limit, and turning it into text."""

from __future__ import annotations

import json
import os
from os import PathLike

from gameplay_tags.errors import RegistryError
from gameplay_tags.limits import MAX_SEGMENTS, MAX_SOURCE_BYTES

RESOLVE = 'Run "gameplay-tags resolve"'


def check_size(size: int, source: str, limit: int = MAX_SOURCE_BYTES) -> None:
    """Raise ``RegistryError``, naming the source, if its size in bytes is over the limit."""
    if size > limit:
        size_text = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        message = f"The file is over the limit of {size_text}."
        raise RegistryError.at(source, 0, message)


def read_bytes(path: str | PathLike[str], source: str, limit: int = MAX_SOURCE_BYTES) -> bytes:
    """A file's bytes. ``source`` is what messages call it."""
    try:
        with open(path, "rb") as file:
            # Check the size first, because read(n) allocates all n bytes.
            size = os.fstat(file.fileno()).st_size
            check_size(size, source, limit)
            data = file.read() if size else file.read(min(limit, MAX_SOURCE_BYTES) + 1)
    except OSError as error:
        raise RegistryError.at(source, 0, f"Cannot read the file: {error.strerror}.") from error
    check_size(len(data), source, limit)
    return data


def decode(data: bytes, source: str) -> str:
    """Text from data in UTF-8, UTF-16 or UTF-32, without its byte-order mark.

    Raises:
        RegistryError: It is none of those. The message names the ``source`` and the line.
    """
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = (
            f"The byte 0x{error.object[error.start]:02X} is not valid {error.encoding.upper()}."
        )
        raise RegistryError.at(source, line, f"{message} Save the file as UTF-8.") from None


def lines_of(text: str) -> list[str]:
    """Lines as an editor numbers them. ``str.splitlines`` also breaks at U+2028 and others."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def has_endless_key(toml_line: str) -> bool:
    """Whether a key has so many parts that ``tomllib``, which is quadratic in them, would stall."""
    return toml_line.partition("=")[0].partition("#")[0].count(".") > 2 * MAX_SEGMENTS
