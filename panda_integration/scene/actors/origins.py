"""Which node of which file an actor came from, so that an edit can go back there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from panda3d.core import PandaNode

from panda_integration.scene.graph import children_of, name_of

Address: TypeAlias = tuple[tuple[str, int, int], ...]
"""Each step down from a model's root: name, index among same-named siblings, and their count."""


class Origin(NamedTuple):
    file: str
    """The file's name in Panda3D's path syntax."""
    address: Address | None
    """None for a node that the game added to the model at run time."""


def addresses(root: PandaNode) -> Iterator[tuple[PandaNode, Address]]:
    """Each node of a model with its address. An instanced one has only its first."""
    stack: list[tuple[PandaNode, Address]] = [(root, ())]
    seen = set()
    while stack:
        node, address = stack.pop()
        if node in seen:
            continue
        seen.add(node)
        yield node, address
        if children := children_of(node):
            namesakes = Counter(name_of(child) for child in children)
            left = namesakes.copy()
            for child in reversed(children):
                left[name := name_of(child)] -= 1
                stack.append((child, (*address, (name, left[name], namesakes[name]))))
