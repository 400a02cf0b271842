"""Payloads in saves: plain data, tags and actors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.running import Running
from gameplay_tags.abilities.save_format import damaged, is_number
from gameplay_tags.tag import GameplayTag

_DEEPEST = 32


class UnsavablePayloadError(RuleError):
    """A payload holds something that JSON cannot."""


def write_payload(value: Any, name_actor: Callable[[Any], object], depth: int = 0) -> Any:
    """The payload as JSON. Whatever is not a list or a scalar is an object with one key."""
    if value is None or type(value) in (bool, int, str) or is_number(value):
        return value
    if isinstance(value, GameplayTag):
        return {"tag": value.name}
    if isinstance(getattr(value, "holder", None), Holder) and not isinstance(value, Running):
        return {"actor": name_actor(value)}
    if depth < _DEEPEST and type(value) in (list, tuple):
        items = [write_payload(item, name_actor, depth + 1) for item in value]
        return items if type(value) is list else {"tuple": items}
    if depth < _DEEPEST and type(value) is dict and all(type(key) is str for key in value):
        return {"dict": {k: write_payload(v, name_actor, depth + 1) for k, v in value.items()}}
    raise UnsavablePayloadError(type(value).__name__)


def read_payload(
    saved: Any,
    find_actor: Callable[[Any], object],
    find_tag: Callable[[str], object],
    depth: int = 0,
) -> Any:
    def read(item: Any) -> Any:
        return read_payload(item, find_actor, find_tag, depth + 1)

    match saved:
        case None | bool() | int() | float() | str():
            return saved
        case {"tag": str(name)}:
            return find_tag(name)
        case {"actor": None | str() | int() as name}:
            return find_actor(name)
        case list() if depth < _DEEPEST:
            return [read(item) for item in saved]
        case {"tuple": list(items)} if depth < _DEEPEST:
            return tuple(map(read, items))
        case {"dict": dict(members)} if depth < _DEEPEST:
            return {key: read(item) for key, item in members.items()}
    raise damaged("a payload is malformed")
