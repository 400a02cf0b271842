"""What a merge needs from git."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from ..errors import AuthoringError


class Repository:
    """The git repository that holds a folder."""

    def __init__(self, folder: Path) -> None:
        self._top = folder
        self._top = Path(os.fsdecode(self._run("rev-parse", "--show-toplevel").rstrip(b"\r\n")))
        self._top = self._top.resolve()
        self.unmerged: dict[Path, list[str | None]] = {}
        """For each file in conflict, the IDs of its base, our and their version, if it has them."""
        for entry in filter(None, self._run("ls-files", "--unmerged", "-z").split(b"\0")):
            details, _, name = os.fsdecode(entry).partition("\t")
            _, blob, stage = details.split()
            self.unmerged.setdefault(self._top / name, [None, None, None])[int(stage) - 1] = blob

    def versions(self, path: Path) -> list[bytes | None]:
        """The base, our and their contents of a file that is in conflict."""
        blobs = self.unmerged[path.resolve()]
        return [self._run("cat-file", "blob", blob) if blob else None for blob in blobs]

    def is_unmerged(self, path: Path) -> bool:
        return path.resolve() in self.unmerged

    def stage(self, paths: Collection[Path], *, only_tracked: Collection[Path]) -> None:
        """Add files to the index. A generated file that git does not track stays out of it."""
        tracked = {
            self._top / os.fsdecode(name) for name in self._run("ls-files", "-z").split(b"\0")
        }
        chosen = [
            path.resolve()
            for path in paths
            if path not in only_tracked or path.resolve() in tracked
        ]
        if inside := [str(path) for path in chosen if path.is_relative_to(self._top)]:
            self._run("--literal-pathspecs", "add", "--", *inside)

    def _run(self, *words: str) -> bytes:
        try:
            done = subprocess.run(["git", *words], cwd=self._top, capture_output=True)
        except FileNotFoundError:
            raise AuthoringError("This needs git, which was not found.") from None
        if done.returncode:
            raise AuthoringError(f"git: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout
