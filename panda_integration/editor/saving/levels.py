"""Builds a level's new contents, and verifies them before its file is replaced."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from panda3d.core import PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, join_names, split_names
from panda_integration.editor.saving.files import LevelFile
from panda_integration.editor.saving.formats import FORMATS
from panda_integration.filenames import to_filename
from panda_integration.scene import Address, AnyPath, addresses, encode_bam, stored_names


class Edit(NamedTuple):
    """How many counts of each tag one node of a file gains or, below zero, loses."""

    address: Address | None
    counts: Mapping[gt.GameplayTag, int]


def save_edits(source: Path, target: Path, edits: Sequence[Edit]) -> list[bool]:
    """Write a level with only these edits made. Returns, for each, whether the file has its node.

    Raises:
        GameplayTagError: It could not be done, and no file was changed.
    """
    level = LevelFile(source)
    destination = level if target == source else LevelFile(target)
    if level.suffix not in FORMATS:
        raise level.refusal(f"Tags can be saved only in {', '.join(FORMATS)} files.")
    if destination.suffix != level.suffix:
        raise destination.refusal(f"The name must end in {level.suffix}.")
    data = level.read()
    model = level.load(data)
    nodes = _by_address(model)
    texts = {
        address: text
        for address, counts in edits
        if address in nodes and (text := _edited(nodes[address], counts)) is not None
    }
    if not texts:
        return [False] * len(edits)
    contents = FORMATS[level.suffix](data, [nodes[address] for address in texts])
    # Only the loader knows which place becomes which node, so each is first tagged with its number.
    numbers = {f"place{number}": number for number in range(len(contents))}
    numbered = _by_address(level.load(contents.with_tags({n: m for m, n in numbers.items()})))
    places = {
        address: numbers[marker]
        for address in texts
        if address in numbered and (marker := numbered[address].get_tag(KEY)) in numbers
    }
    if places:
        new = contents.with_tags({number: texts[address] for address, number in places.items()})
        for address in places:
            nodes[address].set_tag(KEY, texts[address])
        _prove(level, new, model)
        destination.replace(new)
    return [edit.address in places for edit in edits]


def export_branch(root: AnyPath, target: Path) -> None:
    """Write a branch that came from no file to a ``.bam`` file, as it is now.

    Raises:
        GameplayTagError: It could not be done, and no file was changed.
    """
    level = LevelFile(target)
    if level.suffix != ".bam":
        raise level.refusal("The name must end in .bam.")
    data = encode_bam(root.node(), to_filename(target))
    _prove(level, data, root.node())
    level.replace(data)


def _by_address(model: PandaNode) -> dict[Address | None, PandaNode]:
    return {address: node for node, address in addresses(model)}


def _edited(node: PandaNode, counts: Mapping[gt.GameplayTag, int]) -> str | None:
    """The node's text after an edit, or None if it lacks a tag that it should lose."""
    names = split_names(node.get_tag(KEY))
    for tag, count in counts.items():
        spellings = [name for name in names if gt.try_request(name) is tag]
        if len(spellings) < -count:
            return None
        for name in spellings[: max(0, -count)]:
            names.remove(name)
        names += [tag.name] * max(0, count)
    return join_names(names)


def _prove(level: LevelFile, data: bytes, expected: PandaNode) -> None:
    if stored_names(level.load(data)) != stored_names(expected):
        raise level.refusal("The new level did not read back with the right tags.")
