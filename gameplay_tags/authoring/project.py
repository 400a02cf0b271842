"""A project: where it is, its settings, and its tag sources."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from gameplay_tags.authoring.disk import (
    has_unsettled_edit,
    holding_edit_lock,
    refuse_unsettled_edit,
)
from gameplay_tags.authoring.errors import AuthoringError
from gameplay_tags.authoring.sources import Catalog, PythonModule, merge_and_repair, read_sources
from gameplay_tags.errors import Problem, quote
from gameplay_tags.formats import (
    check_file_count,
    decode,
    folder_files,
    is_project_file,
    read_bytes,
    read_project_file,
    redirect_file_beside,
)
from gameplay_tags.limits import MAX_BAKED_BYTES, MAX_SOURCE_BYTES
from gameplay_tags.registry import TagRegistry
from gameplay_tags.tag import TagCatalog, TagDefinition, TagRedirect, did_you_mean

SETTINGS_FILE = "pyproject.toml"
TABLE = "[tool.gameplay-tags]"
_RULE_SUFFIXES = (".toml", ".csv")
_DEFAULTS: dict[str, Any] = {
    "folders": ["tags"],
    "sources": [],
    "modules": [],
    "scan": ["."],
    "exclude": [],
    "rules": [],
    "baked": "GameplayTags.bytes",
    "constants": "game_tags.py",
    "schema": "rules.schema.json",
}

Reader: TypeAlias = Callable[[Path, int], bytes]


def has_settings(folder: Path) -> bool:
    """Whether the folder's ``pyproject.toml`` mentions our table, even if it does not parse."""
    path = folder / SETTINGS_FILE
    if not os.path.isfile(path):
        return False
    text = read_bytes(path, str(path)).replace(b"\0", b"")
    return re.search(rb"""(?m)^[^#\n]*\btool\s*\.\s*["']?gameplay[-_]tags\b""", text) is not None


def find_root(start: Path) -> Path | None:
    """The nearest folder from ``start`` up with our settings, or else a ``tags`` folder of JSON."""
    start, fallback = Path(os.path.abspath(start)), None
    for folder in (start, *start.parents):
        if has_settings(folder) or has_unsettled_edit(folder):
            return folder
        if os.path.isdir(folder / "tags"):
            if os.path.isfile(folder / SETTINGS_FILE):
                return folder
            if fallback is None and any((folder / "tags").glob("*.json")):
                fallback = folder
    return fallback


def project_root(start: str | os.PathLike[str]) -> Path:
    """As ``find_root``, for a folder ``start``. Raises ``AuthoringError`` if there is none."""
    if (root := find_root(Path(start))) is None:
        raise AuthoringError(
            f"No gameplay tags project is at or above {os.path.abspath(start)}. "
            'Run "gameplay-tags init" in the folder of the game.'
        )
    return root


def with_redirect_files(sources: Iterable[Path]) -> list[Path]:
    """Some sources, and the redirect file that lies beside each baked one."""
    paths = dict[Path, None]()
    for path in sources:
        paths[path] = None
        if is_baked(path) and (beside := path.with_name(redirect_file_beside(path.name))).exists():
            paths[beside] = None
    return list(paths)


def size_limit(source: Path) -> int:
    """The most bytes that a source of its kind may have."""
    return MAX_BAKED_BYTES if is_baked(source) else MAX_SOURCE_BYTES


def is_baked(path: Path) -> bool:
    """Whether a source is a baked file, by its name."""
    return path.suffix.lower() == ".bytes"


def _pattern(text: str) -> str:
    return text.replace("\\", "/").removeprefix("./").rstrip("/")


class Project:
    """The settings of the project in a folder. Its sources are read when they are asked for.

    Args:
        root: The folder. ``Project.find`` takes any folder inside it.

    Raises:
        AuthoringError: The settings are malformed.
    """

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).resolve()
        given = self._read_settings()
        settings = _DEFAULTS | given
        self.folders = [self._path(folder) for folder in settings["folders"]]
        """The folders of tag files. New tags go in the first."""
        self.sources = with_redirect_files(map(self._path, settings["sources"]))
        """Other tools' tag files, which are read at each load and never written."""
        self.modules = [self._module_path(module) for module in settings["modules"]]
        """The files that call ``declare``."""
        self.scan = [self._path(path) for path in settings["scan"]]
        """The files and folders that are searched for uses of tags."""
        self.exclude = [_pattern(text) for text in settings["exclude"]]
        """The patterns for what that search leaves out."""
        self.rules = list(map(_pattern, given["rules"])) if "rules" in given else None
        """The patterns for rule files. With None, see ``is_rule_file``."""
        self.schema = self._path(settings["schema"])
        """Where the JSON Schema for rule files goes."""
        self.baked = self._path(settings["baked"])
        """Where the baked file goes."""
        self.constants = self._path(settings["constants"])
        """Where the module of constants goes."""

    @classmethod
    def find(cls, start: str | os.PathLike[str] = ".") -> Project:
        """The project at or above the folder ``start``. Raises ``AuthoringError`` if none is."""
        return cls(project_root(start))

    def label(self, path: Path) -> str:
        """A file's name in messages: its ``path`` from the root, or in full if it is outside."""
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def holds(self, path: Path) -> bool:
        """Whether a ``path`` lies inside the project's folder, once every link is followed."""
        return path.resolve().is_relative_to(self.root)

    def is_excluded(self, path: Path) -> bool:
        """Whether a pattern in ``exclude`` matches the ``path``. Case counts, on every system."""
        return any(fnmatchcase(self.label(path), pattern) for pattern in self.exclude)

    def is_rule_file(self, path: Path) -> bool:
        """Whether ``path`` is a rule file.

        That is a TOML or CSV file that a pattern in ``rules`` matches, itself or by a folder above
        it. With no ``rules`` setting, the file or a folder above it must be named "rules".
        """
        if self.rules is None:
            names = self.label(path.with_suffix("")).lower().split("/")
            return path.suffix.lower() in _RULE_SUFFIXES and "rules" in names
        return any(self._is_under(path, pattern) for pattern in self.rules)

    def unmatched_rules(self, files: Collection[Path]) -> list[str]:
        """The patterns that the project wrote in ``rules``, and that match none of ``files``."""
        written = self.rules or []
        return [one for one in written if not any(self._is_under(path, one) for path in files)]

    def _is_under(self, path: Path, pattern: str) -> bool:
        if path.suffix.lower() not in _RULE_SUFFIXES:
            return False
        label = self.label(path)
        is_named = path.is_relative_to(self._path(pattern))
        return is_named or fnmatchcase(label, pattern) or fnmatchcase(label, f"{pattern}/*")

    def own_files(self, adding: Collection[Path] = ()) -> list[Path]:
        """The JSON and redirect files in the tag folders, which edits may change.

        Args:
            adding: Files that are not written yet, to list too if they would be among them.

        Raises:
            RegistryError: A tag folder cannot be read.
        """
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
        """Whether ``source``, a path or a definition's source, would be one of ``own_files``."""
        path = self.root / source
        return path.parent in self.folders and is_project_file(path)

    def has_own_bake(self) -> bool:
        """Whether the baked file exists and is not a source, as a game's bake may be for a mod."""
        return self.baked.exists() and self.baked not in self.sources

    def watched_paths(self) -> list[Path]:
        """Every file and folder whose change can change the tags."""
        settings = self.root / SETTINGS_FILE
        return [settings, *self.folders, *self.own_files(), *self.sources, *self.modules]

    def catalogs(
        self,
        own_files: list[Path] | None = None,
        read: Reader | None = None,
        notes: list[Problem] | None = None,
    ) -> list[TagCatalog]:
        """The project's sources, for ``add_catalog``.

        Args:
            own_files: Tag files to read in place of those in its folders, to try out an edit.
            read: A function that returns a file's bytes, to use instead of the disk.
            notes: A list to which notes are added on what the readers changed or skipped.
        """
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
        """A new registry of the project's tags. ``notes`` is as for ``catalogs``."""
        if has_unsettled_edit(self.root):
            with holding_edit_lock(self.root):  # The edit may only be under way.
                refuse_unsettled_edit(self.root)
        registry = TagRegistry()
        registry.add_catalog(*self.catalogs(notes=notes))
        return registry

    def read(self, path: Path, limit: int = MAX_SOURCE_BYTES) -> bytes:
        """The bytes at ``path``. Raises ``RegistryError`` if unreadable, or more than ``limit``."""
        return read_bytes(path, self.label(path), limit)

    def _read_own(self, path: Path, read: Reader) -> Iterator[TagDefinition | TagRedirect]:
        yield from read_project_file(read(path, MAX_SOURCE_BYTES), self.label(path))

    def _read_module(self, path: Path, read: Reader) -> list[TagDefinition]:
        return PythonModule(read(path, MAX_SOURCE_BYTES), self.label(path)).declarations()

    def _read_foreign(
        self, read: Reader, notes: list[Problem] | None
    ) -> list[TagDefinition | TagRedirect]:
        files = read_sources(
            (self.label(path), partial(read, path, size_limit(path))) for path in self.sources
        )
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
