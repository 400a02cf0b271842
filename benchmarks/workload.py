"""The tags and actors that the benchmarks share, made from a seed."""

from __future__ import annotations

import random
import string
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from direct.showbase.ShowBase import ShowBase
from panda3d.core import NodePath, load_prc_file_data

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.formats.baked import write_baked
from gameplay_tags.tag.names import lineage

QUERY = "Team.Enemy & (Class.Mage | Class.Rogue) & !State.CrowdControl & !State.Dead"
STUNNED = "State.CrowdControl.Stunned"
_TEAMS = ["Team.Enemy", "Team.Enemy", "Team.Enemy", "Team.Player", "Team.Neutral"]
_CLASSES = ["Class.Mage", "Class.Rogue", "Class.Warrior", "Class.Cleric"]


def tag_names(count: int, rng: random.Random) -> list[str]:
    """Exactly ``count`` names, up to 4 deep, parents included."""

    def word() -> str:
        return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 9))).title()

    names = dict.fromkeys(
        parent for name in [*_TEAMS, *_CLASSES, STUNNED, "State.Dead"] for parent in lineage(name)
    )
    parents = [word() for _ in range(5)]
    names |= dict.fromkeys(parents)
    while len(names) < count:
        name = f"{rng.choice(parents)}.{word()}"
        names[name] = None
        if (name.count(".") == 1 and len(parents) < count / 50) or (
            name.count(".") == 2 and rng.random() < 0.02
        ):
            parents.append(name)
    return list(names)


def baked_rows(names: list[str]) -> list[tuple[str, str, int]]:
    """Every other tag has a description."""
    return [(name, "What a designer wrote about it" * (n % 2), 0) for n, name in enumerate(names)]


def baked(names: list[str]) -> bytes:
    """Baked bytes, made with no registry, so that the process has no handles for them yet."""
    return write_baked(baked_rows(sorted(names)))


def actor_tags(names: list[str], rng: random.Random) -> list[str]:
    """Eight to ten explicit tags."""
    held = [rng.choice(_TEAMS), rng.choice(_CLASSES)]
    held += [name for name, odds in ((STUNNED, 0.15), ("State.Dead", 0.05)) if rng.random() < odds]
    return held + [
        names[n] for n in rng.sample(range(20, len(names)), rng.randint(8, 10) - len(held))
    ]


def flat(tags: list[str]) -> set[str]:
    """The tags with their parents, as a peer with no hierarchy must store them."""
    return {parent for tag in tags for parent in lineage(tag)}


@cache
def showbase() -> ShowBase:
    load_prc_file_data("", "window-type none\naudio-library-name null\nnotify-level-device fatal")
    return ShowBase()


class World:
    """A scene whose actors have both our tags and Panda3D's own."""

    def __init__(self, plugin: pgt.Plugin, names: list[str], actors: int, rng: random.Random):
        self.plugin, self.names, self.render = plugin, names, plugin.base.render
        self.held = [actor_tags(names, rng) for _ in range(actors)]
        self.nodes: list[NodePath] = []
        self.stage = self.render.attach_new_node("stage")
        rooms = [self.stage.attach_new_node("room") for _ in range(max(1, actors // 100))]
        for held in self.held:
            node = rng.choice(rooms).attach_new_node("actor")
            pgt.tags_of(node).add_all(held)
            for name in flat(held):
                node.set_tag(name, "")
            self.nodes.append(node)
        self.containers = [pgt.tags_of(node) for node in self.nodes]


@contextmanager
def world(rng: random.Random, tags: int = 2000, actors: int = 10_000) -> Iterator[World]:
    names = tag_names(tags, rng)
    with gt.use_registry(gt.TagRegistry()), pgt.install(showbase(), baked=baked(names)) as plugin:
        made = World(plugin, names, actors, rng)
        try:
            yield made
        finally:
            made.stage.remove_node()
