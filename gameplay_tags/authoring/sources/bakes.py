"""A baked file as a source, which is how a mod knows the tags of its game."""

from __future__ import annotations

from gameplay_tags.authoring.sources.contents import Contents
from gameplay_tags.formats import read_baked
from gameplay_tags.tag import TagDefinition


def read_bake(data: bytes, source: str) -> Contents:
    """Its tags. A bake spells out implied parents, and here they are implied again."""
    rows = read_baked(data, source)
    parents = {name.rpartition(".")[0] for name, *_ in rows}
    return Contents(
        [
            TagDefinition(name, description, flags, source)  # type: ignore[arg-type]
            for name, description, flags, _, _ in rows
            if description or flags or name not in parents
        ]
    )
