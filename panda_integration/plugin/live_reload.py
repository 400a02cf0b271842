"""Development mode: reloading the project's sources on save."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterator
from itertools import cycle, islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from panda3d.core import ExecutionEnvironment

import gameplay_tags as gt
from gameplay_tags.adapter import log

if TYPE_CHECKING:
    from gameplay_tags.authoring import Project

_FILES_A_FRAME = 4
_RETRY_AFTER = 30


def open_project(folder: str | PathLike[str] | None) -> Project:
    """The project around a folder, or else around the main script or the working folder."""
    from gameplay_tags.authoring import Project, find_root  # A game on baked tags never needs it.

    if folder is None:
        script = Path(ExecutionEnvironment.get_environment_variable("MAIN_DIR"))
        folder = find_root(script) or Path.cwd()
    return Project.find(folder)


class SourceWatcher:
    """Looks at a few of the project's files each frame, and reloads when one has changed."""

    def __init__(self, project: Project, registry: gt.TagRegistry) -> None:
        self.project = project
        self._registry = registry
        self._stamps: dict[Path, object] = {}
        self._rotation: Iterator[Path] = iter(())
        self._frames_to_retry = 0
        self._failure = ""

    def read_sources(self) -> list[gt.TagCatalog]:
        """The project's catalogs. Files are stamped before they are read, so no save is missed."""
        self._stamp(list(self._stamps))  # Even if the settings turn out to be broken.
        self.project = type(self.project)(self.project.root)
        self._stamp(self.project.watched_paths())
        return self.project.catalogs()

    def poll(self) -> None:
        self._frames_to_retry -= 1
        if self._frames_to_retry == 0:
            self._reload()
        for path in islice(self._rotation, min(_FILES_A_FRAME, len(self._stamps))):
            if stamp_of(path) != self._stamps[path]:
                self._failure = ""
                # On Windows, the program that saves may still hold the file.
                if not self._reload():
                    self._frames_to_retry = _RETRY_AFTER
                return

    def _reload(self) -> bool:
        try:
            self._registry.reload()
        except gt.GameplayTagError as error:
            if str(error) != self._failure:
                log(
                    logging.ERROR, "The tags were not reloaded; the last good ones stay.\n%s", error
                )
            self._failure = str(error)
            return False
        log(logging.INFO, "Reloaded %d tags.", len(self._registry.snapshot))
        return True

    def _stamp(self, paths: list[Path]) -> None:
        self._stamps = {path: stamp_of(path) for path in paths}
        self._rotation = cycle(paths)


def stamp_of(path: Path) -> object:
    """A value that differs after the file has been saved."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
