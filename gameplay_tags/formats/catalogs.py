"""Catalogs that read a project's own files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sized
from os import PathLike
from typing import TYPE_CHECKING

from gameplay_tags.errors import RegistryError
from gameplay_tags.formats.redirect_file import PROJECT_FILE, read_redirects
from gameplay_tags.formats.text import decode, read_bytes
from gameplay_tags.limits import MAX_SOURCE_FILES
from gameplay_tags.tag import TagDefinition, TagRedirect

if TYPE_CHECKING:
    from pathlib import Path, PurePath


class FileCatalog:
    """The project JSON file, or ``.toml`` file of redirects, at a path."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = os.path.abspath(path)
        self.name = str(path)
        """The path as it was given, which is what messages call the file."""

    def definitions(self) -> Iterable[TagDefinition | TagRedirect]:
        """Read the file now. Raises ``RegistryError`` if it is unreadable or malformed."""
        return read_project_file(read_bytes(self.path, self.name), self.name)


def read_project_file(data: bytes, source: str) -> Iterable[TagDefinition | TagRedirect]:
    """Read a file's data as tag JSON, or as redirects if ``source`` names a ``.toml`` file.

    Raises:
        RegistryError: It is malformed.
    """
    # Imported here, so that a game which runs from baked bytes does not wait for them.
    from gameplay_tags.formats.located_json import parse_json
    from gameplay_tags.formats.tag_json import read_tag_json

    text = decode(data, source)
    if source.lower().endswith(".toml"):
        return read_redirects(text, source)
    return read_tag_json(parse_json(text, source), source)


def is_project_file(path: PurePath) -> bool:
    """Whether to read this ``path`` in a tag folder. Editor locks and ``._`` files are skipped."""
    name = path.name.lower()
    return (name.endswith(".json") or name == PROJECT_FILE) and not name.startswith(".")


def folder_files(folder: Path) -> list[Path]:
    """The tag files and the redirect file of a folder, in the same order on every system."""
    try:
        files = list(filter(is_project_file, folder.iterdir()))
    except OSError as error:
        message = f"Cannot read the tag folder: {error.strerror}."
        raise RegistryError.at(str(folder), 0, message) from error
    check_file_count(files, str(folder))
    return sorted(files, key=lambda path: path.name)


def check_file_count(files: Sized, source: str) -> None:
    """Raise ``RegistryError``, naming the source, if it has too many files."""
    if len(files) > MAX_SOURCE_FILES:
        message = f"There are {len(files)} source files. The limit is {MAX_SOURCE_FILES}."
        raise RegistryError.at(source, 0, message)


def folder_catalogs(folder: str | PathLike[str]) -> list[FileCatalog]:
    """A catalog for each ``*.json`` file in a folder, and for its ``redirects.toml``.

    Raises:
        RegistryError: The folder cannot be read, or has too many files.
    """
    from pathlib import Path

    return [FileCatalog(path) for path in folder_files(Path(folder))]
