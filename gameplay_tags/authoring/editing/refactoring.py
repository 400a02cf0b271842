"""Finding the uses of a tag, and renaming or removing it without breaking them."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

from gameplay_tags.authoring.editing.edits import existing_tag, refuse_other_case
from gameplay_tags.authoring.editing.own_files import (
    TagFile,
    change_redirects,
    files_defining,
    json_files,
    read_only,
)
from gameplay_tags.authoring.editing.rewriting import rewrite_uses
from gameplay_tags.authoring.editing.workspace import Workspace
from gameplay_tags.authoring.errors import AuthoringError, TagInUseError
from gameplay_tags.authoring.project import Project
from gameplay_tags.authoring.scanning import Findings, Progress, Use, scan_project
from gameplay_tags.errors import Problem, place, quote
from gameplay_tags.registry import TagSnapshot
from gameplay_tags.tag import TagDefinition, check_name, is_within, lineage


def find_uses(project: Project, name: str, progress: Progress = iter) -> Findings:
    """The uses of a tag and the tags below it, under their present or former names.

    Args:
        project: The project to search.
        name: The tag.
        progress: Wraps the list of files, as a progress bar does.

    Raises:
        UnknownTagError: Neither the sources nor the code know the tag.
    """
    snapshot = project.load().snapshot
    root = snapshot.redirects.get(name, name)
    found = scan_project(project, snapshot.redirects, progress, None, _names_within(root, snapshot))
    known = {tag.name for tag in found.defined_in_code} | {
        use.name for use in found.uses if use.is_surely_a_tag
    }
    if root not in snapshot and not any(is_within(other, root) for other in known):
        raise snapshot.unknown([name])
    found.uses = uses_within(found.uses, root, snapshot)
    return found


def remove_tag(
    project: Project, name: str, *, force: bool = False, progress: Progress = iter
) -> Workspace:
    """Remove a tag that nothing depends on.

    Args:
        project: The project to change.
        name: The tag.
        force: Remove its subtree too, whatever uses it.
        progress: Wraps the list of files, as a progress bar does.

    Raises:
        TagInUseError: It has children, redirects or possible uses, or a file could not be scanned.
        AuthoringError: It is defined in code or in a read-only source.
    """
    with Workspace._editing(project) as workspace:
        before = workspace.snapshot()
        going = _names_within(name, before) | set(lineage(name))
        found = scan_project(project, before.redirects, progress, workspace._read, going)
        names, paths = _subtree(workspace, name, found)
        redirects = [old for old, new in before.redirects.items() if new in names]
        obstacles = [
            Problem("", 0, f"It has the child {quote(child)}.") for child in names if child != name
        ]
        for use in uses_within(found.uses, name, before):
            if not use.ignored:
                how = "is built at run time, and may mean it" if use.is_built else "is used here"
                obstacles.append(Problem(use.source, use.line, f"{quote(use.name)} {how}."))
        obstacles += [
            Problem("", 0, f"The old name {quote(old)} leads to it.") for old in redirects
        ]
        obstacles += found.unscanned
        if obstacles and not force:
            advice = Problem("", 0, f"{quote(name)} was not removed. Deal with these, or force it.")
            raise TagInUseError.of([*obstacles, advice])
        workspace.notes += obstacles
        for path in paths:
            tags = TagFile(workspace, path)
            tags.remove(names)
            tags.save()
        change_redirects(workspace, {}, redirects)
        _keep_needed_parent(workspace, name, paths[0], found)
        rewrite_uses(workspace, found, {})
    return workspace


def rename_tag(
    project: Project,
    old: str,
    new: str,
    *,
    merge: bool = False,
    also: Collection[str] = (),
    rewrite_all: bool = False,
    dry_run: bool = False,
    progress: Progress = iter,
) -> Workspace:
    """Rename a tag and its subtree, redirect every old name, and rewrite the definite uses.

    The result's ``notes`` list the *doubtful* matches: text that may or may not be the tag.
    Repeating a rename changes only uses.

    Args:
        project: The project to change.
        old: The tag's present name.
        new: Its new name.
        merge: Merge it into ``new``, which must exist, and each tag below it into its counterpart.
        also: Places whose doubtful matches are rewritten too, each a file, a folder or
            ``FILE:LINE``, from the project's root or from the working folder.
        rewrite_all: Rewrite every doubtful match.
        dry_run: Write nothing. The result's ``diff`` shows what would change.
        progress: Wraps the list of files, as a progress bar does.

    Raises:
        AuthoringError: The new name is taken, or the tag is defined in code or a read-only source.
        UnknownTagError: There is no such tag.
    """
    check_name(new)
    is_requested = (lambda _: True) if rewrite_all else _at_any_of(project, also)
    with Workspace._editing(project, dry_run=dry_run) as workspace:
        before = workspace.snapshot()
        moving = _names_within(before.redirects.get(old, old), before) | set(lineage(old))
        found = scan_project(project, before.redirects, progress, workspace._read, moving)
        if before.redirects.get(old) == new:
            moves = {
                name: to
                for name, to in before.redirects.items()
                if is_within(name, old) or is_within(to, new)
            }
        else:
            moves = _move(workspace, old, new, found, merge=merge)
        workspace.notes += found.unscanned
        rewrite_uses(workspace, found, moves, is_requested)
    return workspace


def _move(
    workspace: Workspace, old: str, new: str, found: Findings, *, merge: bool
) -> dict[str, str]:
    """Change the definitions and the redirects. Returns what each former name now leads to."""
    before = workspace.snapshot()
    names, paths = _subtree(workspace, old, found)
    moves = {name: check_name(new + name[len(old) :]) for name in names}
    if is_within(new, old):
        raise AuthoringError(f"{quote(old)} cannot become itself, or move below itself.")
    if merge:
        existing_tag(before, new)
    refuse_other_case(before, moves.values(), ignoring=moves)
    returning = _check_targets(before, moves, merge=merge)
    folded = {name: to for name, to in moves.items() if to in before and before.definitions(to)}
    for path in paths:
        tags = TagFile(workspace, path)
        tags.remove(folded)
        tags.rename(moves)
        tags.save()
    _fold_details(workspace, before, folded)
    change_redirects(workspace, moves, returning)
    _keep_needed_parent(workspace, old, paths[0], found)
    older = {name: moves[to] for name, to in before.redirects.items() if to in moves}
    return older | moves


def _fold_details(workspace: Workspace, before: TagSnapshot, folded: Mapping[str, str]) -> None:
    """A tag that absorbs another takes its description, if it has none of its own."""
    editable = json_files(workspace)
    for name, to in folded.items():
        description, home = before.description(name), editable.get(before.definitions(to)[0].source)
        if description and home and not before.description(to):
            tags = TagFile(workspace, home)
            tags.describe({to: description})
            tags.save()
        elif description not in ("", before.description(to)):
            workspace._note(
                "", 0, f"Dropped the description of {quote(name)}: {quote(description)}."
            )
        if before.flags(name) != before.flags(to):
            workspace._note(
                "", 0, f"{quote(to)} keeps its flags, which {quote(name)} did not share."
            )


def _at_any_of(project: Project, places: Collection[str]) -> Callable[[Use], bool]:
    wanted = []
    for one in places:
        name, _, line = one.rpartition(":")
        name, line = (name, line) if name and line.isdecimal() else (one, "0")
        candidates = [path for path in (project.root / name, Path(name)) if path.exists()]
        if not candidates:
            raise AuthoringError(f"There is no file {quote(name)}. Write FILE or FILE:LINE.")
        wanted.append((Path(os.path.abspath(candidates[0])), int(line)))
    return lambda use: any(
        use.path.is_relative_to(path) and line in (0, use.line) for path, line in wanted
    )


def _subtree(
    workspace: Workspace, root: str, found: Findings
) -> tuple[dict[str, None], list[Path]]:
    """The names at and below a tag, and the files that define them."""
    for tag in found.defined_in_code:
        if is_within(tag.name, root):
            raise read_only(tag)
    snapshot = workspace.snapshot()
    top = existing_tag(snapshot, root)
    names = {tag.name: None for tag in snapshot.in_name_order() if top in tag.path}
    return names, files_defining(workspace, snapshot, names)


def _names_within(root: str, snapshot: TagSnapshot) -> set[str]:
    """The present and the former names of a tag and of those below it."""
    names = {tag.name for tag in snapshot if is_within(tag.name, root)}
    return names | {old for old, new in snapshot.redirects.items() if is_within(new, root)}


def uses_within(uses: Iterable[Use], root: str, snapshot: TagSnapshot) -> list[Use]:
    names = _names_within(root, snapshot)
    verdicts: dict[str, bool] = {}

    def is_a_use(use: Use) -> bool:
        if not use.is_built:
            return use.name in names or (root not in snapshot and is_within(use.name, root))
        if use.name not in verdicts:
            verdicts[use.name] = any(map(use.could_build, names))
        return verdicts[use.name]

    return list(filter(is_a_use, uses))


def _check_targets(snapshot: TagSnapshot, moves: Mapping[str, str], *, merge: bool) -> set[str]:
    """Refuse new names that are taken. Returns the former names that are being restored."""
    returning = {new for old, new in moves.items() if snapshot.redirects.get(new) == old}
    for old, new in moves.items():
        if new in snapshot and not merge:
            raise AuthoringError(
                f"{quote(new)} already exists. Choose another name, or fold the two with --merge."
            )
        if new in moves:
            raise AuthoringError(
                f"{quote(old)} would take the name {quote(new)}, which is going. Rename it first."
            )
        for part in lineage(new):
            if part in snapshot.redirects and part not in returning:
                entry = snapshot.redirect_entries[part]
                raise AuthoringError(
                    f"{quote(part)} is a former name of {quote(snapshot.redirects[part])}, so old "
                    f"saves would change meaning. Choose another name, or first delete the "
                    f"redirect at {place(entry.source, entry.line)}."
                )
    return returning


def _keep_needed_parent(workspace: Workspace, gone: str, home: Path, found: Findings) -> None:
    """Define a parent that only the removed tag implied, if something may still use it."""
    after = workspace.snapshot()
    needed = {use.name for use in found.uses if use.certainty or "." in use.name}
    needed |= {*after.redirects.values()}
    if parent := next((n for n in list(lineage(gone))[1:] if n in needed and n not in after), None):
        tags = TagFile(workspace, home)
        tags.add([TagDefinition(parent)])
        tags.save()
        workspace._note("", 0, f"Kept the parent {quote(parent)}, which is still used.")
