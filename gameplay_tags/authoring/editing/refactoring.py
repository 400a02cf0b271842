"""Finding the uses of a tag, and renaming or removing it without breaking them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from ...errors import Problem, place, quote
from ...registry import TagSnapshot
from ...tag import TagDefinition, check_name, is_within, lineage
from ..codegen import identifiers, render_constants
from ..errors import AuthoringError, TagInUseError
from ..project import Project
from ..scanning import MAX_SCENE_BYTES, Findings, Progress, TextFile, Use, scan_project
from .edits import existing_tag, refuse_other_case
from .own_files import TagFile, change_redirects, files_defining, read_only
from .workspace import Workspace


def find_uses(project: Project, name: str, progress: Progress = iter) -> Findings:
    """The uses of a tag and the tags below it, under their present or former names."""
    snapshot, found = project.load().snapshot, scan_project(project, progress)
    root = snapshot.redirects.get(name, name)
    known = {tag.name for tag in found.defined_in_code} | {
        use.name for use in found.uses if use.is_surely_a_tag
    }
    if root not in snapshot and not any(is_within(other, root) for other in known):
        raise snapshot.unknown([name])
    found.uses = _uses_within(found.uses, root, snapshot)
    return found


def remove_tag(
    project: Project, name: str, *, force: bool = False, progress: Progress = iter
) -> Workspace:
    """Remove a tag that nothing depends on. ``force`` removes its subtree, whatever uses it."""
    with Workspace.editing(project) as workspace:
        before = workspace.snapshot()
        names, paths, found = _subtree(workspace, before, name, progress)
        redirects = [old for old, new in before.redirects.items() if new in names]
        obstacles = [
            Problem("", 0, f"It has the child {quote(child)}.") for child in names if child != name
        ]
        obstacles += [
            Problem(use.source, use.line, f"{quote(use.name)} is used here.")
            for use in _uses_within(found.uses, name, before)
            if not use.ignored
        ]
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
        _finish(workspace, name, paths[0], found, {})
    return workspace


def rename_tag(
    project: Project, old: str, new: str, *, dry_run: bool = False, progress: Progress = iter
) -> Workspace:
    """Move a tag and its subtree, redirect every old name, and update the uses."""
    check_name(new)
    with Workspace.editing(project, dry_run=dry_run) as workspace:
        before = workspace.snapshot()
        if before.redirects.get(old) == new:  # Done before: only mend what has come back since.
            moves = {name: to for name, to in before.redirects.items() if is_within(name, old)}
            _rewrite_uses(
                workspace, scan_project(project, progress, workspace.read).uses, moves, {}
            )
            return workspace
        names, paths, found = _subtree(workspace, before, old, progress)
        if is_within(new, old):
            raise AuthoringError(f"{quote(old)} cannot become itself, or move below itself.")
        moves = {name: check_name(new + name[len(old) :]) for name in names}
        refuse_other_case(before, new, ignoring=moves)
        returning = _check_targets(before, moves)
        for path in paths:
            tags = TagFile(workspace, path)
            tags.rename(moves)
            tags.save()
        change_redirects(workspace, moves, returning)
        workspace.notes += found.unscanned
        _finish(workspace, old, paths[0], found, moves)
    return workspace


def _subtree(
    workspace: Workspace, snapshot: TagSnapshot, root: str, progress: Progress
) -> tuple[dict[str, None], list[Path], Findings]:
    """The names at and below a tag, the files that define them, and the project's uses."""
    found = scan_project(workspace.project, progress, workspace.read)
    for tag in found.defined_in_code:
        if is_within(tag.name, root):
            raise read_only(tag)
    top = existing_tag(snapshot, root)
    names = {tag.name: None for tag in snapshot.in_name_order() if top in tag.path}
    return names, files_defining(workspace, snapshot, names), found


def _uses_within(uses: Iterable[Use], root: str, snapshot: TagSnapshot) -> list[Use]:
    return [
        use
        for use in uses
        if is_within(name := snapshot.redirects.get(use.name, use.name), root)
        and (name in snapshot or root not in snapshot)
    ]


def _check_targets(snapshot: TagSnapshot, moves: Mapping[str, str]) -> set[str]:
    """Refuse new names that mean something else. Returns those that are being taken back."""
    returning = {new for old, new in moves.items() if snapshot.redirects.get(new) == old}
    for new in moves.values():
        if new in snapshot:
            raise AuthoringError(f"{quote(new)} already exists. Choose another name.")
        for part in lineage(new):
            if part in snapshot.redirects and part not in returning:
                entry = snapshot.redirect_entries[part]
                raise AuthoringError(
                    f"{quote(part)} is a former name of {quote(snapshot.redirects[part])}, so old "
                    f"saves would change meaning. Choose another name, or first delete the "
                    f"redirect at {place(entry.source, entry.line)}."
                )
    return returning


def _finish(
    workspace: Workspace,
    root: str,
    home: Path,
    found: Findings,
    moves: Mapping[str, str],
) -> None:
    """Keep the parents that are still needed, and bring uses and constants up to date."""
    after = workspace.snapshot()
    needed = {use.name for use in found.uses if use.is_surely_a_tag} | {*after.redirects.values()}
    if parent := next((n for n in list(lineage(root))[1:] if n in needed and n not in after), None):
        tags = TagFile(workspace, home)
        tags.add([TagDefinition(parent)])
        tags.save()
        workspace.note("", 0, f"Kept the parent {quote(parent)}, which is still used.")
        after = workspace.snapshot()
    _rewrite_uses(
        workspace, found.uses, moves, identifiers(after) if found.constants_modules else {}
    )
    for path in found.constants_modules:
        workspace.write(path, render_constants(after).encode())


def _rewrite_uses(
    workspace: Workspace,
    uses: Collection[Use],
    moves: Mapping[str, str],
    constants: Mapping[str, str],
) -> None:
    by_file: dict[Path, list[tuple[Use, tuple[int, int], str]]] = {}
    for use in uses:
        new = moves.get(use.name, use.name)
        if use.constant and use.span and new in constants:
            by_file.setdefault(use.path, []).append((use, use.span, constants[new]))
        elif new != use.name and use.span and use.is_surely_a_tag:
            by_file.setdefault(use.path, []).append((use, use.span, new))
        elif new != use.name:
            _note_left(workspace, use)
    for path, edits in by_file.items():
        file = TextFile(workspace.read(path, MAX_SCENE_BYTES), workspace.project.label(path))
        try:
            if any(file.text[start:end] != new for _, (start, end), new in edits):
                workspace.write(path, file.rewritten({span: new for _, span, new in edits}))
        except ValueError:  # The encoding, or a bare TOML key, cannot hold the new name.
            for use, _, _ in edits:
                _note_left(workspace, use)


def _note_left(workspace: Workspace, use: Use) -> None:
    outlook = (
        "If this is its constant, change it."
        if use.constant
        else "As a tag, it works through its redirect."
    )
    workspace.note(use.source, use.line, f"{quote(use.name)} was not rewritten here. {outlook}")
