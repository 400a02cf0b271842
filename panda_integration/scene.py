"""The table of tagged nodes, and the end of their lives."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Final

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, MAX_PROBLEMS, run_all

from . import config
from .paths import AnyPath, descendants, tops
from .persistent import stored_tags, tagged_paths

if TYPE_CHECKING:
    from gameplay_tags.abilities import AbilityComponent

NOWHERE: Final[AnyPath] = NodePath("outside the scene")
_SWEEP_BURSTS = 16
_REMOVED = "gameplay_tags removed"


class TaggedActor:
    """What the plugin knows of one node."""

    __slots__ = ("abilities", "endings", "node", "number", "owner", "path", "tags")

    def __init__(self, node: PandaNode, tags: gt.TagCountContainer, number: int) -> None:
        self.node = node
        self.number = number
        """Its place in the order of tagging."""
        self.tags = tags
        self.owner: object = None
        self.abilities: AbilityComponent | None = None
        self.path = NOWHERE
        """Where a search last found it. A path pins its ancestors, so the sweep lets it go."""
        self.endings: dict[gt.Subscription, Callable[[], object]] | None = None

    @property
    def is_alive(self) -> bool:
        return actors.get(self.node) is self

    def on_end(self, callback: Callable[[], object]) -> gt.Subscription:
        if self.endings is None:
            self.endings = {}
        subscription = gt.Subscription(callback, self.endings.pop)
        self.endings[subscription] = callback
        return subscription


# A table, not a Python tag: copy_to would share the tag, and the collector cannot see through one.
actors: Final[dict[PandaNode, TaggedActor]] = {}


class Scene:
    """Attaches containers to nodes, indexes them, and lets them go."""

    def __init__(self, render: AnyPath, is_loading: Callable[[], bool]) -> None:
        self.render = render
        self.index: gt.TagIndex[TaggedActor] = gt.TagIndex()
        self.awaited: list[Any] = []
        """NodePaths and load requests, to adopt once they and the tags have loaded."""
        self._is_loading = is_loading
        self._removed_roots: set[PandaNode] = set()
        self._doomed: list[TaggedActor] = []
        self._unswept: list[TaggedActor] = []
        self._attached = 0

    def attach(self, path: AnyPath, stored: list[gt.GameplayTag] | None = None) -> TaggedActor:
        """Give a node that has no container one, starting from its persistent tags."""
        if stored is None and path.has_tag(KEY):
            stored = stored_tags(path)
        tags = gt.TagCountContainer(stored or ())
        self._attached += 1
        # Keeps pace with a game that drops actors faster than frames do.
        if not self._attached % 256:
            self._sweep(512)
        node = path.node()
        actor = actors[node] = TaggedActor(node, tags, self._attached)
        self.index.add(actor, tags)
        return actor

    def adopt(self, root: AnyPath) -> None:
        """Attach every node at or below the root that has persistent tags, or none on an error."""
        paths = [path for path in tagged_paths(root) if path.node() not in actors]
        if paths and self._is_loading():
            self.awaited.append(NodePath(root))
            return
        errors, stored = [], []
        for path in paths:
            try:
                stored.append(stored_tags(path))
            except gt.UnknownTagError as error:
                errors.append(error)
                if len(errors) == MAX_PROBLEMS:
                    break
        if errors:
            errors[0].names = tuple(dict.fromkeys(n for error in errors for n in error.names))
            errors[0].args = ("\n".join(map(str, errors)),)
            raise errors[0]
        for path, tags in zip(paths, stored, strict=True):
            if path.node() not in actors:  # An instanced node is listed once for each path.
                self.attach(path, tags)

    def adopt_arrivals(self) -> None:
        if self._is_loading():
            return
        waiting, self.awaited = self.awaited, []
        arrived = []
        for model in waiting:
            if isinstance(model, NodePath):
                arrived.append(model)
            elif not model.done():
                self.awaited.append(model)
            elif not model.cancelled() and isinstance(node := model.result(), PandaNode):
                arrived.append(NodePath.any_path(node))
        arrived.reverse()
        try:
            while arrived:
                self.adopt(arrived.pop())
        finally:
            self.awaited += reversed(arrived)  # One bad model must not lose the others.

    def before_removal(self, path: AnyPath) -> None:
        """End the actor that ``remove_node`` is about to remove, and doom those below it."""
        node = path.node()
        if node.get_num_parents() > path.has_parent():  # Only one instance of it goes.
            self._doomed += actors_among([node, *descendants(node)])
            return
        if node.get_num_children() or node.get_num_stashed():
            self.doom(node, descendants(node))
        if actor := actors.get(node):
            self.end([actor])

    def doom(self, root: PandaNode, nodes: Iterable[PandaNode]) -> None:
        """At the frame's end, end those of the nodes that hang from removed roots and no other."""
        if doomed := actors_among(nodes):
            self._removed_roots.add(root)
            self._doomed += doomed

    def end_doomed(self) -> None:
        if not self._doomed:
            return
        doomed, roots = dict.fromkeys(self._doomed), self._removed_roots
        self._doomed, self._removed_roots = [], set()
        ended = [
            actor
            for actor in doomed
            if all(top in roots or top.has_python_tag(_REMOVED) for top in tops(actor.node))
        ]
        # An instance lives on under its other parents. Should a NodePath keep a removed root
        # alive, that root must not pass for one of them later.
        for root in roots if len(ended) < len(doomed) else ():
            if not root.get_num_parents():
                root.set_python_tag(_REMOVED, True)
        self.end(ended)

    def end_frame(self) -> None:
        """Adopt what has loaded, end what was removed, and sweep a slice of the rest."""
        if self.awaited:
            self.adopt_arrivals()
        self.end_doomed()
        size = max(1, config.checks_per_frame.value)
        for _ in range(_SWEEP_BURSTS):
            if self._sweep(size) * 2 < size:
                break

    def end(self, ended: Iterable[TaggedActor]) -> None:
        """Let go of the actors' listeners, owners and abilities."""
        callbacks = []
        for actor in ended:
            if actor.is_alive:
                actor.tags.unsubscribe_all()
                callbacks.append(partial(self._end, actor))
        run_all(callbacks)

    def close(self) -> None:
        try:
            self.end(list(actors.values()))
        finally:
            actors.clear()
            self.awaited, self._doomed, self._unswept, self._removed_roots = [], [], [], set()

    def _end(self, actor: TaggedActor) -> None:
        endings, actor.endings = actor.endings, None
        try:
            # While the table still has the actor, so that a callback finds its tags and owner.
            if endings:
                run_all(list(endings.values()))
        finally:
            for subscription in list(endings or ()):
                subscription.cancel()
            if actor.is_alive:
                del actors[actor.node]
                self.index.remove(actor)
            actor.node, actor.path = NOWHERE.node(), NOWHERE
            actor.owner = actor.abilities = None

    def _sweep(self, size: int) -> int:
        """End those of the next few actors that only the table still holds. Returns how many."""
        if not self._unswept:
            self._unswept = list(actors.values())
        batch, self._unswept[-size:] = self._unswept[-size:], ()
        in_scene, dropped = self.render.is_ancestor_of, []
        for actor in batch:
            if actor.path is NOWHERE or not in_scene(actor.path):
                actor.path = NOWHERE
                if actor.node.get_ref_count() == 1:
                    dropped.append(actor)
        if dropped:
            self.end(dropped)
        return len(dropped)


def actors_among(nodes: Iterable[PandaNode]) -> list[TaggedActor]:
    return [actors[node] for node in nodes if node in actors]
