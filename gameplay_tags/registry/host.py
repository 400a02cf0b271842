"""What a registry needs from an engine."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import NamedTuple, Protocol

from gameplay_tags.tag import TagCatalog, TagRedirect


class BakedTags(NamedTuple):
    """Baked ``data``, the ``source`` that messages name, and the ``redirects`` beside it."""

    data: bytes
    source: str = "baked data"
    redirects: tuple[TagRedirect, ...] = ()


class HostPlatform(Protocol):
    """The engine interface that a registry uses. Subclass it and override what you need."""

    def is_playing(self) -> bool:
        """While true, a reload keeps indices and removed tags."""
        return False

    def is_loading(self) -> bool:
        """While true, looking up an unknown name raises an error that says tags are loading."""
        return False

    def read_baked(self) -> BakedTags | None:
        """The baked tags, if this host runs from them."""
        return None

    def settings_folder(self) -> str | PathLike[str] | None:
        """A folder of ``*.json`` tag files and ``redirects.toml``."""
        return None

    def project_sources(self) -> Iterable[TagCatalog]:
        """Any other sources of the project."""
        return ()
