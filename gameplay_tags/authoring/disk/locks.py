"""Locks between processes."""

from __future__ import annotations

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from pathlib import Path

from gameplay_tags.authoring.errors import AuthoringError


@contextmanager
def holding_lock(path: Path, wait: float) -> Iterator[None]:
    """Hold a lock between processes. The system releases it if this one dies."""
    filelock = import_module("filelock")  # By name, or every frozen game would carry it.
    try:
        lock = filelock.FileLock(path).acquire(timeout=wait)
    except filelock.Timeout:
        raise AuthoringError(
            "Another edit or build is running. Try again when it has ended."
        ) from None
    with lock:
        yield


def holding_edit_lock(root: Path) -> AbstractContextManager[None]:
    """Wait for a project's other edits. The lock's file lies outside the project."""
    owner = f"{root}\0{os.path.expanduser('~')}".encode(errors="surrogatepass")
    name = f"gameplay-tags-{hashlib.sha256(owner).hexdigest()[:16]}.lock"
    return holding_lock(Path(tempfile.gettempdir(), name), wait=60)
