"""Resolves git merge conflicts in the tag files, the redirects and the generated files."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from gameplay_tags.authoring.check import case_clashes
from gameplay_tags.authoring.editing.generated import keep_bake_current
from gameplay_tags.authoring.editing.git import Repositories, Repository
from gameplay_tags.authoring.editing.own_files import EMPTY_FILE, TagFile, change_redirects
from gameplay_tags.authoring.editing.rewriting import rewrite_sure_uses
from gameplay_tags.authoring.editing.three_way import Entry, Merge, Side, Version, renamed
from gameplay_tags.authoring.editing.workspace import Workspace
from gameplay_tags.authoring.errors import AuthoringError
from gameplay_tags.authoring.project import Project
from gameplay_tags.authoring.scanning import MAX_SCANNED_BYTES, Progress, scan_project
from gameplay_tags.authoring.schema import is_generated_schema
from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats import (
    decode,
    lines_of,
    read_project_file,
    read_redirects,
    redirect_file_beside,
)
from gameplay_tags.tag import TagDefinition

_MARKER = re.compile(rb"(?m)^(?:<{7}|={7}|>{7})")


def resolve_merge(
    project: Project, *, prefer: Side | None = None, progress: Progress = iter
) -> Workspace:
    """Merge the tag files and redirects from git's three versions, and generate the rest again.

    Uses of names that the other side renamed are rewritten. If git is stopped on a conflict, the
    resolved files are staged.

    Args:
        project: A project in a git repository, during or after a merge, rebase or cherry-pick.
        prefer: The side, as git names it, that wins a true conflict.
        progress: Wraps the list of files, as a progress bar does.

    Raises:
        AuthoringError: There are true conflicts, which it lists, or git failed.
    """
    git = Repositories(project.root)
    with Workspace._editing(project) as workspace:
        contents = {
            path: _three_versions(workspace, git.of(path), path) for path in workspace._own_files
        }
        versions = [_version(workspace, {p: c[n] for p, c in contents.items()}) for n in range(3)]

        def committed(side: int) -> Version:
            files = {path: (git.of(path).versions(path) or c)[side] for path, c in contents.items()}
            return _version(workspace, files)

        merge = Merge(versions[0], versions[1], versions[2], prefer, committed)
        if merge.conflicts:
            advice = (
                "Nothing was changed. Choose with --ours or --theirs, "
                "or mend the files by hand and run this again."
            )
            raise AuthoringError.of([*merge.conflicts, Problem("", 0, advice)])
        workspace.notes += merge.notes
        for path, (base, ours, theirs) in contents.items():
            if path in merge.files:
                _write_tags(workspace, path, ours or theirs or EMPTY_FILE, merge)
            elif git.of(path).is_unmerged(path):
                workspace._write(path, _joined_lines(workspace, path, base, ours, theirs, merge))
        _write_redirects(workspace, merge.redirects)
        snapshot = workspace.snapshot()
        workspace.notes += [finding.problem for finding in case_clashes(snapshot)]
        found = scan_project(project, snapshot.redirects, progress, workspace._read)
        workspace.notes += found.unscanned
        for path in found.constants_modules:
            if _MARKER.search(workspace._read(path, MAX_SCANNED_BYTES)):
                git.of(path).reopen(path)
        rewrite_sure_uses(workspace, found, snapshot.redirects)
        keep_bake_current(workspace)
    beside = project.baked.with_name(redirect_file_beside(project.baked.name))
    generated = [*found.constants_modules, project.baked, beside]
    generated += [project.schema] if is_generated_schema(project.schema) else []
    _stage(workspace, git, generated)
    return workspace


def _stage(workspace: Workspace, git: Repositories, generated: list[Path]) -> None:
    """In each repository that has a conflict, stage the files that are settled now."""
    settled: dict[Repository, list[Path]] = defaultdict(list)
    ours = [*workspace._own_files, *generated]
    for path in ours:
        was_unmerged = git.of(path).is_unmerged(path) and path not in workspace.project.sources
        if git.of(path).unmerged and (was_unmerged or path in workspace.changed):
            settled[git.of(path)].append(path)
    for repository, paths in settled.items():
        repository.stage(paths, only_tracked=generated)
    if any(path not in ours and (settled or git.of(path).unmerged) for path in workspace.changed):
        workspace._note("", 0, 'Uses of renamed tags were rewritten. Look, then "git add" them.')


def _three_versions(workspace: Workspace, repository: Repository, path: Path) -> list[bytes | None]:
    """A file's base, our and their contents. One that is settled is the same in all three."""
    present = workspace._read(path)
    if _MARKER.search(present):
        repository.reopen(path)
    elif not repository.is_unmerged(path):
        return [present] * 3
    if other := repository.other_name(path):
        label, other_label = map(workspace.project.label, (path, other))
        if _MARKER.search(present) or other.exists():
            message = (
                f"One side gave a file this name, and the other side named it {other_label}. "
                'Delete one with "git rm". In the other, take out any conflict markers, keeping '
                'the lines of both sides. Then "git add" it, and run this again.'
            )
            raise AuthoringError.at(label, 0, message)
    versions = repository.versions(path)
    if versions is None or any(_MARKER.search(data or b"") for data in versions):
        message = (
            "Conflict markers were committed here, and the merge that left them is past. "
            "Take them out by hand, keeping the lines of both sides, and run this again."
        )
        raise AuthoringError.at(workspace.project.label(path), 0, message)
    if b"\r\n" in present:  # As git checked it out.
        versions = [data and re.sub(rb"\r?\n", b"\r\n", data) for data in versions]
    # Git leaves one side's file, with no markers, if the other deleted it or it counts as binary.
    if present not in versions:
        with suppress(RegistryError):
            label = workspace.project.label(path)
            read_project_file(present, label)
            workspace._note(label, 0, "This was mended by hand, and is taken as it is.")
            return [present] * 3
    return versions


def _version(workspace: Workspace, contents: dict[Path, bytes | None]) -> Version:
    version, repeats = Version(), []
    for path, data in contents.items():
        label = workspace.project.label(path)
        if path.suffix.lower() == ".json":
            tags = TagFile(workspace, path, data or EMPTY_FILE).definitions()
            version.files[path] = [Entry(tag.name, tag.description, tag.flags) for tag in tags]
            continue
        for old, new, _, line in read_redirects(decode(data or b"", label), label):
            if version.redirects.setdefault(old, new) != new:
                repeats.append((old, new, label, line))
    for old, new, label, line in repeats:
        if renamed(new, version.redirects) != renamed(old, version.redirects):
            first = quote(version.redirects[old])
            message = f"{quote(old)} leads to {quote(new)}, but also to {first}. Keep one."
            raise AuthoringError.at(label, line, message)
    return version


def _write_tags(workspace: Workspace, path: Path, ours: bytes, merge: Merge) -> None:
    """Edit our version, so that its order and its layout stay."""
    tags, wanted = TagFile(workspace, path, ours), merge.files[path]
    tags.rename({tag.name: merge.present_name(tag.name) for tag in tags.definitions()})
    tags.set_all([TagDefinition(*entry) for entry in wanted.values()])
    if tags.is_changed or workspace._read(path) != ours:
        tags.save()


def _joined_lines(
    workspace: Workspace,
    path: Path,
    base: bytes | None,
    ours: bytes | None,
    theirs: bytes | None,
    merge: Merge,
) -> bytes:
    """Our lines, then their new ones. Comments are kept, and losing redirects are dropped."""
    label = workspace.project.label(path)
    was, mine, other = (lines_of(decode(data or b"", label)) for data in (base, ours, theirs))
    removed, known = set(was) - set(other), {*was, *mine}
    lines = [line for line in mine if line not in removed]
    while lines and not lines[-1]:
        lines.pop()
    kept, waiting = [], dict(merge.redirects)
    for line in lines + [line for line in other if line not in known]:
        redirects = read_redirects(line, label)
        if not redirects:
            kept.append(line)
        elif waiting.get(redirects[0].old) == redirects[0].new:
            del waiting[redirects[0].old]
            kept.append(line)
    newline = "\r\n" if b"\r\n" in workspace._read(path) else "\n"
    return "".join(line + newline for line in kept).encode()


def _write_redirects(workspace: Workspace, wanted: dict[str, str]) -> None:
    files = {p: workspace._read(p) for p in workspace._own_files if p.suffix.lower() == ".toml"}
    present = _version(workspace, dict(files)).redirects
    missing = {old: new for old, new in wanted.items() if present.get(old) != new}
    change_redirects(
        workspace, missing, {old for old in present if present[old] != wanted.get(old)}
    )
