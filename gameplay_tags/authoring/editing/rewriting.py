"""Bringing the uses of tags, and the generated constants, up to date with an edit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from gameplay_tags.authoring.codegen import identifiers, read_constants, render_constants
from gameplay_tags.authoring.editing.workspace import Workspace
from gameplay_tags.authoring.scanning import (
    MAX_SCANNED_BYTES,
    MAX_SCENE_BYTES,
    Findings,
    TextFile,
    Use,
    constants_modules,
    scan_project,
    why_unfaithful,
)
from gameplay_tags.authoring.schema import is_generated_schema, render_schema
from gameplay_tags.errors import quote


def keep_constants_current(workspace: Workspace) -> None:
    """Write each generated module again. A new tag can change another's constant, and its uses."""
    modules = constants_modules(workspace.project)
    constants = identifiers(workspace.snapshot()) if modules else {}
    if any(
        constants.get(name, identifier) != identifier
        for path in modules
        for identifier, name in read_constants(workspace._read(path, MAX_SCANNED_BYTES)).items()
    ):
        rewrite_uses(workspace, scan_project(workspace.project, read=workspace._read), {})
    else:
        _write_generated(workspace, modules)


def _write_generated(workspace: Workspace, modules: Iterable[Path]) -> None:
    """Generate some modules, and any schema, from the tags as the edit leaves them."""
    if is_generated_schema(workspace.project.schema):
        workspace._write(workspace.project.schema, render_schema(workspace.snapshot()))
    for path in modules:
        if path == workspace.project.constants or workspace.project.holds(path):
            text = render_constants(workspace.snapshot())
            if b"\r\n" in workspace._read(path, MAX_SCANNED_BYTES)[:200]:  # As git checked it out.
                text = text.replace("\n", "\r\n")
            workspace._write(path, text.encode())
        else:
            message = "This module lies outside the project, so it was not generated again."
            workspace._note(workspace.project.label(path), 0, message)


def rewrite_uses(
    workspace: Workspace,
    found: Findings,
    moves: Mapping[str, str],
    is_requested: Callable[[Use], bool] = lambda _: False,
) -> None:
    """Rewrite the sure uses of moved names and the requested ones, and list every other match."""
    constants = identifiers(workspace.snapshot()) if found.constants_modules else {}
    by_file: dict[Path, list[tuple[Use, str]]] = defaultdict(list)
    reaches_a_move: dict[str, bool] = {}
    has_doubts = False
    for use in found.uses:
        new = moves.get(use.name, use.name)
        if use.is_built:
            if use.name not in reaches_a_move:
                reaches_a_move[use.name] = any(map(use.could_build, moves))
            if reaches_a_move[use.name]:
                why = use.caveat or "The name is built at run time; redirects keep it working."
                _left(workspace, use, why)
        elif _is_current(use, new, constants):
            continue
        elif use.ignored:
            _left(workspace, use, "A comment says to ignore the line.")
        elif use.span is None:
            _left(workspace, use, use.caveat or "As a tag, it works through its redirect.")
        elif not use.is_surely_a_tag and not is_requested(use):
            has_doubts = True
            doubt = "If this is its constant, change it." if use.constant else "It may be no tag."
            _left(workspace, use, use.caveat or doubt)
        elif not use.constant:
            by_file[use.path].append((use, use.spelling(new)))
        elif new in constants:
            by_file[use.path].append((use, constants[new]))
    for path, edits in by_file.items():
        _rewrite_file(workspace, path, edits)
    _write_generated(workspace, found.constants_modules)
    if has_doubts and moves:
        advice = (
            "To rewrite what may be no tag, repeat the rename with --also FILE[:LINE] or --all."
        )
        workspace._note("", 0, advice)


def rewrite_sure_uses(workspace: Workspace, found: Findings, moves: Mapping[str, str]) -> None:
    """Rewrite uses for renames made elsewhere.

    Of the uses left, only constants are listed, since they have no redirects.
    """
    uses = [use for use in found.uses if use.constant or (use.is_surely_a_tag and use.span)]
    rewrite_uses(workspace, replace(found, uses=uses), moves)


def _is_current(use: Use, new: str, constants: Mapping[str, str]) -> bool:
    if use.constant and new in constants:
        return use.constant == constants[new]
    return new == use.name


def _rewrite_file(workspace: Workspace, path: Path, edits: list[tuple[Use, str]]) -> None:
    old = workspace._read(path, MAX_SCENE_BYTES)
    file = TextFile(old, workspace.project.label(path))
    spans = {u.span: new for u, new in edits if u.span and file.text[slice(*u.span)] != new}
    if not spans:
        return
    try:
        new = file.rewritten(spans)
    except ValueError:
        fault: str | None = f"{file.encoding} cannot hold the new name"
    else:
        renames = [(file.text[start:end], name) for (start, end), name in spans.items()]
        # A rule file reads a dotted key as it would the same key in quotes.
        quoted = {u.span: f'"{u.name}"' for u, _ in edits if u.span and u.bare_key}
        old = file.rewritten(quoted) if quoted else old
        inside = workspace.project.holds(path)
        fault = why_unfaithful(old, new, path, renames) if inside else "it lies outside the project"
    if fault is None:
        workspace._write(path, new)
        return
    for use, _ in edits:
        if use.span in spans:
            _left(workspace, use, f"The file was left as it is, because {fault}.")


def _left(workspace: Workspace, use: Use, why: str) -> None:
    workspace._note(use.source, use.line, f"{quote(use.name)} was not rewritten here. {why}")
