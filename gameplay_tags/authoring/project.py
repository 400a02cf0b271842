"""A project: where it is, its settings, and its tag sources."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from ..errors import Problem, quote
from ..formats import (
    check_file_count,
    decode,
    folder_files,
    is_project_file,
    read_bytes,
    read_project_file,
)
from ..registry import TagRegistry
from ..tag import TagCatalog, TagDefinition, TagRedirect, did_you_mean
from .errors import AuthoringError
from .sources import Catalog, PythonModule, merge_and_repair, read_sources

SETTINGS_FILE = "pyproject.toml"
TABLE = "[tool.gameplay-tags]"
_DEFAULTS: dict[str, Any] = {
    "folders": ["tags"],
    "sources": [],
    "modules": [],
    "scan": ["."],
    "exclude": [],
    "baked": "GameplayTags.bytes",
    "constants": "game_tags.py",
}

Reader: TypeAlias = Callable[[Path], bytes]


def has_settings(folder: Path) -> bool:
    """Whether the folder's ``pyproject.toml`` mentions our table, even if it does not parse."""
    path = folder / SETTINGS_FILE
    if not os.path.isfile(path):
        return False
    text = read_bytes(path, str(path)).replace(b"\0", b"")
    return re.search(rb"""(?m)^[^#\n]*\btool\s*\.\s*["']?gameplay[-_]tags\b""", text) is not None


def find_root(start: Path) -> Path | None:
    """The nearest folder with our settings, or failing that, with a ``tags`` folder of JSON."""
    start, fallback = Path(os.path.abspath(start)), None
    for folder in (start, *start.parents):
        if has_settings(folder):
            return folder
        if os.path.isdir(folder / "tags"):
            if os.path.isfile(folder / SETTINGS_FILE):
                return folder
            if fallback is None and any((folder / "tags").glob("*.json")):
                fallback = folder
    return fallback


def project_root(start: str | os.PathLike[str]) -> Path:
    if (root := find_root(Path(start))) is None:
        raise AuthoringError(
            f"No gameplay tags project is at or above {os.path.abspath(start)}. "
            'Run "gameplay-tags init" in the folder of the game.'
        )
    return root


class Project:
    """The settings of the project in a folder. Its sources are read when they are asked for."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).resolve()
        settings = _DEFAULTS | self._read_settings()
        self.folders = [self._path(folder) for folder in settings["folders"]]
        self.sources = [self._path(source) for source in settings["sources"]]
        self.modules = [self._module_path(module) for module in settings["modules"]]
        self.scan = [self._path(path) for path in settings["scan"]]
        self.exclude: list[str] = settings["exclude"]
        self.baked = self._path(settings["baked"])
        self.constants = self._path(settings["constants"])

    @classmethod
    def find(cls, start: str | os.PathLike[str] = ".") -> Project:
        """The project that holds a folder."""
        return cls(project_root(start))

    def label(self, path: Path) -> str:
        """What messages call a file: its path from the project's root."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def own_files(self, adding: Collection[Path] = ()) -> list[Path]:
        """The JSON and redirect files in the tag folders, which edits may change."""
        files = []
        for folder in self.folders:
            # Git keeps no empty folder, so the default one may be missing.
            present = (
                folder_files(folder) if folder.exists() or folder != self.root / "tags" else []
            )
            new = [path for path in adding if path.parent == folder and is_project_file(path)]
            files += sorted({*present, *new}, key=lambda path: path.name)
        return files

    def is_editable(self, source: str | Path) -> bool:
        """Whether a path, or a definition's source, would be one of the project's own files."""
        path = self.root / source
        return path.parent in self.folders and is_project_file(path)

    def watched_paths(self) -> list[Path]:
        """Everything whose change can change the tags."""
        settings = self.root / SETTINGS_FILE
        return [settings, *self.folders, *self.own_files(), *self.sources, *self.modules]

    def catalogs(
        self,
        own_files: list[Path] | None = None,
        read: Reader | None = None,
        notes: list[Problem] | None = None,
    ) -> list[TagCatalog]:
        """The project's sources. An edit passes its own files and reader, to try itself out."""
        own = self.own_files() if own_files is None else own_files
        check_file_count([*own, *self.sources, *self.modules], SETTINGS_FILE)
        reader = read or self.read
        catalogs: list[TagCatalog] = [
            Catalog(self.label(path), partial(self._read_module, path, reader))
            for path in self.modules
        ]
        catalogs += [
            Catalog(self.label(path), partial(self._read_own, path, reader)) for path in own
        ]
        if self.sources:
            catalogs.append(Catalog("sources", partial(self._read_foreign, reader, notes)))
        return catalogs

    def load(self, notes: list[Problem] | None = None) -> TagRegistry:
        """A new registry of the project's tags. ``notes`` gains what the readers changed."""
        registry = TagRegistry()
        registry.add_catalog(*self.catalogs(notes=notes))
        return registry

    def read(self, path: Path) -> bytes:
        return read_bytes(path, self.label(path))

    def _read_own(self, path: Path, read: Reader) -> Iterator[TagDefinition | TagRedirect]:
        yield from read_project_file(read(path), self.label(path))

    def _read_module(self, path: Path, read: Reader) -> list[TagDefinition]:
        return PythonModule(read(path), self.label(path)).declarations()

    def _read_foreign(
        self, read: Reader, notes: list[Problem] | None
    ) -> list[TagDefinition | TagRedirect]:
        files = read_sources((self.label(path), partial(read, path)) for path in self.sources)
        whole = merge_and_repair(files)
        if notes is not None:
            notes += whole.notes
        return [*whole.definitions, *whole.redirects]

    def _path(self, text: str) -> Path:
        return Path(os.path.normpath(self.root / text.replace("\\", "/")))

    def _module_path(self, module: str) -> Path:
        if module.endswith(".py"):
            return self._path(module)
        stem = module.replace(".", "/")
        for candidate in (f"{stem}.py", f"{stem}/__init__.py"):
            for path in (self._path(candidate), self._path(f"src/{candidate}")):
                if path.is_file():
                    return path
        raise AuthoringError.at(SETTINGS_FILE, 0, f"The module {quote(module)} was not found.")

    def _read_settings(self) -> dict[str, Any]:
        if not has_settings(self.root):
            return {}
        try:
            document = tomllib.loads(decode(self.read(self.root / SETTINGS_FILE), SETTINGS_FILE))
        except (ValueError, RecursionError) as error:
            raise AuthoringError.at(SETTINGS_FILE, 0, f"This is not valid TOML: {error}") from None
        tools = document.get("tool")
        table = tools.get("gameplay-tags") if isinstance(tools, dict) else None
        if not isinstance(table, dict):
            raise AuthoringError.at(SETTINGS_FILE, 0, f"Write the table's name as {TABLE}.")
        for key, value in table.items():
            if key not in _DEFAULTS:
                hint = did_you_mean(key, _DEFAULTS) or f" Use {', '.join(_DEFAULTS)}."
                raise AuthoringError.at(SETTINGS_FILE, 0, f"Unknown setting {quote(key)}.{hint}")
            several = isinstance(_DEFAULTS[key], list)
            items = value if several and isinstance(value, list) else [value]
            if not all(isinstance(item, str) and item and "\0" not in item for item in items):
                wanted = "a list of paths or names" if several else "a path"
                raise AuthoringError.at(SETTINGS_FILE, 0, f"{quote(key)} must be {wanted}.")
            table[key] = items if several else value
        return table
