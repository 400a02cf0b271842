"""Walking a project's files, and scanning each with the reader for its kind."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import TypeAlias

from ...errors import Problem, RegistryError
from ...formats import read_bytes
from ...limits import MAX_SOURCE_BYTES
from ...tag import lineage
from ..codegen import is_generated, read_constants
from ..project import SETTINGS_FILE, Project, has_settings
from .data_uses import scan_data, scan_workbook
from .python_uses import scan_python
from .scene_uses import MAX_SCENE_BYTES, scan_scene
from .uses import Findings

Progress: TypeAlias = Callable[[Sequence[Path]], Iterable[Path]]
"""Wraps the list of files, as a progress bar does."""

MAX_SCANNED_BYTES = 8 * MAX_SOURCE_BYTES
_PYTHON = (".py", ".pyw")
_DATA = (".json", ".toml", ".yaml", ".yml", ".csv", ".tsv", ".ini", ".cfg", ".txt", ".xml")
_SCENES = tuple(
    f"{kind}{z}" for kind in (".bam", ".egg", ".gltf", ".glb") for z in ("", ".pz", ".gz")
)
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|test_[^/]*$|conftest\.py$)")
_SKIPPED_FOLDERS = ("__pycache__", "node_modules", "site-packages")


def scan_project(
    project: Project, progress: Progress = iter, read: Callable[[Path, int], bytes] | None = None
) -> Findings:
    """Every use in the project's scan paths, in the order of file and line."""
    whole = Findings()

    def load(path: Path, limit: int = MAX_SCANNED_BYTES) -> bytes:
        return read(path, limit) if read else read_bytes(path, project.label(path), limit)

    paths = _walk(project, whole.unscanned)
    candidates = dict.fromkeys([*paths, project.constants])  # Ours counts even if not scanned.
    whole.constants_modules = [p for p in candidates if p.suffix == ".py" and is_generated(p)]
    constants: dict[str, str] = {}
    for path in whole.constants_modules:
        constants |= read_constants(load(path))
    modules = {p.parent.name if p.stem == "__init__" else p.stem for p in whole.constants_modules}
    for path in progress([path for path in paths if path not in whole.constants_modules]):
        name, source = path.name.lower(), project.label(path)
        try:
            if name.endswith(_PYTHON):
                found = scan_python(load(path), path, source, constants, modules)
            elif name.endswith(_SCENES):
                found = scan_scene(load(path, MAX_SCENE_BYTES), path, source)
            elif name.endswith(".xlsx"):
                found = scan_workbook(load(path), path, source)
            else:
                found = scan_data(load(path), path, source)
        except RegistryError as error:
            whole.unscanned += [
                p._replace(message=f"Not scanned. {p.message}") for p in error.problems
            ]
        else:
            if _TEST_FILE.search(source):  # What a test registers, the game does not have.
                own = {name for tag in found.defined_in_code for name in lineage(tag.name)}
                found.uses = [u._replace(optional=u.optional or u.name in own) for u in found.uses]
            else:
                whole.defined_in_code += found.defined_in_code
            whole.uses += sorted(found.uses, key=lambda use: use.line)
            whole.problems += found.problems
    return whole


def _walk(project: Project, unscanned: list[Problem]) -> list[Path]:
    own = {*project.own_files(), *project.sources, project.root / SETTINGS_FILE}
    files: dict[str, Path] = {}
    visited: set[str] = set()

    def is_excluded(path: Path) -> bool:
        label = project.label(path)
        return any(fnmatch(label, pattern.rstrip("/")) for pattern in project.exclude)

    def visit(path: Path, *, listed: bool) -> None:
        name = path.name.lower()
        if not listed and (name.startswith((".", "~$")) or is_excluded(path)):
            return
        if not path.is_dir():
            scannable = name.endswith((*_PYTHON, *_DATA, *_SCENES, ".xlsx"))
            if path.is_fifo() or name.endswith(".redirects.toml") or path in own:
                return
            if scannable:
                files.setdefault(os.path.realpath(path), path)
            elif listed and not path.exists():
                unscanned.append(Problem(project.label(path), 0, "This scan path does not exist."))
        elif (real := os.path.realpath(path)) not in visited and (
            listed or not _is_foreign(path, project)
        ):
            visited.add(real)
            try:
                children = sorted(path.iterdir(), key=lambda child: child.name)
            except OSError as error:
                unscanned.append(Problem(project.label(path), 0, f"Not scanned. {error.strerror}."))
                return
            for child in children:
                visit(child, listed=False)

    for path in project.scan:
        visit(path, listed=True)
    return list(files.values())


def _is_foreign(folder: Path, project: Project) -> bool:
    """Whether it holds an environment, build output, or another project."""
    return (
        folder.name in _SKIPPED_FOLDERS
        or folder.name.endswith(".egg-info")
        or (folder.name in ("build", "dist") and folder.parent == project.root)
        or os.path.exists(folder / "pyvenv.cfg")
        or has_settings(folder)
    )
