"""The files that a game ships in place of its tag sources."""

from __future__ import annotations

from pathlib import Path

from gameplay_tags.formats import redirect_file_beside, write_redirects
from gameplay_tags.registry import TagRegistry


def baked_files(registry: TagRegistry, path: Path) -> dict[Path, bytes]:
    """The baked file and the redirect file beside it. They are the same on every machine."""
    redirects = write_redirects(registry.snapshot.redirects).encode()
    return {path: registry.bake(), path.with_name(redirect_file_beside(path.name)): redirects}
