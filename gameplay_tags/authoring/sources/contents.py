"""What a reader gives back."""

from __future__ import annotations

from dataclasses import dataclass, field

from gameplay_tags.errors import Problem
from gameplay_tags.tag import TagDefinition, TagRedirect


@dataclass
class Contents:
    """A file's tags and redirects, and notes on what was changed or passed over."""

    definitions: list[TagDefinition] = field(default_factory=list)
    redirects: list[TagRedirect] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    from_unreal: bool = False
    """Whether the names follow Unreal's rules, and may need repair."""
