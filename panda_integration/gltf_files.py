"""The tags in a glTF file, read without a loader."""

from __future__ import annotations

import json
import struct
from typing import Any, Final

from gameplay_tags.adapter import KEY, split_names

SUFFIXES: Final = (".gltf", ".glb")
_GLB_HEADER = struct.Struct("<4sIII4s")


def split_gltf(data: bytes) -> tuple[bytes, bytes | None]:
    """A file's JSON, and what follows it in a ``.glb``. For a ``.gltf``, that is None."""
    if not data.startswith(b"glTF") or len(data) < _GLB_HEADER.size:
        return data, None
    end = _GLB_HEADER.size + _GLB_HEADER.unpack_from(data)[3]
    return data[_GLB_HEADER.size : end], data[end:]


def join_gltf(text: bytes, rest: bytes | None) -> bytes:
    """The opposite of ``split_gltf``."""
    if rest is None:
        return text
    text += b" " * (-len(text) % 4)
    size = _GLB_HEADER.size + len(text) + len(rest)
    return _GLB_HEADER.pack(b"glTF", 2, size, len(text), b"JSON") + text + rest


def names_in_gltf(data: bytes) -> set[str]:
    """The tag names that a loader must produce: those in the default scene, except on bones."""
    text, _ = split_gltf(data)
    if KEY.encode() not in text:
        return set()
    try:
        return _names(json.loads(text))
    except (ValueError, LookupError, TypeError, AttributeError):
        return set()  # Whether a malformed file loads is for its loader to say.


def _names(document: dict[str, Any]) -> set[str]:
    bones = {joint for skin in document.get("skins", ()) for joint in skin["joints"]}
    unvisited = list(document["scenes"][document.get("scene", 0)]["nodes"])
    names, seen = set[str](), set[int]()
    while unvisited:
        if (number := unvisited.pop()) not in seen:
            seen.add(number)
            node = document["nodes"][number]
            unvisited += node.get("children", ())
            if number not in bones and isinstance(extras := node.get("extras"), dict):
                names.update(split_names(str(extras.get(KEY, ""))))
    return names
