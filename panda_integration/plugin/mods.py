"""Adding a mod's tags to a running game, and taking them out again."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import PurePath
from typing import Self

from panda3d.core import Filename, VirtualFileSystem

import gameplay_tags as gt
from gameplay_tags.adapter import (
    MAX_SOURCE_BYTES,
    check_file_count,
    check_size,
    is_project_file,
    read_project_file,
)
from panda_integration.filenames import find_file, not_found, read_file
from panda_integration.plugin.host import read_baked_file
from panda_integration.plugin.plugin import FROZEN_FILE

_TAG_FOLDER = "tags"


class TagPack:
    """The tags that ``mount_tags`` added. As a context manager, it unloads on exit."""

    def __init__(self, registry: gt.TagRegistry, catalogs: list[gt.TagCatalog]) -> None:
        self._registry, self._catalogs = registry, catalogs

    def unload(self) -> None:
        """Take the pack's sources and redirects out. Safe to repeat.

        As in any reload, its tags stay known while the game is playing, so no container breaks.
        """
        self._registry.remove_catalog(*self._catalogs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.unload()


def mount_tags(path: str | PathLike[str]) -> TagPack:
    """Add a mod's tags and redirects, all or none. It works in a frozen game too.

    Args:
        path: In the virtual file system, as given or on the model path: a baked file, a tag file,
            or a folder. Of a folder, it reads the tag files in its ``tags`` folder, or else its
            ``GameplayTags.bytes``, or else its own tag files.

    Raises:
        RegistryError: The files are missing or malformed, or clash with the tags that are loaded.
            It names both sides of a clash, and nothing has changed.
    """
    if (found := find_file(path, may_be_folder=True)) is None:
        raise gt.RegistryError.at(str(path), 0, not_found("The mod"))
    files = _files_of(found)
    if not files:
        message = f"The folder has no {FROZEN_FILE}, and no tag files here or in {_TAG_FOLDER}/."
        raise gt.RegistryError.at(str(path), 0, message)
    check_file_count(files, str(path))
    registry = gt.current_registry()
    catalogs: list[gt.TagCatalog] = list(map(_ModFile, files))
    registry.add_catalog(*catalogs)
    return TagPack(registry, catalogs)


def _files_of(place: Filename) -> list[Filename]:
    vfs = VirtualFileSystem.get_global_ptr()
    if not vfs.is_directory(place):
        return [place]
    if sources := _sources_in(Filename(place, _TAG_FOLDER)):
        return sources
    baked = Filename(place, FROZEN_FILE)
    return [baked] if vfs.is_regular_file(baked) else _sources_in(place)


def _sources_in(folder: Filename) -> list[Filename]:
    entries = VirtualFileSystem.get_global_ptr().scan_directory(folder) or ()
    files = [entry.get_filename() for entry in entries if entry.is_regular_file()]
    return sorted([one for one in files if is_project_file(PurePath(one.get_basename()))], key=str)


class _ModFile:
    """A catalog for a mod's file. It is read once, so a reload works after the mod is unmounted."""

    def __init__(self, file: Filename) -> None:
        self.name = str(file)
        is_source = file.get_extension().lower() in ("json", "toml")
        self._entries = list(_read_source(file) if is_source else _read_bake(file))

    def definitions(self) -> Iterable[gt.TagDefinition | gt.TagRedirect]:
        return self._entries


def _read_source(file: Filename) -> Iterable[gt.TagDefinition | gt.TagRedirect]:
    if (data := read_file(file, MAX_SOURCE_BYTES)) is None:
        raise gt.RegistryError.at(str(file), 0, "The file cannot be read.")
    check_size(len(data), str(file))
    return read_project_file(data, str(file))


def _read_bake(file: Filename) -> Iterable[gt.TagDefinition | gt.TagRedirect]:
    baked, scratch = read_baked_file(file), gt.TagRegistry()
    scratch.load_baked(baked)
    snapshot = scratch.snapshot
    return [*(one for tag in snapshot for one in snapshot.definitions(tag)), *baked.redirects]
