"""Starting a project, and adding and describing tags."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from gameplay_tags.authoring.editing.own_files import (
    EMPTY_FILE,
    TagFile,
    chosen_file,
    default_file,
    files_defining,
    home_for,
    json_files,
)
from gameplay_tags.authoring.editing.rewriting import keep_constants_current
from gameplay_tags.authoring.editing.workspace import Workspace
from gameplay_tags.authoring.errors import AuthoringError, StaleEditError
from gameplay_tags.authoring.project import SETTINGS_FILE, TABLE, Project, find_root, has_settings
from gameplay_tags.errors import place, quote
from gameplay_tags.formats import decode
from gameplay_tags.registry import TagSnapshot, details_fault
from gameplay_tags.tag import GameplayTag, TagDefinition, TagFlags, check_name, lineage


def init_project(folder: str | os.PathLike[str] = ".") -> Workspace:
    """Add our ``pyproject.toml`` table and an empty tag file to a folder, if it lacks them."""
    project = Project(folder)
    outer = find_root(project.root.parent)
    if outer and has_settings(outer) and not (project.root / SETTINGS_FILE).exists():
        raise AuthoringError(f"This folder is already inside the project at {outer}.")
    with Workspace._editing(project) as workspace:
        if not has_settings(project.root):
            path = project.root / SETTINGS_FILE
            old = decode(workspace._read_if_present(path) or b"", SETTINGS_FILE)
            newline = "\r\n" if "\r\n" in old else "\n"
            if old and not old.endswith("\n"):
                old += newline
            gap = newline if old else ""
            workspace._write(
                path, f'{old}{gap}{TABLE}{newline}folders = ["tags"]{newline}'.encode()
            )
        if project.folders and not json_files(workspace):
            workspace._write(default_file(workspace), EMPTY_FILE)
    return workspace


def existing_tag(snapshot: TagSnapshot, name: str) -> GameplayTag:
    """The tag with exactly this name. An edit never follows a redirect."""
    if new := snapshot.redirects.get(name):
        raise AuthoringError(f"{quote(name)} was renamed to {quote(new)}. Use that name.")
    if (tag := snapshot.find(name)) is None:
        raise snapshot.unknown([name])
    return tag


def refuse_other_case(
    snapshot: TagSnapshot, names: Iterable[str], ignoring: Iterable[str] = ()
) -> None:
    """Refuse new names that differ only in case from an existing one, or from each other."""
    skipped = set(ignoring)
    spellings = {tag.name.lower(): tag.name for tag in snapshot if tag.name not in skipped}
    for name in names:
        for part in reversed(list(lineage(name))):
            if part not in snapshot and (twin := spellings.setdefault(part.lower(), part)) != part:
                raise AuthoringError(
                    f"{quote(part)} differs from {quote(twin)} only in case. Use that."
                )


def add_tag(
    project: Project,
    name: str,
    description: str = "",
    flags: TagFlags = TagFlags.NONE,
    file: Path | None = None,
) -> Workspace:
    """``add_tags`` for one name, with the same project, description, flags, file and errors."""
    return add_tags(project, [name], description, flags, file)


def add_tags(
    project: Project,
    names: Iterable[str],
    description: str = "",
    flags: TagFlags = TagFlags.NONE,
    file: Path | None = None,
    *,
    dry_run: bool = False,
) -> Workspace:
    """Define some tags: all of them, or none.

    Args:
        project: The project to change.
        names: The new tags.
        description: What each of them means.
        flags: The flags of each.
        file: The JSON file to write to. By default, each tag goes in the file of a related tag.
        dry_run: Write nothing. The result's ``diff`` shows what would change.

    Raises:
        InvalidTagNameError: A name breaks the naming rules.
        AuthoringError: A name is defined already, or was renamed, or differs only in case.
    """
    names = list(dict.fromkeys(map(check_name, [names] if isinstance(names, str) else names)))
    if names and (fault := details_fault(names[0], description, flags)):
        raise AuthoringError(fault)
    with Workspace._editing(project, dry_run=dry_run) as workspace:
        snapshot, chosen = workspace.snapshot(), chosen_file(project, file)
        by_file: dict[Path, list[TagDefinition]] = {}
        for name in names:
            if name in snapshot and (defined := snapshot.definitions(name)):
                where = place(defined[0].source, defined[0].line)
                raise AuthoringError(f"{quote(name)} is already defined, at {where}.")
            if old := next((part for part in lineage(name) if part in snapshot.redirects), None):
                existing_tag(snapshot, old)
            home = chosen or home_for(workspace, snapshot, name)
            by_file.setdefault(home, []).append(TagDefinition(name, description, flags))
        refuse_other_case(snapshot, names)
        for path, definitions in by_file.items():
            tags = TagFile(workspace, path)
            tags.add(definitions)
            tags.save()
        workspace.snapshot()
        keep_constants_current(workspace)
    return workspace


def describe_tag(
    project: Project, name: str, description: str, *, expected: str | None = None
) -> Workspace:
    """Set a tag's description.

    Args:
        project: The project to change.
        name: The tag.
        description: What it means.
        expected: The description that the caller last saw.

    Raises:
        StaleEditError: The description is no longer the expected one.
        AuthoringError: The tag is defined in code or in a read-only source.
    """
    if fault := details_fault(name, description, 0):
        raise AuthoringError(fault)
    with Workspace._editing(project) as workspace:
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
        keep_constants_current(workspace)
    return workspace
