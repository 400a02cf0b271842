"""A build's generated files, as a write-ahead transaction.

The journal is written before any output, and deleted only after all output is. So wherever a build
is killed, ``recover`` knows exactly what it may delete.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gameplay_tags.authoring.bake import baked_files
from gameplay_tags.authoring.disk import holding_lock, write_new
from gameplay_tags.authoring.errors import AuthoringError
from gameplay_tags.authoring.journal import (
    JOURNAL,
    LOCK,
    MAX_JOURNAL_BYTES,
    OUTPUT_FILES,
    OUTPUT_FOLDER,
    OUTPUT_FOLDERS,
    PIPELINE,
    STATE_FOLDER,
    STATE_FOLDERS,
    Journal,
    Planned,
)
from gameplay_tags.authoring.project import Project
from gameplay_tags.errors import Problem
from gameplay_tags.formats import read_bytes
from gameplay_tags.limits import MAX_BAKED_BYTES

_STAGED = ".tmp"


@contextmanager
def generated_bake(project: Project) -> Iterator[list[Path]]:
    """Bake a project into the generated folder for a ``with`` block, which gets the two files.

    They are deleted when the block ends.

    Raises:
        AuthoringError: Another build is running, or one that was killed left files behind.
    """
    root = project.root
    files = baked_files(project.load(), root / OUTPUT_FILES[0])
    with _locked(root):
        leftovers = _entries(root, STATE_FOLDER)
        if (root / OUTPUT_FOLDER).exists():
            leftovers.append(OUTPUT_FOLDER)
        if leftovers:
            message = 'An earlier build left this. Run "gameplay-tags recover", then build again.'
            raise AuthoringError.at(leftovers[0], 0, message)
        journal = Journal(
            {name: Planned.of(files[root / name]) for name in OUTPUT_FILES},
            [folder for folder in OUTPUT_FOLDERS if not (root / folder).exists()],
        )
        try:
            (root / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
            _publish(root / JOURNAL, journal.to_bytes())
            for folder in journal.folders:
                (root / folder).mkdir()
            for path, data in files.items():
                _publish(path, data)
            yield list(files)
        finally:
            _roll_back(root)


def recover_build(root: Path) -> list[str]:
    """Delete what an interrupted build left, and return it. Anything unknown or modified raises."""
    if not os.path.lexists(root / PIPELINE):
        return []
    with _locked(root):
        return _roll_back(root)


@contextmanager
def _locked(root: Path) -> Iterator[None]:
    _refuse_links(root)
    (root / PIPELINE).mkdir(exist_ok=True)
    with holding_lock(root / LOCK, wait=0):
        yield


def _publish(path: Path, data: bytes) -> None:
    """Write a file atomically. A half-written one would look modified to ``recover``."""
    staged = path.with_name(path.name + _STAGED)
    write_new(staged, data)
    os.replace(staged, path)


def _roll_back(root: Path) -> list[str]:
    _refuse_links(root)
    journal = Journal({}, [])
    if (root / JOURNAL).exists():
        journal = Journal.parse(read_bytes(root / JOURNAL, JOURNAL, MAX_JOURNAL_BYTES))
    present = _entries(root, OUTPUT_FOLDER) + _entries(root, STATE_FOLDER)
    if kept := [
        Problem(name, 0, why) for name in present if (why := _why_kept(root, name, journal))
    ]:
        advice = 'Nothing was deleted. Move these away, then run "gameplay-tags recover".'
        raise AuthoringError.of([*kept, Problem("", 0, advice)])
    try:
        for name in present:
            if name != JOURNAL:
                (root / name).unlink()
        for folder in reversed(journal.folders or [OUTPUT_FOLDER]):
            # Another tool may have come to share the outer folder.
            if (root / folder).exists() and not _entries(root, folder):
                (root / folder).rmdir()
        (root / JOURNAL).unlink(missing_ok=True)
    except OSError as error:
        message = f'Cannot clean up: {error.strerror}. Run "gameplay-tags recover" when it is free.'
        raise AuthoringError.at(str(error.filename), 0, message) from error
    for folder in reversed(STATE_FOLDERS):
        with suppress(OSError):
            (root / folder).rmdir()
    return present


def _why_kept(root: Path, name: str, journal: Journal) -> str | None:
    if name in (JOURNAL, JOURNAL + _STAGED):
        return None
    planned = journal.files.get(name.removesuffix(_STAGED))
    if planned is None:
        return "The journal does not know of this."
    size = (root / name).stat().st_size
    if name.endswith(_STAGED):
        ours = size <= planned.size  # It may be half-written, and so has no hash to check.
    else:
        ours = size == planned.size and planned == Planned.of(
            read_bytes(root / name, name, MAX_BAKED_BYTES)
        )
    return None if ours else "This was modified after the build wrote it."


def _entries(root: Path, folder: str) -> list[str]:
    return (
        [f"{folder}/{name}" for name in sorted(os.listdir(root / folder))]
        if (root / folder).exists()
        else []
    )


def _refuse_links(root: Path) -> None:
    folders = (PIPELINE, *STATE_FOLDERS, *OUTPUT_FOLDERS)
    files = [name + suffix for name in (JOURNAL, *OUTPUT_FILES) for suffix in ("", _STAGED)]
    for name in (*folders, LOCK, *files):
        try:
            status = os.lstat(root / name)
        except FileNotFoundError:
            continue
        is_plain = stat.S_ISDIR if name in folders else stat.S_ISREG
        # On Windows, a junction is a folder with a reparse tag.
        if not is_plain(status.st_mode) or getattr(status, "st_reparse_tag", 0) == 0xA0000003:
            kind = "folder" if name in folders else "file"
            raise AuthoringError.at(
                name, 0, f"This is a link, or not a plain {kind}. Move it away."
            )
