"""Which of a project's files are scanned."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from gameplay_tags.authoring.codegen import is_generated
from gameplay_tags.authoring.project import SETTINGS_FILE, Project, has_settings
from gameplay_tags.authoring.schema import is_generated_schema
from gameplay_tags.errors import Problem, quote

_SKIPPED_FOLDERS = ("__pycache__", "node_modules", "site-packages")


def files_to_scan(
    project: Project, suffixes: tuple[str, ...], unscanned: list[Problem]
) -> list[Path]:
    """The files with these endings in the scan paths, and the rule files wherever they are."""
    files = _walk(project, project.scan, suffixes, unscanned)
    named = [project.root / rule for rule in project.rules or () if not set(rule) & set("*?[")]
    starts = [Path(os.path.normpath(path)) for path in named if path.exists()]
    if project.root not in project.scan:
        starts.append(project.root)
    for real, path in _walk(project, starts, (".toml", ".csv"), []).items():
        if project.is_rule_file(path):
            files.setdefault(real, path)
    for pattern in project.unmatched_rules(files.values()):
        unscanned.append(Problem(SETTINGS_FILE, 0, f'{quote(pattern)} in "rules" matches no file.'))
    return list(files.values())


def constants_modules(project: Project, files: Iterable[Path] | None = None) -> list[Path]:
    """The generated modules among some files, or in the scan paths. The project's always counts."""
    if files is None:
        files = _walk(project, project.scan, (".py",), []).values()
    candidates = dict.fromkeys([*files, project.constants])
    return [path for path in candidates if path.suffix == ".py" and is_generated(path)]


def _walk(
    project: Project, starts: list[Path], suffixes: tuple[str, ...], unscanned: list[Problem]
) -> dict[str, Path]:
    """Each file by its real path, so that one which has links to it is read once."""
    own = {*project.own_files(), *project.sources, project.root / SETTINGS_FILE}
    files: dict[str, Path] = {}
    visited: set[str] = set()

    def visit_file(path: Path, real: str) -> None:
        name = path.name.lower()
        is_wanted = name.endswith(suffixes) and not name.endswith(".redirects.toml")
        if not is_wanted or path in own or path.is_fifo():
            return
        if not (name.endswith(".json") and is_generated_schema(path)):
            files.setdefault(real, path)

    def visit_folder(folder: Path, real: str) -> None:
        if real in visited:
            return
        visited.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError as error:
            unscanned.append(Problem(project.label(folder), 0, f"Not scanned. {error.strerror}."))
            return
        for entry in entries:
            path = folder / entry.name
            if entry.name.startswith((".", "~$")) or project.is_excluded(path):
                continue
            if not os.path.isdir(path):
                is_link = entry.is_symlink()
                visit_file(
                    path, os.path.realpath(path) if is_link else os.path.join(real, entry.name)
                )
            elif not _is_foreign(path, project):
                visit_folder(path, os.path.realpath(path))

    for start in starts:
        if start.is_dir():
            visit_folder(start, os.path.realpath(start))
        elif start.exists():
            visit_file(start, os.path.realpath(start))
        else:
            unscanned.append(Problem(project.label(start), 0, "This scan path does not exist."))
    return files


def _is_foreign(folder: Path, project: Project) -> bool:
    """Whether it holds an environment, build output, or another project."""
    return (
        folder.name in _SKIPPED_FOLDERS
        or folder.name.endswith(".egg-info")
        or (folder.name in ("build", "dist") and folder.parent == project.root)
        or os.path.exists(folder / "pyvenv.cfg")
        or has_settings(folder)
    )
