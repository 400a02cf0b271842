"""The validation for CI."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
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
from gameplay_tags.tag import TagDefinition, closest_name, lineage, suggesting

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
        return findings_of(error)
    snapshot = registry.snapshot
    in_any_text = [*(tag.name for tag in snapshot), *snapshot.redirects] if unused else []
    found = scan_project(project, snapshot.redirects, progress, in_any_text=in_any_text)
    checker = Checker(snapshot, found.defined_in_code)
    findings = [*problems_in(found), *checker.check_uses(found.uses), *checker.check_sources()]
    findings += check_generated(project, registry, found.constants_modules, bake=bake)
    if unused:
        findings += _unused(project, snapshot, found.uses)
    return findings


def findings_of(error: RegistryError) -> list[Finding]:
    """The findings for tags or settings that failed to load."""
    return [Finding("invalid", one) for one in error.problems or [Problem("", 0, str(error))]]


def problems_in(found: Findings) -> list[Finding]:
    """The findings that do not depend on the tags: unscanned files and invalid contents."""
    findings = [Finding("unscanned", problem) for problem in found.unscanned]
    return findings + [Finding("invalid", problem) for problem in found.problems]


def check_generated(
    project: Project, registry: TagRegistry, modules: Iterable[Path], *, bake: bool = True
) -> Iterator[Finding]:
    """A finding for each constants module or baked file that is out of date."""
    for path in modules:
        if not is_current(project.read(path, MAX_SCANNED_BYTES), registry.snapshot):
            yield _stale(project.label(path), f"codegen -o {project.label(path)}")
    if bake and project.has_own_bake():
        yield from _check_bake(project, registry)


class _MistakeJudge:
    """Decides whether unknown text was meant as a tag, where its place alone does not prove it."""

    def __init__(self, known: set[str]) -> None:
        self._known = known

    @cached_property
    def _folded(self) -> set[str]:
        return {name.lower() for name in self._known}

    @cached_property
    def _tails(self) -> set[str]:
        return {name.partition(".")[2] for name in self._known}

    @cached_property
    def _parents(self) -> set[str]:
        return {name.rpartition(".")[0] for name in self._known}

    @cached_property
    def _capitalised(self) -> bool:
        return not any(name.rpartition(".")[2][0].islower() for name in self._known)

    def __call__(self, use: Use) -> bool:
        root, _, tail = use.name.partition(".")
        parent, _, label = use.name.rpartition(".")
        if use.certainty is Certainty.CERTAIN:
            return True
        if not tail or looks_like_a_file(use.name):
            return False
        if use.certainty >= Certainty.LIKELY:
            return root in self._known or tail in self._tails or use.name.lower() in self._folded
        if root not in self._known:
            return False
        # Not "Player.update", nor a key or an asset named after a tag, such as "Item.Sword.Icon".
        is_code = self._capitalised and label[0].islower()
        extends_a_leaf = "." in parent and parent in self._known and parent not in self._parents
        return not is_code and not extends_a_leaf


class Checker:
    """Checks uses against a project's tags, and those that its code defines."""

    def __init__(self, snapshot: TagSnapshot, defined_in_code: Iterable[TagDefinition]) -> None:
        self._snapshot = snapshot
        self._in_code = {name for tag in defined_in_code for name in lineage(tag.name)}
        self.known = {tag.name for tag in snapshot} | self._in_code
        self._is_a_mistake = _MistakeJudge(self.known)
        self._closest: dict[str, str] = {}

    def check_uses(self, uses: Iterable[Use]) -> Iterator[Finding]:
        """The unknown and the renamed names among some uses."""
        return (finding for _, finding in self.mistakes_among(uses))

    def mistakes_among(self, uses: Iterable[Use]) -> Iterator[tuple[Use, Finding]]:
        """Like ``check_uses``, but each finding comes with its use."""
        most_known = len(self._closest) + _MOST_SUGGESTIONS
        for use in uses:
            name = use.name
            if (name in self.known and not use.fault) or use.optional or use.ignored:
                continue
            kind: Kind
            if name in self.known:
                kind, message, tag = "invalid", use.fault, ""
            elif (tag := self._snapshot.redirects.get(name, "")) and use.is_surely_a_tag:
                kind = "renamed"
                message = f"{quote(name)} was renamed to {quote(tag)}. Use the new name."
            elif not tag and self._is_a_mistake(use):
                has_hint = name in self._closest or len(self._closest) < most_known
                hint = suggesting(self.closest_to(name)) if has_hint else ""
                kind, message = "unknown", f"Unknown gameplay tag {quote(name)}.{hint}"
                tag = next((part for part in lineage(name) if part in self._snapshot), "")
            else:
                continue
            where = f"{use.entry}: " if use.entry else ""
            yield use, Finding(kind, Problem(use.source, use.line, where + message), tag)

    def closest_to(self, name: str) -> str:
        """The known name that a typo most likely meant, or nothing."""
        if name not in self._closest:
            self._closest[name] = closest_name(name, self._in_order)
        return self._closest[name]

    def check_sources(self) -> Iterator[Finding]:
        """Redirects that lead nowhere, and names that differ only in case."""
        for old, new, source, line in self._snapshot.redirect_entries.values():
            if self._snapshot.redirects[old] not in self.known:
                message = f"The redirect from {quote(old)} to {quote(new)} leads to no tag."
                yield Finding("redirect", Problem(source, line, message))
        yield from case_clashes(self._snapshot)

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self.known)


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
    """The leaf tags that no use names or could build.

    Tags from a baked source are exempt, since a mod need not use its game's tags.
    """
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


def definitions_behind(snapshot: TagSnapshot, name: str) -> Sequence[TagDefinition]:
    """A tag's definitions or, for an implied parent, those of the first tag below it."""
    while not (definitions := snapshot.definitions(name)):
        name = snapshot.children(name)[0].name
    return definitions


def _at_definition(snapshot: TagSnapshot, name: str, message: str) -> Problem:
    first = definitions_behind(snapshot, name)[0]
    return Problem(first.source, first.line, message)


def _stale(label: str, command: str) -> Finding:
    return Finding(
        "stale", Problem(label, 0, f'This is out of date. Run "gameplay-tags {command}".')
    )
