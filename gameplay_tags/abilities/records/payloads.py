"""Payloads in saves and forks: plain data, tags and actors."""

from __future__ import annotations

from typing import Any

from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.records.layout import Reader, Twins, Writer
from gameplay_tags.abilities.records.shapes import is_number
from gameplay_tags.tag import GameplayTag

_DEEPEST = 32


class _UnsavableError(RuleError):
    """A payload holds something that JSON cannot."""


def write_payload(payload: object, writer: Writer) -> object:
    """The payload as JSON. Whatever is not a list or a scalar is an object with one key."""
    try:
        return _write(payload, writer, 0)
    except _UnsavableError as error:
        kind = str(error)
    writer.on_bad_payload(kind)
    return None


def _write(value: Any, writer: Writer, depth: int) -> object:
    if value is None or type(value) in (bool, int, str) or is_number(value):
        return value
    if isinstance(value, GameplayTag):
        return {"tag": value.name}
    if _is_component(value):
        return {"actor": writer.name_actor(value)}
    if depth < _DEEPEST and type(value) in (list, tuple):
        items = [_write(item, writer, depth + 1) for item in value]
        return items if type(value) is list else {"tuple": items}
    if depth < _DEEPEST and type(value) is dict and all(type(key) is str for key in value):
        return {"dict": {key: _write(item, writer, depth + 1) for key, item in value.items()}}
    raise _UnsavableError(type(value).__name__)


def read_payload(saved: Any, reader: Reader, depth: int = 0) -> object:
    if saved is None or isinstance(saved, (bool, int, float, str)):
        return saved
    if isinstance(saved, list) and depth < _DEEPEST:
        return [read_payload(item, reader, depth + 1) for item in saved]
    key, inner = next(iter(saved.items())) if isinstance(saved, dict) and saved else (None, None)
    if key == "tag" and isinstance(inner, str):
        return reader.find_tag(inner)
    if key == "actor" and (inner is None or isinstance(inner, (str, int))):
        return reader.find_actor(inner)
    if key == "tuple" and isinstance(inner, list) and depth < _DEEPEST:
        return tuple([read_payload(item, reader, depth + 1) for item in inner])
    if key == "dict" and isinstance(inner, dict) and depth < _DEEPEST:
        return {name: read_payload(item, reader, depth + 1) for name, item in inner.items()}
    raise RuleError("The save is damaged: a payload is malformed.")


def copy_payload(value: Any, twins: Twins, depth: int = 0) -> object:
    """Lists, tuples, sets and dicts are copied, and actors become their twins."""
    if value is None or depth == _DEEPEST:
        return value
    if type(value) in (list, tuple, set):
        return type(value)([copy_payload(item, twins, depth + 1) for item in value])
    if type(value) is dict:
        return {key: copy_payload(item, twins, depth + 1) for key, item in value.items()}
    return twins.of(value) if _is_component(value) else value


def _is_component(value: object) -> bool:
    from gameplay_tags.abilities.component import AbilityComponent  # It imports this module.

    return isinstance(value, AbilityComponent)
