"""The ``gameplay_tags`` properties of a glTF file, and which of them a game would never see."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from gameplay_tags.authoring.scanning.values import KeyPath
from gameplay_tags.errors import RegistryError, quote
from gameplay_tags.formats import KEY

_HOLDERS = {"meshes": "mesh", "materials": "material", "scenes": "scene", "nodes": "object"}


class Gltf:
    """A parsed file, as panda3d-gltf reads it: only the extras of nodes that are not joints."""

    def __init__(self, text: str, source: str) -> None:
        try:
            self._document: Any = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise RegistryError.at(source, 0, f"This is not valid glTF: {error}") from None
        self._source = source

    def fault(self, path: KeyPath) -> str | None:
        """Why the game gets no tags from the property that a path leads to, if it does not."""
        try:
            return self._fault(path)
        except (LookupError, TypeError, AttributeError):
            message = "This is not valid glTF: its nodes, scenes or skins are malformed."
            raise RegistryError.at(self._source, 0, message) from None

    def _fault(self, path: KeyPath) -> str | None:
        value = self._document
        for step in path:
            value = value[step]
        kind = _HOLDERS.get(str(path[0]), f"{path[0]} entry")
        holder = "the file itself"
        if len(path) > 2 and isinstance(path[1], int):
            name = self._document[path[0]][path[1]].get("name")
            holder = f"the {kind} {quote(str(name)) if name else path[1]}"
        unseen = f"The game never sees {KEY} on {holder}"
        if path[0] != "nodes":
            return f"{unseen}. Put the property on the object."
        if path[2:-1] != ("extras",):
            return f'{unseen}: it must be a property of its own, directly in "extras".'
        if path[1] in self._bones:
            return f"{unseen}, which is a bone. Put it on the armature, or on a child object."
        if self._shown is not None and path[1] not in self._shown:
            return f"{unseen}, which is not in the scene that loads."
        if not all(isinstance(item, str) for item in (value if type(value) is list else [value])):
            shown = json.dumps(value, ensure_ascii=False)[:60]
            return (
                f"The game cannot read {KEY} on {holder}: {shown} is not text or a list of names."
            )
        return None

    @cached_property
    def _nodes(self) -> list[Any]:
        return list(self._document["nodes"])

    @cached_property
    def _parents(self) -> dict[int, int]:
        return {
            child: n for n, node in enumerate(self._nodes) for child in node.get("children", ())
        }

    @cached_property
    def _bones(self) -> set[int]:
        """The joints, except any that becomes a Character and has a mesh or a non-joint in it.

        A joint becomes a Character if it is above everything else of its skin.
        """
        bones, characters = set[int](), set[int]()
        for number, skin in enumerate(self._document.get("skins", ())):
            joints = skin["joints"]
            bones.update(joints)
            skinned = [n for n, node in enumerate(self._nodes) if node.get("skin") == number]
            lines = [list(self._up_from(member)) for member in (*joints, *skinned)]
            shared = set(lines[0]).intersection(*lines)
            characters.update([node for node in lines[0] if node in shared][:1])
        others = [n for n, node in enumerate(self._nodes) if n not in bones or "mesh" in node]
        holding = (
            {above for n in others for above in self._up_from(n)} if bones & characters else ()
        )
        return bones - characters.intersection(holding)

    @cached_property
    def _shown(self) -> set[int] | None:
        """The nodes of the scene that loads, if the file has scenes."""
        if not (scenes := self._document.get("scenes")):
            return None
        scene = scenes[self._document.get("scene", 0)]
        extras = scene.get("extras")
        hidden = extras.get("hidden_nodes", ()) if isinstance(extras, dict) else ()
        shown, pending = set[int](), [*scene.get("nodes", ()), *hidden]
        while pending:
            if (node := pending.pop()) not in shown:
                shown.add(node)
                pending += self._nodes[node].get("children", ())
        return shown

    def _up_from(self, node: int | None) -> Iterator[int]:
        for _ in self._nodes:  # Bounded, since a damaged file may hold a cycle.
            if node is None:
                return
            yield node
            node = self._parents.get(node)
