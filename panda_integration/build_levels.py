"""Making sure that each level in a frozen game has the tags that its source has."""

from __future__ import annotations

import os
import shutil
from collections import Counter
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

from direct.dist.commands import egg2bam
from panda3d.core import Filename

from gameplay_tags.adapter import KEY
from panda_integration.filenames import to_filename
from panda_integration.gltf_files import SUFFIXES, names_in_gltf
from panda_integration.scene import (
    encode_bam,
    is_egg,
    is_gltf,
    load_afresh,
    read_file,
    stored_names,
    why_gltf_tags_are_lost,
)

Handler: TypeAlias = Callable[[Any, str, str], Any]
"""One of ``build_apps``'s file handlers: the command, the source and the destination."""


class LevelChecker:
    """Wraps the handlers of levels, and gathers their failures, which ``build_apps`` only logs.

    Args:
        to_bam: The handler that converts a model with Panda3D's loader.
    """

    def __init__(self, to_bam: Handler) -> None:
        self._to_bam = to_bam
        self.problems: list[str] = []

    def wrap(self, handlers: dict[str, Handler]) -> dict[str, Handler]:
        """The handlers, with each level handler wrapped to check the file that it ships."""
        suffixes = {".bam", ".egg", *SUFFIXES}
        suffixes |= {suffix.upper() for suffix in suffixes}
        return handlers | {suffix: self._checking(handlers.get(suffix)) for suffix in suffixes}

    def _checking(self, handler: Handler | None) -> Handler:
        def ship_level(command: Any, source: str, destination: str) -> Any:
            if not _may_have_tags(source):
                return (handler or _copy)(command, source, destination)
            if is_gltf(source) and find_spec("gltf") is None:
                self.problems.append(f"{source}: {why_gltf_tags_are_lost()}")
                return None
            try:
                shipped = self._ship(handler, command, source, destination)
                problem = _compare(source, shipped)
                if problem and is_egg(source) and handler in (egg2bam, self._to_bam):
                    problem = _convert_egg_again(command, source, shipped)
                if problem:
                    self.problems.append(f"{source}: {problem}")
            except Exception as error:  # A handler may raise anything.
                self.problems.append(f"{source}: This level has tags, but was not shipped: {error}")
                raise
            return shipped

        return ship_level

    def _ship(self, handler: Handler | None, command: Any, source: str, destination: str) -> str:
        """Returns the file that the game will load."""
        if handler is None:
            _copy(command, source, destination)
            if not is_gltf(source):
                return destination
            # The original stays too, for a game that reads it with gltf.load_model.
            handler = self._to_bam
        written = handler(command, source, destination)
        converted = destination.removesuffix(".pz").removesuffix(".gz") + ".bam"
        return os.fspath(written or (converted if os.path.exists(converted) else destination))


def _convert_egg_again(command: Any, source: str, shipped: str) -> str | None:
    """Convert an egg with our loader, which keeps empty groups at the origin.

    Panda3D's converters drop them.
    """
    if not command.bam_embed_textures and (model := load_afresh(_filename(source))) is not None:
        Path(shipped).write_bytes(encode_bam(model, _filename(source)))
    return _compare(source, shipped)


def _copy(_: object, source: str, destination: str) -> str:
    return shutil.copyfile(source, destination)


def _filename(path: str) -> Filename:
    return to_filename(os.path.abspath(path))


def _read(path: str) -> bytes:
    return read_file(_filename(path))


def _may_have_tags(source: str) -> bool:
    if KEY.encode() in (data := _read(source)):
        return True
    includes_files = is_egg(source) and b"<file>" in data.lower()
    return includes_files and bool(_tags_of_nodes(source))


def _tags_of_nodes(path: str) -> Counter[tuple[str, ...]] | None:
    """How many nodes have each list of names, or None if the file does not load."""
    model = load_afresh(_filename(path)) if os.path.exists(path) else None
    return None if model is None else Counter(names for _, names in stored_names(model))


def _compare(source: str, shipped: str) -> str | None:
    if (expected := _tags_of_nodes(source)) is None:
        return "This level has tags, but Panda3D cannot load it."
    if is_gltf(source) and names_in_gltf(_read(source)).difference(*expected):
        return why_gltf_tags_are_lost()
    if (found := _tags_of_nodes(shipped)) is None:
        return f"This level has tags, but {shipped} is missing or does not load."
    if lost := expected - found:
        names = ", ".join(sorted({name for names in lost for name in names}))
        return f"In {shipped}, {lost.total()} of its nodes have lost their tags: {names}."
    return None
