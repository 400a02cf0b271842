"""Panda3D as the registry's host: baked bytes through the virtual file system, or a project."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from os import PathLike

from panda3d.core import Filename, VirtualFileSystem

import gameplay_tags as gt
from gameplay_tags.adapter import (
    MAX_BAKED_BYTES,
    MAX_SOURCE_BYTES,
    REBAKE,
    check_size,
    decode,
    read_redirects,
    redirect_file_beside,
)
from panda_integration.config import is_frozen
from panda_integration.filenames import find_file, not_found, read_file

_REBUILD = "Build the game with panda_integration.build.BuildApps, which ships them."


class PandaHost(gt.HostPlatform):
    """The registry's host. It is playing from the end of the first load until ``uninstall``."""

    def __init__(self) -> None:
        self.playing = False
        self.loading = False
        self.baked: Callable[[], gt.BakedTags | None] = lambda: None
        self.sources: Callable[[], Iterable[gt.TagCatalog]] = tuple

    def is_playing(self) -> bool:
        return self.playing

    def is_loading(self) -> bool:
        return self.loading

    def read_baked(self) -> gt.BakedTags | None:
        return self.baked()

    def project_sources(self) -> Iterable[gt.TagCatalog]:
        return self.sources()


def baked_tags(data: bytes, redirects: bytes = b"", source: str = "baked data") -> gt.BakedTags:
    """Combine the bytes of a baked file and of its redirect file, to pass to ``install``.

    Args:
        data: The contents of a baked file.
        redirects: The contents of the redirect file beside it.
        source: What errors call the data.

    Raises:
        RegistryError: The redirects cannot be read.
    """
    name = f"{source} (redirects)"
    check_size(len(redirects), name)
    return gt.BakedTags(data, source, tuple(read_redirects(decode(redirects, name), name)))


def find_baked_file(path: str | PathLike[str]) -> Filename:
    """Resolve a baked file: as given, then along the model path."""
    if (filename := find_file(path)) is None:
        advice = _REBUILD if is_frozen() else 'Run "gameplay-tags bake" to make the file.'
        raise gt.BakedDataError.at(str(path), 0, f"{not_found('The baked file')} {advice}")
    return filename


def read_baked_file(filename: Filename) -> gt.BakedTags:
    """Read a baked file and the redirect file beside it, if there is one."""
    data = _read(filename, MAX_BAKED_BYTES)
    beside = Filename(filename)
    beside.set_basename(redirect_file_beside(filename.get_basename()))
    if not VirtualFileSystem.get_global_ptr().exists(beside):
        return gt.BakedTags(data, str(filename))
    return baked_tags(data, _read(beside, MAX_SOURCE_BYTES), str(filename))


def _read(filename: Filename, limit: int) -> bytes:
    if (data := read_file(filename, limit)) is None:
        raise gt.BakedDataError.at(str(filename), 0, f"The file cannot be read. {REBAKE}")
    return data
