"""An edit in progress: what it has read, and what it will write."""

from __future__ import annotations

import hashlib
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from gameplay_tags.authoring.disk import (
    Change,
    holding_edit_lock,
    refuse_unsettled_edit,
    replace_files,
)
from gameplay_tags.authoring.errors import AuthoringError, StaleEditError
from gameplay_tags.authoring.project import Project
from gameplay_tags.authoring.scanning import MAX_SCENE_BYTES, TextFile
from gameplay_tags.errors import Problem
from gameplay_tags.limits import MAX_SOURCE_BYTES
from gameplay_tags.registry import TagRegistry, TagSnapshot


class Workspace:
    """An edit of a project. It is made in memory, validated, and then written all at once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        """The project that is edited."""
        self.notes: list[Problem] = []
        """What the user should know about the edit."""
        self._own_files = project.own_files()
        self._digests: dict[Path, bytes] = {}
        self._changes: dict[Path, Change] = {}
        self._snapshot: TagSnapshot | None = None

    @classmethod
    @contextmanager
    def _editing(cls, project: Project, *, dry_run: bool = False) -> Iterator[Workspace]:
        """Hold the edit lock, and write the edit if the block ends without an error."""
        with holding_edit_lock(project.root):
            refuse_unsettled_edit(project.root)
            workspace = cls(project)
            yield workspace
            if not dry_run:
                workspace._commit()

    @property
    def changed(self) -> list[Path]:
        """The files whose contents the edit changes."""
        return [path for path, (old, new) in self._changes.items() if old != new]

    def contents(self, path: Path) -> tuple[bytes | None, bytes]:
        """The ``(before, after)`` bytes of a changed ``path``.

        ``before`` is None for a new file.
        """
        return self._changes[path]

    def _read(self, path: Path, limit: int = MAX_SOURCE_BYTES) -> bytes:
        """A file as the edit has left it so far."""
        if path in self._changes:
            return self._changes[path].new
        data = self.project.read(path, limit)
        digest = hashlib.sha256(data).digest()
        if self._digests.setdefault(path, digest) != digest:
            raise self._conflict(path)
        return data

    def _read_if_present(self, path: Path, limit: int = MAX_SOURCE_BYTES) -> bytes | None:
        return self._read(path, limit) if path in self._changes or path.exists() else None

    def _write(self, path: Path, data: bytes) -> None:
        old = (
            self._changes[path].old
            if path in self._changes
            else self._read_if_present(path, MAX_SCENE_BYTES)
        )
        self._changes[path] = Change(old, data)
        if path.parent in self.project.folders:
            self._snapshot = None
            if path not in self._own_files:
                self._own_files = self.project.own_files(adding=[*self._own_files, path])

    def _note(self, source: str, line: int, message: str) -> None:
        self.notes.append(Problem(source, line, message))

    def _registry(self) -> TagRegistry:
        """The project's tags as they would be. Raises if the edit has made them invalid."""
        registry = TagRegistry()
        registry.add_catalog(*self.project.catalogs(self._own_files, self._read))
        return registry

    def snapshot(self) -> TagSnapshot:
        """The project's tags as the edit leaves them. After a dry run, as it would leave them."""
        if self._snapshot is None:
            self._snapshot = self._registry().snapshot
        return self._snapshot

    def diff(self) -> str:
        """The edit as a unified diff."""
        import difflib

        lines: list[str] = []
        for path in self.changed:
            label = self.project.label(path)
            old, new = (
                TextFile(data or b"", label).text.splitlines() for data in self._changes[path]
            )
            if len(old) == len(new) and path not in self._own_files:
                lines += f"--- a/{label}", f"+++ b/{label}", *_line_for_line(old, new)
            else:
                lines += difflib.unified_diff(
                    old, new, f"a/{label}", f"b/{label}", lineterm="", n=1
                )
        return "\n".join(lines)

    def _commit(self) -> None:
        """Write every changed file, or none."""
        changes = {path: self._changes[path] for path in self.changed}
        try:
            self.check_writable()
            if changes:
                replace_files(self.project.root, changes, self._check_unchanged)
        except OSError as error:
            where = Path(error.filename2 or error.filename or self.project.root)
            where = where.parent if where.suffix in (".new", ".old") else where  # A staged copy.
            message = f"Cannot write here: {error.strerror}. The edit was not made."
            raise AuthoringError.at(self.project.label(where), 0, message) from error

    def check_writable(self) -> None:
        """Raise ``AuthoringError`` if a changed file is read-only, or links out of the project."""
        folders = [folder.resolve() for folder in self.project.folders]
        for path in self.changed:
            leads_away = path.is_symlink() and not self.project.holds(path)
            if leads_away and path.resolve().parent not in folders:
                message = "This links to a file outside the project, so nothing was changed."
                raise AuthoringError.at(self.project.label(path), 0, message)
            # os.replace ignores the read-only flag, which version control uses for "not checked
            # out".
            if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
                message = "The file is read-only. Check it out or unlock it; nothing was changed."
                raise AuthoringError.at(self.project.label(path), 0, message)

    def _check_unchanged(self) -> None:
        for path in self.changed:
            if (path.read_bytes() if path.exists() else None) != self._changes[path].old:
                raise self._conflict(path)

    def _conflict(self, path: Path) -> Exception:
        message = "The file changed after it was read, so nothing was written. Try again."
        return StaleEditError.at(self.project.label(path), 0, message)


def _line_for_line(old: list[str], new: list[str]) -> Iterator[str]:
    """The hunks for lines that changed in place. difflib takes minutes over a long data file."""
    changed = {n for n, line in enumerate(old) if line != new[n]}
    shown = {near for n in changed for near in (n - 1, n, n + 1)}
    for is_shown, group in groupby(range(len(old)), key=shown.__contains__):
        if is_shown:
            hunk = list(group)
            yield f"@@ -{hunk[0] + 1},{len(hunk)} +{hunk[0] + 1},{len(hunk)} @@"
            for n in hunk:
                yield from (f"-{old[n]}", f"+{new[n]}") if n in changed else (f" {old[n]}",)
