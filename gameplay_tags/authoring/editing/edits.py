"""Starting a project, and adding, describing and importing tags."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from ...errors import Problem, place, quote
from ...formats import decode, read_bytes
from ...registry import TagSnapshot, details_fault
from ...tag import GameplayTag, TagDefinition, TagFlags, check_name, lineage
from ..errors import AuthoringError, StaleEditError
from ..project import SETTINGS_FILE, TABLE, Project, find_root, has_settings
from ..sources import Catalog, merge_and_repair, read_sources
from .own_files import (
    EMPTY_FILE,
    TagFile,
    change_redirects,
    default_file,
    files_defining,
    home_for,
    json_files,
)
from .workspace import Workspace


def init_project(folder: str | os.PathLike[str] = ".") -> Workspace:
    """Give a folder our table in ``pyproject.toml`` and an empty tag file, if it lacks them."""
    project = Project(folder)
    outer = find_root(project.root.parent)
    if outer and has_settings(outer) and not (project.root / SETTINGS_FILE).exists():
        raise AuthoringError(f"This folder is already inside the project at {outer}.")
    with Workspace.editing(project) as workspace:
        if not has_settings(project.root):
            path = project.root / SETTINGS_FILE
            old = decode(workspace.read_if_present(path) or b"", SETTINGS_FILE)
            newline = "\r\n" if "\r\n" in old else "\n"
            if old and not old.endswith("\n"):
                old += newline
            gap = newline if old else ""
            workspace.write(path, f'{old}{gap}{TABLE}{newline}folders = ["tags"]{newline}'.encode())
        if project.folders and not json_files(workspace):
            workspace.write(default_file(workspace), EMPTY_FILE)
    return workspace


def existing_tag(snapshot: TagSnapshot, name: str) -> GameplayTag:
    """The tag with this very name. An edit never follows a redirect."""
    if new := snapshot.redirects.get(name):
        raise AuthoringError(f"{quote(name)} was renamed to {quote(new)}. Use that name.")
    if (tag := snapshot.find(name)) is None:
        raise snapshot.unknown([name])
    return tag


def refuse_other_case(snapshot: TagSnapshot, name: str, ignoring: Iterable[str] = ()) -> None:
    """Refuse a new name that differs from an existing one only in case."""
    new = {part.lower(): part for part in lineage(name) if part not in snapshot}
    skipped = set(ignoring)
    for tag in snapshot:
        if tag.name.lower() in new and tag.name not in skipped:
            twin = new[tag.name.lower()]
            raise AuthoringError(
                f"{quote(twin)} differs from {quote(tag.name)} only in case. Use that."
            )


def add_tag(
    project: Project,
    name: str,
    description: str = "",
    flags: TagFlags = TagFlags.NONE,
    file: Path | None = None,
) -> Workspace:
    """Define a tag, in ``file`` or beside its relatives."""
    if fault := details_fault(check_name(name), description, flags):
        raise AuthoringError(fault)
    with Workspace.editing(project) as workspace:
        snapshot = workspace.snapshot()
        if name in snapshot and (defined := snapshot.definitions(name)):
            where = place(defined[0].source, defined[0].line)
            raise AuthoringError(f"{quote(name)} is already defined, at {where}.")
        if old := next((part for part in lineage(name) if part in snapshot.redirects), None):
            existing_tag(snapshot, old)
        refuse_other_case(snapshot, name)
        tags = TagFile(workspace, _chosen(project, file) or home_for(workspace, snapshot, name))
        tags.add([TagDefinition(name, description, flags)])
        tags.save()
        workspace.snapshot()
    return workspace


def describe_tag(
    project: Project, name: str, description: str, *, expected: str | None = None
) -> Workspace:
    """Set a tag's description. If it is no longer the ``expected`` one, someone else changed it."""
    if fault := details_fault(name, description, 0):
        raise AuthoringError(fault)
    with Workspace.editing(project) as workspace:
        snapshot = workspace.snapshot()
        present = snapshot.description(existing_tag(snapshot, name))
        if expected is not None and present != expected:
            raise StaleEditError(f"The description was changed to {quote(present)} meanwhile.")
        paths = files_defining(workspace, snapshot, [name])
        for path in paths or [home_for(workspace, snapshot, name)]:
            tags = TagFile(workspace, path)
            if paths:
                tags.describe({name: description})
            else:
                tags.add([TagDefinition(name, description)])
            tags.save()
        workspace.snapshot()
    return workspace


def import_files(project: Project, files: Iterable[Path], into: Path | None = None) -> Workspace:
    """Copy the tags and redirects of other files into the project: all of them, or none."""
    names = list(map(str, files))
    contents = read_sources((name, partial(read_bytes, name, name)) for name in names)
    for name, file in zip(names, contents, strict=True):
        if not file.definitions:
            file.notes.append(Problem(name, 0, "This file defines no tags."))
    with Workspace.editing(project) as workspace:
        registry = workspace.registry()
        before = registry.snapshot
        whole = merge_and_repair(contents, {tag.name for tag in before})
        # Tried on the registry first, so that a refusal names the imported file and its line.
        registry.add_catalog(Catalog("import", lambda: [*whole.definitions, *whole.redirects]))
        workspace.notes += whole.notes
        after, editable = registry.snapshot, json_files(workspace)
        new: dict[str, TagDefinition] = {}
        described: dict[Path, dict[str, str]] = {}
        for name, description, flags, source, line in whole.definitions:
            kept = after.description(name)
            if description and description != kept:
                advice = 'To change it, run "gameplay-tags describe".'
                workspace.note(
                    source, line, f"Kept the first description of {quote(name)}. {advice}"
                )
            if flags and flags != after.flags(name):
                workspace.note(source, line, f"Kept the first flags of {quote(name)}.")
            homes = [tag.source for tag in before.definitions(name)] if name in before else []
            if not (home := next((editable[one] for one in homes if one in editable), None)):
                new[name] = TagDefinition(name, kept, after.flags(name))
            elif kept != before.description(name):
                described.setdefault(home, {})[name] = kept
        target = _chosen(project, into) or default_file(workspace)
        for path in dict.fromkeys([*described, *([target] if new else [])]):
            tags = TagFile(workspace, path)
            tags.describe(described.get(path, {}))
            tags.add(new.values() if path == target else ())
            tags.save()
        redirects = {r.old: r.new for r in reversed(whole.redirects) if r.old != r.new}
        redirects = {old: to for old, to in redirects.items() if old not in before.redirects}
        change_redirects(workspace, redirects)
        workspace.snapshot()
        workspace.note("", 0, f"New tags: {len(new)}. New redirects: {len(redirects)}.")
    return workspace


def _chosen(project: Project, file: Path | None) -> Path | None:
    """A file that the user named: by its path, or by its name in the first tag folder."""
    if file is None:
        return None
    path = project.folders[0] / file if len(file.parts) == 1 and project.folders else file.resolve()
    if path.suffix != ".json" or not project.is_editable(path):
        folders = ", ".join(map(project.label, project.folders))
        raise AuthoringError(f"{file} would not be read. Name a .json file in: {folders}.")
    return path
