"""The validation for CI."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from gameplay_tags.authoring.bake import baked_files
from gameplay_tags.authoring.codegen import is_current
from gameplay_tags.authoring.project import Project, is_baked
from gameplay_tags.authoring.scanning import (
    MAX_SCANNED_BYTES,
    Certainty,
    Findings,
    Progress,
    Use,
    looks_like_a_file,
    scan_project,
)
from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats import read_bytes
from gameplay_tags.limits import MAX_BAKED_BYTES
from gameplay_tags.registry import TagRegistry, TagSnapshot
from gameplay_tags.tag import did_you_mean, lineage

Kind = Literal["invalid", "unscanned", "unknown", "renamed", "redirect", "case", "stale", "unused"]
_MOST_SUGGESTIONS = 100


class Finding(NamedTuple):
    """One thing that ``check_project`` found wrong."""

    kind: Kind
    """The sort of mistake, as ``check --json`` names it."""
    problem: Problem
    """Where it is, and what is wrong."""
    tag: str = ""
    """The tag that it is about, or the closest one that exists."""

    def __str__(self) -> str:
        return str(self.problem)


def check_project(
    project: Project, *, unused: bool = False, bake: bool = True, progress: Progress = iter
) -> list[Finding]:
    """Everything that is wrong. An empty list means that every file was scanned, and is clean.

    Args:
        project: The project to check.
        unused: Report tags that nothing uses, too.
        bake: Report a baked file that is out of date.
        progress: Wraps the list of files, as a progress bar does.
    """
    try:
        registry = project.load()
    except RegistryError as error:
        problems = error.problems or [Problem("", 0, str(error))]
        return [Finding("invalid", problem) for problem in problems]
    snapshot, found = (
        registry.snapshot,
        scan_project(project, registry.snapshot.redirects, progress),
    )
    findings = [Finding("unscanned", problem) for problem in found.unscanned]
    findings += [Finding("invalid", problem) for problem in found.problems]
    findings += check_uses(snapshot, found)
    findings += _check_sources(snapshot, found)
    for path in found.constants_modules:
        if not is_current(read_bytes(path, project.label(path), MAX_SCANNED_BYTES), snapshot):
            findings.append(_stale(project.label(path), f"codegen -o {project.label(path)}"))
    if bake and project.has_own_bake():
        findings += _check_bake(project, registry)
    if unused:
        findings += _unused(project, snapshot, found.uses)
    return findings


def _names_in_code(found: Findings) -> set[str]:
    return {name for tag in found.defined_in_code for name in lineage(tag.name)}


class _MistakeJudge:
    """Decides whether unknown text was meant as a tag, where its place alone does not prove it."""

    def __init__(self, known: set[str]) -> None:
        self._known = known
        self._folded = {name.lower() for name in known}
        self._tails = {name.partition(".")[2] for name in known}
        self._parents = {name.rpartition(".")[0] for name in known}
        self._capitalised = not any(name.rpartition(".")[2][0].islower() for name in known)

    def __call__(self, use: Use) -> bool:
        root, _, tail = use.name.partition(".")
        parent, _, label = use.name.rpartition(".")
        if use.certainty is Certainty.CERTAIN:
            return True
        if not tail or looks_like_a_file(use.name):
            return False
        if use.certainty >= Certainty.LIKELY:
            return root in self._known or tail in self._tails or use.name.lower() in self._folded
        # Not "Player.update", nor a key or an asset named after a tag, such as "Item.Sword.Icon".
        is_code = self._capitalised and label[0].islower()
        extends_a_leaf = "." in parent and parent in self._known and parent not in self._parents
        return root in self._known and not is_code and not extends_a_leaf


def check_uses(snapshot: TagSnapshot, found: Findings) -> Iterator[Finding]:
    """The unknown and the renamed names among some uses."""
    known = {tag.name for tag in snapshot} | _names_in_code(found)
    in_order = sorted(known)
    is_a_mistake = _MistakeJudge(known)
    hints: dict[str, str] = {}
    for use in found.uses:
        name = use.name
        where = f"{use.entry}: " if use.entry else ""
        if name in known or use.optional or use.ignored:
            continue
        if new := snapshot.redirects.get(name):
            if use.is_surely_a_tag:
                message = f"{where}{quote(name)} was renamed to {quote(new)}. Use the new name."
                yield Finding("renamed", Problem(use.source, use.line, message), new)
        elif is_a_mistake(use):
            if name not in hints:
                hints[name] = did_you_mean(name, in_order) if len(hints) < _MOST_SUGGESTIONS else ""
            message = f"{where}Unknown gameplay tag {quote(name)}.{hints[name]}"
            nearest = next((part for part in lineage(name) if part in snapshot), "")
            yield Finding("unknown", Problem(use.source, use.line, message), nearest)


def _check_sources(snapshot: TagSnapshot, found: Findings) -> Iterator[Finding]:
    in_code = _names_in_code(found)
    for old, new, source, line in snapshot.redirect_entries.values():
        target = snapshot.redirects[old]
        if target not in snapshot and target not in in_code:
            message = f"The redirect from {quote(old)} to {quote(new)} leads to no tag."
            yield Finding("redirect", Problem(source, line, message))
    yield from case_clashes(snapshot)


def case_clashes(snapshot: TagSnapshot) -> Iterator[Finding]:
    """The names that differ from a sibling's only in case."""
    spellings: dict[str, str] = {}
    for tag in snapshot.in_name_order():
        first = spellings.setdefault(tag.name.lower(), tag.name)
        if first != tag.name and first.rpartition(".")[0] == tag.name.rpartition(".")[0]:
            message = f"{quote(tag.name)} and {quote(first)} differ only in case. Rename one."
            yield Finding("case", _at_definition(snapshot, tag.name, message), tag.name)


def _check_bake(project: Project, registry: TagRegistry) -> Iterator[Finding]:
    expected = (
        baked_files(registry, project.baked) if len(registry.snapshot) else {project.baked: b""}
    )
    for path, data in expected.items():
        label = project.label(path)
        try:
            actual = read_bytes(path, label, MAX_BAKED_BYTES) if path.exists() else b""
        except RegistryError as error:
            yield Finding("unscanned", error.problems[0])
            continue
        # Git may have changed the line ends of the redirect file.
        if (actual if path == project.baked else actual.replace(b"\r\n", b"\n")) != data:
            yield _stale(label, "bake")


def _unused(project: Project, snapshot: TagSnapshot, uses: list[Use]) -> Iterator[Finding]:
    """Leaves that nothing names or could build. A mod need not use the tags of its game."""
    named = {snapshot.redirects.get(use.name, use.name) for use in uses}
    built = {use.name: use for use in uses if use.is_built}.values()
    named |= {
        new for old, new in snapshot.redirects.items() if any(u.could_build(old) for u in built)
    }
    bakes = {project.label(path) for path in project.sources if is_baked(path)}
    for tag in snapshot.in_name_order():
        if (
            tag.name not in named
            and not snapshot.children(tag)
            and not any(use.could_build(tag.name) for use in built)
            and not any(definition.source in bakes for definition in snapshot.definitions(tag))
        ):
            message = f"{quote(tag.name)} is not used."
            yield Finding("unused", _at_definition(snapshot, tag.name, message), tag.name)


def _at_definition(snapshot: TagSnapshot, name: str, message: str) -> Problem:
    while not (definitions := snapshot.definitions(name)):
        name = snapshot.children(name)[0].name
    return Problem(definitions[0].source, definitions[0].line, message)


def _stale(label: str, command: str) -> Finding:
    return Finding(
        "stale", Problem(label, 0, f'This is out of date. Run "gameplay-tags {command}".')
    )
