"""Writing files so that a failure part-way loses nothing."""

from __future__ import annotations

import os
import secrets
import stat
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple


class Change(NamedTuple):
    old: bytes | None
    """None for a file that does not exist yet."""
    new: bytes


def write_new(path: Path, data: bytes) -> None:
    """Create a file that does not exist, and flush it to the disk."""
    with open(path, "xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def replace_files(changes: Mapping[Path, Change], last_check: Callable[[], None]) -> None:
    """Replace every file, or none.

    New and old contents are both staged first, so that neither replacing nor putting back needs
    space on the disk. If putting back fails too, the ``.old`` copy stays beside its file.
    """
    staged: list[tuple[Path, Path, Path | None]] = []
    spare: list[Path] = []

    def stage(target: Path, data: bytes, suffix: str) -> Path:
        spare.append(
            path := target.with_name(f".{target.name[:80]}.{secrets.token_hex(4)}{suffix}")
        )
        write_new(path, data)
        if target.exists():
            path.chmod(stat.S_IMODE(target.stat().st_mode))
        return path

    def put_back(target: Path, backup: Path | None) -> None:
        if backup is None:
            target.unlink()
        else:
            spare.remove(backup)
            os.replace(backup, target)

    try:
        for path, (old, new) in changes.items():
            target = Path(os.path.realpath(path))  # A link stays a link.
            target.parent.mkdir(parents=True, exist_ok=True)
            backup = None if old is None or len(changes) == 1 else stage(target, old, ".old")
            staged.append((target, stage(target, new, ".new"), backup))
        last_check()
        with ExitStack() as undo:
            for target, replacement, backup in staged:
                os.replace(replacement, target)
                if len(changes) > 1:
                    undo.callback(put_back, target, backup)
            undo.pop_all()
    finally:
        for path in spare:
            with suppress(OSError):
                path.unlink()
