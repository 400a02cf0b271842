"""What sources hand to a registry."""

from __future__ import annotations

import enum
from collections.abc import Iterable
from typing import NamedTuple, Protocol, TypeAlias


class TagFlags(enum.IntFlag):
    """Editor hints stored with a tag."""

    NONE = 0
    """An ordinary tag."""
    HIDE_IN_EDITOR = 1
    """Pickers leave it out unless asked."""


class TagDefinition(NamedTuple):
    """A tag's name, description and flags. ``source`` and ``line`` say where it is defined."""

    name: str
    description: str = ""
    flags: TagFlags = TagFlags.NONE
    source: str = ""
    line: int = 0


class TagRedirect(NamedTuple):
    """A rename from an ``old`` name to a ``new`` one, written at a ``line`` of a ``source``."""

    old: str
    new: str
    source: str = ""
    line: int = 0


class TagReference(NamedTuple):
    """A use of a tag's name, at a ``line`` of a ``source``. The tag is defined elsewhere."""

    name: str
    source: str = ""
    line: int = 0


class TagCatalog(Protocol):
    """A named source of tags. A registry reads it again at each reload."""

    @property
    def name(self) -> str:
        """What messages call this source."""

    def definitions(self) -> Iterable[str | TagDefinition | TagRedirect]:
        """Yield the tags, and any redirects."""


# The fields of a TagDefinition. Plain tuples are several times cheaper to make in bulk.
Row: TypeAlias = tuple[str, str, int, str, int]
