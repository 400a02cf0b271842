"""Replacing several files as one, so that a failure or a kill at any step loses nothing.

A journal is written first and deleted last. Each file's new and old contents are staged beside it,
so that neither replacing nor restoring needs disk space. The edit is complete once every new copy
is in place. Until then, ``settle_edit`` undoes it.
"""

from __future__ import annotations

import hashlib
import json
import os
import secrets
import stat
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Final, NamedTuple

from gameplay_tags.authoring.errors import AuthoringError
from gameplay_tags.errors import Problem

EDIT_JOURNAL: Final = ".gameplay-tags-edit.json"
_STAGED_JOURNAL = f"{EDIT_JOURNAL}.new"
_VERSION = 1


class Change(NamedTuple):
    """A file's contents before and after an edit."""

    old: bytes | None
    """None for a file that does not exist yet."""
    new: bytes


class _Entry(NamedTuple):
    target: Path
    old_hash: str | None
    new_hash: str
    token: str

    def copy(self, suffix: str) -> Path:
        name = self.target.name
        # A long name is cut, to stay within the file system's limit.
        short = name if len(name) <= 48 else name[:40] + _hash(os.fsencode(name))[:8]
        return self.target.with_name(f".{short}.{self.token}{suffix}")

    def present_hash(self) -> str | None:
        return _hash(self.target.read_bytes()) if self.target.is_file() else None


def write_new(path: Path, data: bytes) -> None:
    """Create a file that does not exist, and flush it to the disk."""
    with open(path, "xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def has_unsettled_edit(root: Path) -> bool:
    """Whether an edit is writing to a project, or was killed while it did."""
    return os.path.lexists(root / EDIT_JOURNAL) or os.path.lexists(root / _STAGED_JOURNAL)


def refuse_unsettled_edit(root: Path) -> None:
    """Raise if an edit was killed. The caller holds the edit lock."""
    if has_unsettled_edit(root):
        raise AuthoringError('An earlier edit was interrupted. Run "gameplay-tags recover".')


def replace_files(
    root: Path, changes: Mapping[Path, Change], last_check: Callable[[], None]
) -> None:
    """Replace every file, or none. ``last_check`` may raise, just before the first is replaced."""
    token = secrets.token_hex(4)
    entries = {  # By its real path, so that a link stays a link.
        _Entry(
            Path(os.path.realpath(path)), None if old is None else _hash(old), _hash(new), token
        ): (old, new)
        for path, (old, new) in changes.items()
    }
    root.mkdir(parents=True, exist_ok=True)
    folders = sorted({f for entry in entries for f in entry.target.parents if not f.exists()})
    journal = {
        "version": _VERSION,
        "token": token,
        "folders": [_relative(folder, root) for folder in folders],
        "files": [[_relative(e.target, root), e.old_hash, e.new_hash] for e in entries],
    }
    try:
        write_new(root / _STAGED_JOURNAL, json.dumps(journal, indent=2).encode())
        os.replace(root / _STAGED_JOURNAL, root / EDIT_JOURNAL)
        for folder in folders:
            folder.mkdir()
        for entry, (old, new) in entries.items():
            for suffix, data in ((".new", new), (".old", old or b"")):
                write_new(entry.copy(suffix), data)
                if old is not None:
                    entry.copy(suffix).chmod(stat.S_IMODE(entry.target.stat().st_mode))
        last_check()
        for entry in entries:
            os.replace(entry.copy(".new"), entry.target)
    finally:
        settle_edit(root)


def settle_edit(root: Path) -> list[str]:
    """Undo an edit that is half made, clean up after it, and say what was done.

    The journal is not trusted: a file is touched only if its old copy is beside it.
    """
    if not has_unsettled_edit(root):
        return []
    try:
        (root / _STAGED_JOURNAL).unlink(missing_ok=True)
        entries, folders = _read_journal(root) if os.path.lexists(root / EDIT_JOURNAL) else ([], [])
        is_made = bool(entries) and all(
            not entry.copy(".new").exists() and entry.present_hash() != entry.old_hash
            for entry in entries
        )
        restored = [] if is_made else _put_back(entries, root)
        # Old copies first: one with no new copy beside it means that the file was replaced.
        for suffix in (".old", ".new"):
            for entry in entries:
                entry.copy(suffix).unlink(missing_ok=True)
        for folder in reversed(folders):
            with suppress(OSError):  # It is in use.
                folder.rmdir()
        (root / EDIT_JOURNAL).unlink(missing_ok=True)
    except OSError as error:
        message = f'Cannot clean up: {error.strerror}. Run "gameplay-tags recover" when it is free.'
        raise AuthoringError.at(str(error.filename2 or error.filename), 0, message) from error
    if is_made:
        return ["The interrupted edit had written all of its files, and stands."]
    return [*restored, "The interrupted edit is undone. Run it again."]


def _put_back(entries: list[_Entry], root: Path) -> list[str]:
    replaced = [
        entry
        for entry in entries
        if entry.copy(".old").exists()
        and not entry.copy(".new").exists()
        and entry.present_hash() != entry.old_hash
    ]
    if edited := [entry for entry in replaced if entry.present_hash() != entry.new_hash]:
        raise AuthoringError.of(
            Problem(
                _relative(entry.target, root),
                0,
                "This was changed after the edit was interrupted, so nothing was undone. Take what "
                f"you need from {entry.copy('.old').name} beside it, delete that copy, and run "
                '"gameplay-tags recover" again.',
            )
            for entry in edited
        )
    for entry in replaced:
        if entry.old_hash is None:
            entry.target.unlink()
        else:
            os.replace(entry.copy(".old"), entry.target)
    return [f"Put back {_relative(entry.target, root)}" for entry in replaced]


def _read_journal(root: Path) -> tuple[list[_Entry], list[Path]]:
    try:
        journal = json.loads((root / EDIT_JOURNAL).read_bytes())
        token = bytes.fromhex(journal["token"]).hex()
        entries = [_Entry(root / name, old, new, token) for name, old, new in journal["files"]]
        folders = [root / name for name in journal["folders"]]
        if journal["version"] == _VERSION and all(entry.copy(".old") for entry in entries):
            return entries, [f for f in folders if any(f in e.target.parents for e in entries)]
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    message = (
        "It is damaged, or another release wrote it, so nothing was undone. Each file's earlier "
        "contents lie beside it, in a hidden .old file. Put those back, and delete this file."
    )
    raise AuthoringError.at(EDIT_JOURNAL, 0, message)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _relative(path: Path, root: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
