"""The shape of a save, and bringing older ones to it. docs/saves.md describes it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Final, TypeAlias

from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.errors import quote
from gameplay_tags.limits import MAX_COUNT

VERSION: Final = 2
LATEST_MOMENT: Final = 1e12
"""Beyond this many seconds, adding the shortest period to a float changes nothing."""

Entry: TypeAlias = Mapping[str, Any]
_Test: TypeAlias = Callable[[Any], bool]


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1.7e308


def _is_moment(value: Any) -> bool:
    return is_number(value) and abs(value) <= LATEST_MOMENT


def _is_length(value: Any) -> bool:
    return value is None or (is_number(value) and value >= 0)


def _is_serial(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**53


def _is_end(value: Any) -> bool:
    return value is None or is_number(value)


def _is(*kinds: type) -> _Test:
    return lambda value: type(value) in kinds


def _list_of(test: _Test) -> _Test:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _table_of(test: _Test) -> _Test:
    return lambda value: (
        isinstance(value, Mapping) and all(type(k) is str and test(v) for k, v in value.items())
    )


def _is_amount(value: Any) -> bool:
    is_row = isinstance(value, list) and len(value) == 4
    return is_row and all(map(_is(str), value[:3])) and (value[3] is None or is_number(value[3]))


_is_actor = _is(str, int, type(None))
_RUNNING: dict[str, _Test] = {
    "id": _is_serial,
    "name": _is(str),
    "duration": _is_length,
    "ends": _is_end,
    "next_tick": _is_end,
    "timer": _is_serial,
    "source": _is_actor,
    "payload": lambda _: True,
    "values": _table_of(is_number),
}
EFFECT_FIELDS: Final = _RUNNING | {
    "stacks": lambda value: _is_serial(value) and value > 0,
    "on": _is(bool),
    "held": _is(bool),
    "paused_at": lambda value: value is None or _is_moment(value),
    "applied_as": _is_serial,
    "cast": _is_serial,
    "amounts": _list_of(_is_amount),
}
CAST_FIELDS: Final = _RUNNING | {
    "target": _is_actor,
    "started": _is_moment,
    "channel_time": _is_length,
    "executed": _is(bool),
    "released": _is(bool),
    "cancelled": _is(bool),
}
_ACTOR: dict[str, _Test] = {
    "tags": _table_of(lambda count: _is_serial(count) and count <= MAX_COUNT),
    "attributes": _table_of(is_number),
    "at_min": _list_of(_is(str)),
    "at_max": _list_of(_is(str)),
    "abilities": _list_of(lambda row: isinstance(row, list) and list(map(type, row)) == [str, int]),
    "closed": _is(bool),
    "last_id": _is_serial,
    "effects": _is(list),
    "casts": _is(list),
}
_EFFECT_1: dict[str, _Test] = {
    "name": _is(str),
    "stacks": EFFECT_FIELDS["stacks"],
    "on": _is(bool),
    "time_left": _is_length,
    "until_tick": _is_length,
}


def check_entry(entry: object, fields: Mapping[str, _Test], where: str) -> None:
    for key, is_valid in fields.items():
        if not isinstance(entry, Mapping) or key not in entry or not is_valid(entry[key]):
            raise damaged(f'{where} has no valid "{key}"')


def damaged(cause: str) -> RuleError:
    return RuleError(f"The save is damaged: {cause}.")


def read_world(saved: Any) -> tuple[float, Mapping[str, Entry], Mapping[str, Entry]]:
    """The time, each actor's entry, and the attributes of those that were left out, checked."""
    if _version(saved) == 1 or "tags" in saved:
        raise RuleError("This is the save of one component. Pass it to that component's load().")
    check_entry(saved, {"time": _is_moment, "actors": _table_of(lambda _: True)}, "it")
    check_entry(saved, {"others": _table_of(_table_of(is_number))}, "it")
    for name, entry in saved["actors"].items():
        _check_actor(entry, f" of {quote(name)}")
    return float(saved["time"]), saved["actors"], saved["others"]


def read_actor(saved: Any) -> tuple[float, Entry]:
    """The time and the entry of a component's own save, checked and in today's shape."""
    if _version(saved) == 1:
        return 0.0, _from_version_1(saved)
    if "actors" in saved:
        raise RuleError("This is the save of a world. Pass it to the ability system's load().")
    check_entry(saved, {"time": _is_moment}, "it")
    _check_actor(saved, "")
    return float(saved["time"]), saved


def _version(saved: object) -> int:
    if not isinstance(saved, Mapping) or "version" not in saved:
        raise RuleError("This is not a save of abilities and effects: it has no version.")
    if type(version := saved["version"]) is not int or not 1 <= version <= VERSION:
        raise RuleError(f"The save has version {version!r}, and this release reads 1 to {VERSION}.")
    return version


def _check_actor(entry: Any, whose: str) -> None:
    check_entry(entry, _ACTOR, f"the actor{whose.removeprefix(' of')}")
    for noun, fields in (
        ("effect", EFFECT_FIELDS | {"dealt": _list_of(is_number)}),
        ("cast", CAST_FIELDS),
    ):
        for number, one in enumerate(entry[f"{noun}s"], 1):
            check_entry(one, fields | {"variant": _is_serial}, f"{noun} {number}{whose}")
    ids = [one["id"] for one in (*entry["effects"], *entry["casts"])]
    if len(set(ids)) < len(ids) or not all(0 < one <= entry["last_id"] for one in ids):
        raise damaged(f"the effects and casts{whose} have IDs that repeat or are out of range")
    if len({cast["name"] for cast in entry["casts"]}) < len(entry["casts"]):
        raise damaged(f"an ability{whose} is active twice")


def _from_version_1(saved: Entry) -> Entry:
    """Version 1 has plain counts and effects. It says nothing of attributes or given abilities."""
    check_entry(saved, {"tags": _ACTOR["tags"], "effects": _is(list)}, "it")
    effects: list[Entry] = []
    for number, old in enumerate(saved["effects"], 1):
        check_entry(old, _EFFECT_1, f"effect {number}")
        effects.append(
            {"name": old["name"], "stacks": old["stacks"], "on": old["on"], "version_1": old}
            | {"ends": old["time_left"], "duration": old["time_left"]}
            | {"next_tick": old["until_tick"], "paused_at": None, "held": False}
            | {"id": number, "timer": number, "applied_as": number, "cast": 0}
            | {"source": None, "payload": None, "values": {}, "amounts": []}
        )
    nothing: dict[str, Any] = {"attributes": {}, "at_min": [], "at_max": [], "casts": []}
    return nothing | {"tags": saved["tags"], "effects": effects, "last_id": len(effects)}
