"""Copying the tags of other tools into a project."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from gameplay_tags.authoring.check import Checker, case_clashes
from gameplay_tags.authoring.editing.generated import keep_bake_current
from gameplay_tags.authoring.editing.own_files import (
    TagFile,
    change_redirects,
    chosen_file,
    default_file,
    json_files,
)
from gameplay_tags.authoring.editing.rewriting import rewrite_sure_uses
from gameplay_tags.authoring.editing.workspace import Workspace
from gameplay_tags.authoring.errors import AuthoringError
from gameplay_tags.authoring.project import Project, size_limit, with_redirect_files
from gameplay_tags.authoring.scanning import Findings, scan_project
from gameplay_tags.authoring.sources import Catalog, merge_and_repair, read_sources
from gameplay_tags.errors import Problem, quote
from gameplay_tags.formats import read_bytes
from gameplay_tags.registry import TagSnapshot
from gameplay_tags.tag import TagDefinition, TagRedirect


def import_files(project: Project, files: Iterable[Path], into: Path | None = None) -> Workspace:
    """Copy the tags and redirects of other files into the project: all of them, or none.

    Definite uses of the names that it redirects are rewritten. The result's ``notes`` say what was
    changed or skipped.

    Args:
        project: The project to change.
        files: Unreal's ini, C++ and table files, Unity's JSON, spreadsheets, or baked files.
        into: The JSON file for the new tags, if not the default one.

    Raises:
        RegistryError: A file cannot be read, or none has a tag or a redirect, or ``check`` would
            find a new problem afterwards.
    """
    paths = with_redirect_files(map(Path, files))
    contents = read_sources((str(p), partial(read_bytes, p, str(p), size_limit(p))) for p in paths)
    for path, file in zip(paths, contents, strict=True):
        if not file.definitions and path.suffix != ".toml":
            file.notes.append(Problem(str(path), 0, "This file defines no tags."))
    with Workspace._editing(project) as workspace:
        registry = workspace._registry()
        before = registry.snapshot
        whole = merge_and_repair(contents, {tag.name for tag in before}, before.redirects)
        if not (whole.definitions or any(file.redirects for file in contents)):
            raise AuthoringError.of([*whole.notes, Problem("", 0, "Nothing was imported.")])
        # Tried on the registry first, so that a refusal names the imported file and its line.
        registry.add_catalog(Catalog("import", lambda: [*whole.definitions, *whole.redirects]))
        workspace.notes += whole.notes
        after = registry.snapshot
        _refuse_case_clashes(before, after)
        added = _write_tags(workspace, whole.definitions, before, after, into)
        redirects = _new_redirects(workspace, whole.redirects, before, after)
        change_redirects(workspace, redirects)
        _keep_uses_sound(workspace, before, paths)
        keep_bake_current(workspace)
        workspace._note("", 0, f"New tags: {added}. New redirects: {len(redirects)}.")
    return workspace


def _refuse_case_clashes(before: TagSnapshot, after: TagSnapshot) -> None:
    known = {finding.tag for finding in case_clashes(before)}
    if clashes := [finding.problem for finding in case_clashes(after) if finding.tag not in known]:
        raise AuthoringError.of(clashes)


def _keep_uses_sound(workspace: Workspace, before: TagSnapshot, paths: list[Path]) -> None:
    """Rewrite uses for the new redirects. Raise if ``check`` would then fail a line that passed."""
    after, imported = workspace.snapshot(), set(map(os.path.realpath, paths))
    found = scan_project(workspace.project, after.redirects, read=workspace._read)
    # An imported file inside the project is never rewritten, and its problems still count.
    inputs = {path for path in {u.path for u in found.uses} if os.path.realpath(path) in imported}
    found.uses = [use for use in found.uses if use.path not in inputs]
    failing = {(problem.source, problem.line) for problem in _problems(before, found)}
    moves = {old: new for old, new in after.redirects.items() if old not in before.redirects}
    rewrite_sure_uses(workspace, found, moves)
    if found.constants_modules or moves or inputs:  # Otherwise the first scan still holds.
        found = scan_project(workspace.project, after.redirects, read=workspace._read)
    problems = _problems(after, found)
    if new := [problem for problem in problems if (problem.source, problem.line) not in failing]:
        advice = (
            "Nothing was imported, because check would report these afterwards. If a name is a "
            "tag, correct it, add it, or import its file too. If it is not, mark its line with the "
            'comment "gameplay-tags: ignore", or move its file out or list it under "exclude".'
        )
        raise AuthoringError.of([*new, Problem("", 0, advice)])
    if problems:
        workspace._note("", 0, 'Problems from before the import remain. Run "gameplay-tags check".')


def _problems(snapshot: TagSnapshot, found: Findings) -> list[Problem]:
    checker = Checker(snapshot, found.defined_in_code)
    mistakes = [finding.problem for finding in checker.check_uses(found.uses)]
    return [*found.unscanned, *found.problems, *mistakes]


def _write_tags(
    workspace: Workspace,
    definitions: list[TagDefinition],
    before: TagSnapshot,
    after: TagSnapshot,
    into: Path | None,
) -> int:
    """Add the new tags, and describe those that had no description. Returns how many are new."""
    editable = json_files(workspace)
    new: dict[str, TagDefinition] = {}
    described: dict[Path, dict[str, str]] = {}
    for name, description, flags, source, line in definitions:
        kept = after.description(name)
        if description and description != kept:
            advice = 'To change it, run "gameplay-tags describe".'
            workspace._note(source, line, f"Kept the first description of {quote(name)}. {advice}")
        if flags and flags != after.flags(name):
            workspace._note(source, line, f"Kept the first flags of {quote(name)}.")
        homes = [tag.source for tag in before.definitions(name)] if name in before else []
        if not (home := next((editable[one] for one in homes if one in editable), None)):
            new[name] = TagDefinition(name, kept, after.flags(name))
        elif kept != before.description(name):
            described.setdefault(home, {})[name] = kept
    target = chosen_file(workspace.project, into) or default_file(workspace)
    for path in dict.fromkeys([*described, *([target] if new else [])]):
        tags = TagFile(workspace, path)
        tags.describe(described.get(path, {}))
        tags.add(new.values() if path == target else ())
        tags.save()
    return len(new)


def _new_redirects(
    workspace: Workspace, redirects: list[TagRedirect], before: TagSnapshot, after: TagSnapshot
) -> dict[str, str]:
    kept: dict[str, str] = {}
    for old, new, source, line in redirects:
        if old == new or old in before.redirects:
            continue
        if after.find(old):
            kept.setdefault(old, new)
        else:
            message = (
                f"Dropped the redirect from {quote(old)} to {quote(new)}: it leads to no tag. "
                "If another file defines that tag, import both together."
            )
            workspace._note(source, line, message)
    return kept
