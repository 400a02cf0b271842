"""The build journal: the fixed paths that it may name, and its format."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Final, NamedTuple

from gameplay_tags.authoring.errors import AuthoringError

PIPELINE: Final = ".buildpipeline"
LOCK: Final = f"{PIPELINE}/gameplay-tags.lock"
STATE_FOLDER: Final = f"{PIPELINE}/transactions/gameplay-tags"
STATE_FOLDERS: Final = (f"{PIPELINE}/transactions", STATE_FOLDER)
JOURNAL: Final = f"{STATE_FOLDER}/active.json"
OUTPUT_FOLDER: Final = f"{PIPELINE}/generated/gameplay-tags"
OUTPUT_FOLDERS: Final = (f"{PIPELINE}/generated", OUTPUT_FOLDER)
OUTPUT_FILES: Final = (
    f"{OUTPUT_FOLDER}/GameplayTags.bytes",
    f"{OUTPUT_FOLDER}/GameplayTags.redirects.toml",
)
MAX_JOURNAL_BYTES: Final = 2**16
_VERSION = 1


class Planned(NamedTuple):
    size: int
    sha256: str

    @classmethod
    def of(cls, data: bytes) -> Planned:
        return cls(len(data), hashlib.sha256(data).hexdigest())


class Journal(NamedTuple):
    files: Mapping[str, Planned]
    folders: list[str]
    """The folders that did not exist before, parents first."""

    def to_bytes(self) -> bytes:
        files = [{"path": path, **planned._asdict()} for path, planned in self.files.items()]
        document = {"version": _VERSION, "folders": self.folders, "files": files}
        return json.dumps(document, indent=2).encode() + b"\n"

    @classmethod
    def parse(cls, data: bytes) -> Journal:
        """Read a journal. It is trusted only for sizes and hashes: its paths must be ours."""
        try:
            document = json.loads(data)
            version, folders, files = document["version"], document["folders"], document["files"]
            planned = [(file["path"], Planned(file["size"], file["sha256"])) for file in files]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise _refused("It is damaged") from None
        if version != _VERSION:
            raise _refused("Another release wrote it")
        ours = (list(OUTPUT_FOLDERS), [OUTPUT_FOLDER])
        if folders not in ours or tuple(path for path, _ in planned) != OUTPUT_FILES:
            raise _refused("It names paths other than the fixed ones")
        if not all(type(size) is int and isinstance(sha256, str) for _, (size, sha256) in planned):
            raise _refused("It is damaged")
        return cls(dict(planned), folders)


def _refused(cause: str) -> Exception:
    advice = f"Look through {PIPELINE}, and delete by hand what you do not need."
    return AuthoringError.at(JOURNAL, 0, f"{cause}, so nothing was deleted. {advice}")
