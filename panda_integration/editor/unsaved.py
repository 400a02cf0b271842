"""The edits of persistent tags that are not in a file yet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from panda3d.core import Filename, ModelRoot, NodePath, PandaNode

import gameplay_tags as gt
from gameplay_tags.adapter import KEY
from panda_integration.editor.saving import Edit, export_branch, save_edits
from panda_integration.filenames import to_filename
from panda_integration.scene import Address, AnyPath, Origin, Scene, TaggedActor, addresses


class UnsavedEdits:
    """Each edited actor, with the counts that it has gained and lost, and where it came from."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._counts: dict[TaggedActor, Counter[gt.GameplayTag]] = {}
        self._inferred: dict[TaggedActor, Origin | None] = {}
        """The origins of actors that the loader did not create, inferred at their first edit."""

    def __contains__(self, actor: TaggedActor) -> bool:
        return actor in self._counts

    def actors(self) -> list[TaggedActor]:
        """The actors with edits to save. An edit of a node from a file outlives its actor."""
        return [actor for actor in self._counts if actor.is_alive or self._origin(actor)]

    def prepare(self, actors: Iterable[TaggedActor]) -> None:
        """Work out where these came from, before they are edited."""
        models: dict[PandaNode, tuple[dict[PandaNode, Address], bool]] = {}
        for actor in actors:
            if actor.is_alive and actor.origin is None and actor not in self._inferred:
                self._inferred[actor] = self._infer(actor.node, models)

    def note(self, actor: TaggedActor, tag: gt.GameplayTag, count: int) -> None:
        counts = self._counts.setdefault(actor, Counter())
        counts[tag] += count
        if not any(counts.values()):
            del self._counts[actor]

    def next_file(self) -> Path | None:
        """The file of the first edit that has one."""
        origins = filter(None, map(self._origin, self.actors()))
        # One that cannot be saved must not keep the others waiting.
        first = min(origins, key=lambda origin: origin.address is None, default=None)
        return None if first is None else _path_of(first)

    def save(self, file: Path, target: Path) -> list[TaggedActor]:
        """Make a file's edits in it, or in a copy. Returns the actors that the file lacks."""
        edits = {
            actor: Edit(origin.address, self._counts[actor])
            for actor in self.actors()
            if (origin := self._origin(actor)) and _path_of(origin) == file
        }
        lacking = []
        for actor, is_saved in zip(edits, save_edits(file, target, [*edits.values()]), strict=True):
            if not is_saved:
                lacking.append(actor)
                self._counts[actor] = self._counts.pop(actor)  # To the back of the queue.
            elif target == file:
                del self._counts[actor]
        return lacking

    def branch_to_export(self) -> AnyPath:
        """For edits that have no file: the branch of the scene that holds them."""
        render = self._scene.render
        paths = [NodePath.any_path(actor.node) for actor in self.actors()] or [render]
        common = paths[0]
        for path in paths[1:]:
            common = common.get_common_ancestor(path) or render
        return [render, *(path for path in common.get_ancestors() if path != render)][-1]

    def export(self, branch: AnyPath, target: Path) -> None:
        """Export a branch as it is now. Its actors with no origin get the new file as theirs."""
        export_branch(branch, target)
        for node, address in addresses(branch.node()):
            if actor := self._scene.actors.get(node):
                actor.origin = actor.origin or Origin(str(to_filename(target)), address)
                self._counts.pop(actor, None)

    def _origin(self, actor: TaggedActor) -> Origin | None:
        return actor.origin or self._inferred.get(actor)

    def _infer(
        self, node: PandaNode, models: dict[PandaNode, tuple[dict[PandaNode, Address], bool]]
    ) -> Origin | None:
        """Infer an origin from node names, for a node untagged in its file or in a copied level."""
        above = NodePath.any_path(node).nodes
        root = next((n for n in above if isinstance(n, ModelRoot) and not n.fullpath.empty()), None)
        if root is None:
            return None
        if root not in models:
            places = dict(addresses(root))
            models[root] = places, any(actor.origin for actor in self._scene.table.among(places))
        places, was_loaded = models[root]
        # Had it come tagged from the file, the loader would have made its actor.
        is_from_play = was_loaded and node.has_tag(KEY)
        return Origin(str(root.fullpath), None if is_from_play else places[node])


def _path_of(origin: Origin) -> Path:
    return Path(Filename(origin.file).to_os_specific())
