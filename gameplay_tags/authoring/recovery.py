"""Repairs a project after an edit or a build was killed."""

from __future__ import annotations

import os
from pathlib import Path

from gameplay_tags.authoring.disk import holding_edit_lock, settle_edit
from gameplay_tags.authoring.transaction import recover_build


def recover(project_root: str | os.PathLike[str]) -> list[str]:
    """Undo an interrupted edit, and delete what an interrupted build left.

    Args:
        project_root: The project's folder.

    Returns:
        A line for each thing that was done.

    Raises:
        AuthoringError: A file is unknown, or was modified since. It is named, and nothing is lost.
    """
    root = Path(project_root).resolve()
    with holding_edit_lock(root):
        undone = settle_edit(root)
    return undone + [f"Removed {name}" for name in recover_build(root)]
