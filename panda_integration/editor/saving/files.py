"""A level's file on the disk: reading it, trying new contents, and replacing it."""

from __future__ import annotations

import gzip
import os
import secrets
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from panda3d.core import PandaNode

import gameplay_tags as gt
from panda_integration.filenames import to_filename
from panda_integration.scene import forget_cached, load_afresh

_PACKERS = {".pz": zlib, ".gz": gzip}


class LevelFile:
    """A level file. Contents are decompressed and compressed if it is a ``.pz`` or ``.gz``."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._packer = _PACKERS.get(path.suffix.lower())
        self.suffix = (path.with_suffix("") if self._packer else path).suffix.lower()
        self._stored = path.read_bytes() if path.exists() else None

    def refusal(self, why: str) -> gt.GameplayTagError:
        return gt.GameplayTagError(f"{self.path}: {why} Nothing was changed.")

    def read(self) -> bytes:
        if self._stored is None:
            raise self.refusal("The file is gone, or is inside an archive.")
        try:
            return bytes(self._packer.decompress(self._stored)) if self._packer else self._stored
        except (zlib.error, gzip.BadGzipFile, EOFError) as error:
            raise self.refusal(f"It cannot be unpacked: {error}.") from None

    def load(self, data: bytes) -> PandaNode:
        """Load the model that the game would get if the file contained ``data``."""
        # In the same folder, so that relative paths resolve.
        with self._staged(self.path, data, self.suffix) as scratch:
            model = load_afresh(to_filename(scratch))
        if model is None:
            raise self.refusal("Panda3D cannot load it.")
        return model

    def replace(self, data: bytes) -> None:
        target = Path(os.path.realpath(self.path))  # A link stays a link.
        # os.replace ignores the read-only flag, which version control uses for "not checked out".
        if target.exists() and not target.stat().st_mode & stat.S_IWUSR:
            raise self.refusal("The file is read-only. Check it out or unlock it.")
        packed = self._packer.compress(data) if self._packer else data
        with self._staged(target, packed, ".new") as staged:
            if (target.read_bytes() if target.exists() else None) != self._stored:
                raise self.refusal("Another program has just changed it.")
            if self._stored is not None:
                staged.chmod(stat.S_IMODE(target.stat().st_mode))
            os.replace(staged, target)
        forget_cached(to_filename(self.path))

    @contextmanager
    def _staged(self, beside: Path, data: bytes, suffix: str) -> Iterator[Path]:
        staged = beside.with_name(f".{beside.name[:80]}.{secrets.token_hex(4)}{suffix}")
        try:
            with open(staged, "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if staged.read_bytes() != data:
                raise self.refusal("What was written did not read back.")
            yield staged
        except OSError as error:
            raise self.refusal(f"It cannot be written: {error.strerror or error}.") from error
        finally:
            staged.unlink(missing_ok=True)
