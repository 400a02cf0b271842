"""Comparing two versions of a game's tags."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from gameplay_tags.authoring.errors import AuthoringError
from gameplay_tags.authoring.project import SETTINGS_FILE, Project, find_root
from gameplay_tags.formats import decode, read_bytes, read_redirects, redirect_file_beside
from gameplay_tags.limits import MAX_BAKED_BYTES
from gameplay_tags.registry import BakedTags, TagRegistry, TagSnapshot


class Comparison(NamedTuple):
    """How one version of a game's tags differs from an earlier one."""

    added: list[str]
    """The new names, not counting the new names of renamed tags."""
    renamed: dict[str, str]
    """Each old name, and what that tag is called now."""
    lost: list[str]
    """Names, present or former, that old saves may hold and that no longer resolve."""
    repurposed: list[str]
    """Former names that now lead to another tag."""
    edited: list[str]
    """Tags whose description or flags differ."""
    same_manifest: bool
    """Whether the two can exchange compact packets."""

    @property
    def old_saves_load(self) -> bool:
        """Whether the old version's saves, and its portable packets, still load."""
        return not self.lost and not self.repurposed


def load_version(path: Path) -> TagSnapshot:
    """The tags at a path: a baked file with its redirects, or a project's folder."""
    if path.name == SETTINGS_FILE:
        path = path.parent
    if path.is_dir():
        # Only "." may be a subfolder of a project. Any other subfolder could lead to comparing a
        # project with itself.
        if path.samefile(".") or find_root(path) == Path(os.path.abspath(path)):
            return Project.find(path).load().snapshot
        raise AuthoringError.at(str(path), 0, "This folder is no project. Name a baked file in it.")
    data = read_bytes(path, str(path), MAX_BAKED_BYTES)
    beside = path.with_name(redirect_file_beside(path.name))
    text = decode(read_bytes(beside, str(beside)), str(beside)) if beside.exists() else ""
    registry = TagRegistry()
    registry.load_baked(BakedTags(data, str(path), tuple(read_redirects(text, str(beside)))))
    return registry.snapshot


def compare(old: TagSnapshot, new: TagSnapshot) -> Comparison:
    """What changed from the old tags to the new, and whether old saves still load."""
    names = [tag.name for tag in old.in_name_order()]
    former = sorted(name for name in old.redirects if old.find(name))
    renamed = {name: tag.name for name in names if name not in new and (tag := new.find(name))}
    arrived = set(renamed.values())
    return Comparison(
        added=[
            tag.name for tag in new.in_name_order() if tag not in old and tag.name not in arrived
        ],
        renamed=renamed,
        lost=[name for name in names + former if new.find(name) is None],
        repurposed=[n for n in former if new.find(n) not in (None, new.find(old.redirects[n]))],
        edited=[
            name
            for name in names
            if name in new
            and (old.description(name), old.flags(name)) != (new.description(name), new.flags(name))
        ],
        same_manifest=old.manifest_hash == new.manifest_hash,
    )
