"""What the commands print. User text is escaped, and never read as markup or control codes."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from gameplay_tags.authoring import Comparison, Finding, Workspace
from gameplay_tags.errors import place, printable
from gameplay_tags.registry import TagSnapshot
from gameplay_tags.tag import GameplayTag

_MANY_FILES = 100
_MANY_BYTES = 4 * 2**20


def say(*lines: object, error: bool = False) -> None:
    text = "\n".join(printable(part) for line in lines for part in str(line).split("\n"))
    if lines:
        print(text, file=sys.stderr if error else sys.stdout)


def progress(paths: Sequence[Path]) -> Iterator[Path]:
    """A bar on a terminal. Elsewhere Click prints the label alone, for the log."""
    if len(paths) < _MANY_FILES and sum(map(_size, paths)) < _MANY_BYTES:
        yield from paths
        return
    with click.progressbar(paths, label=f"Scanning {len(paths):,} files", file=sys.stderr) as bar:
        yield from bar


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def report(workspace: Workspace) -> None:
    say(*dict.fromkeys(map(str, workspace.notes)))
    say(*(f"Wrote {workspace.project.label(path)}" for path in workspace.changed))
    if not workspace.changed:
        say("Nothing needed to change.")
    project = workspace.project
    has_new_tags = any(path.parent in project.folders for path in workspace.changed)
    if has_new_tags and project.has_own_bake() and project.baked not in workspace.changed:
        say(f'Run "gameplay-tags bake" to bring {project.label(project.baked)} up to date.')


def findings_as_json(findings: Sequence[Finding]) -> str:
    entries = [{"kind": kind, **problem._asdict(), "tag": tag} for kind, problem, tag in findings]
    return json.dumps(entries, indent=2)


def tree(snapshot: TagSnapshot, tags: Sequence[GameplayTag]) -> list[str]:
    names = ["  " * (tag.depth - 1) + tag.name for tag in tags]
    width = min(48, max(map(len, names), default=0))
    lines = []
    for name, tag in zip(names, tags, strict=True):
        sources = ", ".join(place(one.source, one.line) for one in snapshot.definitions(tag))
        parts = [
            printable(snapshot.description(tag)),
            "(hidden)" if snapshot.flags(tag) else "",
            sources and f"[{sources}]",
        ]
        lines.append(f"{name:{width}}  {' '.join(filter(None, parts))}".rstrip())
    return lines


def as_json(snapshot: TagSnapshot, tags: Sequence[GameplayTag], redirects: dict[str, str]) -> str:
    entries = {
        tag.name: {
            "description": snapshot.description(tag),
            "flags": int(snapshot.flags(tag)),
            "stable_id": f"{tag.stable_id:016x}",
            "implied": not (definitions := snapshot.definitions(tag)),
            "sources": [place(one.source, one.line) for one in definitions],
        }
        for tag in tags
    }
    return json.dumps({"tags": entries, "redirects": redirects}, indent=2)


def verdict(change: Comparison) -> list[str]:
    lines = [f"added      {name}" for name in change.added]
    lines += [f"renamed    {old} -> {new}" for old, new in change.renamed.items()]
    lines += [f"removed    {name}" for name in change.lost]
    lines += [f"repurposed {name}" for name in change.repurposed]
    lines += [f"edited     {name}" for name in change.edited]
    if change.old_saves_load:
        lines.append("Old saves: they load.")
    else:
        lines.append(
            "Old saves: those that hold a removed or repurposed name break. Add redirects."
        )
    if change.same_manifest:
        lines.append("Old peers: they work; the tags and redirects are the same.")
    elif change.old_saves_load:
        lines.append(
            "Old peers: compact packets are refused. Their portable packets can be read, "
            "but they cannot read an added or renamed tag."
        )
    else:
        lines.append("Old peers: they do not work.")
    return lines
