"""Giving nodes their containers, which start from their persistent tags."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from panda3d.core import NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, MAX_PROBLEMS

from .graph import AnyPath
from .lifetime import Lifetime
from .persistent import stored_tags, tagged_paths
from .table import ActorTable, TaggedActor


class Adoption:
    """Brings nodes into the table."""

    def __init__(
        self, table: ActorTable, lifetime: Lifetime, is_loading: Callable[[], bool]
    ) -> None:
        self._table, self._lifetime, self._is_loading = table, lifetime, is_loading
        self.awaited: list[Any] = []
        """NodePaths and load requests, to adopt once they and the tags have loaded."""

    def attach(self, path: AnyPath, stored: list[gt.GameplayTag] | None = None) -> TaggedActor:
        """Give a node that has no container one, starting from its persistent tags."""
        if stored is None and path.has_tag(KEY):
            stored = stored_tags(path)
        actor = self._table.add(path.node(), stored or ())
        if (
            not actor.number % 256
        ):  # Keeps pace with a game that drops actors faster than frames do.
            self._lifetime.sweep(512)
        return actor

    def adopt(self, root: AnyPath) -> None:
        """Attach every node at or below the root that has persistent tags, or none on an error."""
        paths = [path for path in tagged_paths(root) if path.node() not in self._table.actors]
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
            if (
                path.node() not in self._table.actors
            ):  # An instanced node is listed once for each path.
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
