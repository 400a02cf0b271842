"""What a merge needs from git."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from gameplay_tags.authoring.errors import AuthoringError

# Git sets these for an alias or a hook. They are valid only in the folder that git ran it in.
_FOR_ONE_FOLDER = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")


class Repositories:
    """A project's repository, and any others that hold its files, such as submodules."""

    def __init__(self, root: Path) -> None:
        self._main = Repository(root)
        self._by_top = {self._main.top: self._main}

    def of(self, path: Path) -> Repository:
        folders = path.resolve().parents
        top = next((one for one in folders if (one / ".git").exists()), self._main.top)
        if top not in self._by_top:
            self._by_top[top] = Repository(top)
        return self._by_top[top]


class Repository:
    """The git repository that holds a folder."""

    def __init__(self, folder: Path) -> None:
        self.top = folder
        self.top = Path(os.fsdecode(self._run("rev-parse", "--show-toplevel").rstrip(b"\r\n")))
        self.top = self.top.resolve()
        self.unmerged = self._stages("--unmerged")
        """For each file in conflict, the IDs of its base, our and their version, if it has them."""

    def versions(self, path: Path) -> list[bytes | None] | None:
        """The base, our and their contents of a file, or None if git shows no merge."""
        blobs = self.unmerged.get(path.resolve()) or self._committed(path)
        if blobs is None:
            return None
        return [self._run("cat-file", "blob", blob) if blob else None for blob in blobs]

    def other_name(self, path: Path) -> Path | None:
        """If both sides renamed a file, and this is one of its new names, the other."""
        stages = self.unmerged.get(path.resolve())
        if stages is None or stages.count(None) < 2:
            return None
        mirrored = [stages[0], stages[2], stages[1]]
        others = [one for one, its in self.unmerged.items() if its == mirrored != stages]
        return next(iter(others), None)

    def reopen(self, path: Path) -> None:
        """Count a file as in conflict though it was staged, if git still has its versions."""
        if self.is_unmerged(path):
            return
        if blobs := self._stages("--resolve-undo").get(path.resolve()) or self._committed(path):
            self.unmerged[path.resolve()] = blobs

    def is_unmerged(self, path: Path) -> bool:
        return path.resolve() in self.unmerged

    def stage(self, paths: Collection[Path], *, only_tracked: Collection[Path]) -> None:
        """Add files to the index. A generated file that git does not track stays out of it."""
        tracked = {
            self.top / os.fsdecode(name) for name in self._run("ls-files", "-z").split(b"\0")
        }
        chosen = [
            path.resolve()
            for path in paths
            if path not in only_tracked or path.resolve() in tracked
        ]
        if inside := [str(path) for path in chosen if path.is_relative_to(self.top)]:
            self._run("--literal-pathspecs", "add", "--", *inside)

    def _stages(self, option: str) -> dict[Path, list[str | None]]:
        stages: dict[Path, list[str | None]] = {}
        for entry in filter(None, self._run("ls-files", option, "-z").split(b"\0")):
            details, _, name = os.fsdecode(entry).partition("\t")
            _, blob, stage = details.split()
            stages.setdefault(self.top / name, [None, None, None])[int(stage) - 1] = blob
        return stages

    def _committed(self, path: Path) -> list[str | None] | None:
        """The IDs of a file's versions in the merge that is under way, or was just committed."""
        if not self._commits or not path.resolve().is_relative_to(self.top):
            return None
        name = path.resolve().relative_to(self.top).as_posix()
        return [commit and self._id(f"{commit}:{name}") for commit in self._commits]

    @cached_property
    def _commits(self) -> list[str | None]:
        if theirs := self._id("MERGE_HEAD"):
            return [self._answer("merge-base", "HEAD", theirs), "HEAD", theirs]
        if theirs := self._id("CHERRY_PICK_HEAD") or self._id("REBASE_HEAD"):
            return [self._id(f"{theirs}^"), "HEAD", theirs]
        if theirs := self._id("HEAD^2"):
            return [self._answer("merge-base", "HEAD^1", theirs), "HEAD^1", theirs]
        return []

    def _id(self, revision: str) -> str | None:
        return self._answer("rev-parse", "--verify", "--quiet", revision)

    def _answer(self, *words: str) -> str | None:
        """What git prints, or None where it fails because there is no such thing."""
        try:
            return self._run(*words).decode().strip()
        except AuthoringError:
            return None

    def _run(self, *words: str) -> bytes:
        kept = {name: value for name, value in os.environ.items() if name not in _FOR_ONE_FOLDER}
        try:
            done = subprocess.run(["git", *words], cwd=self.top, env=kept, capture_output=True)
        except FileNotFoundError:
            raise AuthoringError("This needs git, which was not found.") from None
        if done.returncode:
            raise AuthoringError(f"git: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout
