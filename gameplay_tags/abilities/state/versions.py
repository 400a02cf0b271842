"""The shape of a save, and bringing older ones to it. docs/saves.md describes it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Final, TypeAlias

from gameplay_tags.abilities.casts import CAST, MISSILE
from gameplay_tags.abilities.effects import EFFECT
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.numbers import NUMBERS
from gameplay_tags.abilities.records import COUNT, NAMED, TAG, WORD, ListOf, TableOf, shapes
from gameplay_tags.abilities.state.snapshots import ACTOR
from gameplay_tags.abilities.world import TICKS_A_SECOND
from gameplay_tags.errors import quote

VERSION: Final = 3
Entry: TypeAlias = Mapping[str, Any]

_PARTS = {
    "tags": TableOf(TAG, COUNT),
    "attributes": TableOf(TAG, NUMBERS.shape),
    "closed": shapes.FLAG,
    "effects": ListOf(
        EFFECT.shape.plus(NAMED.fields | {"places": ListOf(ListOf(WORD, 3))}, ["name"])
    ),
    "casts": ListOf(CAST.shape.plus(NAMED.fields, ["name"])),
}
_MISSILES = ListOf(MISSILE.shape.plus(NAMED.fields, ["name", "point"]))
_ACTOR = ACTOR.shape.plus(_PARTS | {"missiles": _MISSILES}, _PARTS)
_OTHER = {"attributes": TableOf(TAG, shapes.NUMBER), "tags": TableOf(TAG, COUNT)}
_HEADER = {
    "version": COUNT,
    "time": shapes.MOMENT,
    "others": TableOf(WORD, shapes.Entry(_OTHER, _OTHER)),
}
_ACTOR_ALONE = _ACTOR.plus(_HEADER, _HEADER)
_FRACTION = shapes.Scalar("number", lambda value: shapes.is_number(value) and abs(value) < 1)
_OF_WORLD = {"actors": TableOf(WORD, _ACTOR), "fraction": _FRACTION, "dice": shapes.ANYTHING}
_WORLD = shapes.Entry(_HEADER | _OF_WORLD, [*_HEADER, "actors"])


def read_save(saved: Any, *, is_of_world: bool) -> Entry:
    """The save in today's shape, checked."""
    if not isinstance(saved, Mapping) or "version" not in saved:
        raise RuleError("This is not a save of abilities and effects: it has no version.")
    if type(version := saved["version"]) is not int or not 1 <= version <= VERSION:
        raise RuleError(f"The save has version {version!r}, and this release reads 1 to {VERSION}.")
    if is_of_world and "tags" in saved:
        raise RuleError("This is the save of one component. Pass it to that component's load().")
    if not is_of_world and "actors" in saved:
        raise RuleError("This is the save of a world. Pass it to the ability system's load().")
    try:
        entry = saved if version == VERSION else _upgrade(saved)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise damaged(f"it is not as version {version} was written ({error!r})") from None
    if (fault := (_WORLD if is_of_world else _ACTOR_ALONE).fault(entry)) is not None:
        raise damaged(f"it has no valid{fault}")
    for name, actor in entry["actors"].items() if is_of_world else [("", entry)]:
        _check_ids(actor, f" of {quote(name)}" if is_of_world else "")
    return entry


def damaged(cause: str) -> RuleError:
    return RuleError(f"The save is damaged: {cause}.")


def _check_ids(actor: Entry, whose: str) -> None:
    ids = [one["id"] for one in (*actor["effects"], *actor["casts"], *actor.get("missiles", ()))]
    if len(set(ids)) < len(ids) or not all(0 < one <= actor.get("last_id", 0) for one in ids):
        raise damaged(f"the effects and casts{whose} have IDs that repeat or are out of range")
    if not all(missile["speed"] > 0 for missile in actor.get("missiles", ())):
        raise damaged(f"a missile{whose} has no speed")
    if len({cast["name"] for cast in actor["casts"]}) < len(actor["casts"]):
        raise damaged(f"an ability{whose} is active twice")


def _upgrade(saved: Entry) -> Entry:
    if saved["version"] == 1:
        saved = _from_version_1(saved)
    others = {key: {"attributes": one, "tags": {}} for key, one in saved.get("others", {}).items()}
    header = {"version": VERSION, "time": _ticks(saved["time"]), "others": others}
    if "actors" not in saved:
        return header | _actor_from_version_2(saved)
    return header | {"actors": {k: _actor_from_version_2(v) for k, v in saved["actors"].items()}}


def _from_version_1(saved: Entry) -> Entry:
    """Upgrade version 1, which has plain counts and effects, but no attributes or abilities."""
    effects = [
        {key: old[key] for key in ("name", "stacks", "on")}
        | {"ends": old["time_left"], "duration": old["time_left"], "next_tick": old["until_tick"]}
        | {"id": number, "timer": number, "applied_as": number, "amounts": [], "held": False}
        for number, old in enumerate(saved["effects"], 1)
    ]
    nothing: dict[str, Any] = {key: [] for key in ("at_min", "at_max", "casts", "abilities")}
    nothing |= {"time": 0, "attributes": {}, "closed": False}
    return nothing | {"tags": saved["tags"], "effects": effects, "last_id": len(effects)}


def _actor_from_version_2(old: Entry) -> dict[str, Any]:
    attributes = {name: {"base": base} for name, base in old["attributes"].items()}
    for key in ("at_min", "at_max"):
        for name in old[key]:
            attributes.setdefault(name, {})[key] = True
    return {key: old[key] for key in ("tags", "closed", "last_id")} | {
        "attributes": attributes,
        "abilities": [{"name": name, "variant": _variant(one)} for name, one in old["abilities"]],
        "effects": list(map(_effect_from_version_2, old["effects"])),
        "casts": list(map(_running_from_version_2, old["casts"])),
    }


def _running_from_version_2(old: Entry) -> dict[str, Any]:
    new: dict[str, Any] = dict(old) | {"variant": _variant(old.get("variant"))}
    for key in ("ends", "next_tick", "paused_at", "started"):
        if (seconds := new.pop(key, None)) is not None and abs(seconds) < 1e15:
            new[key] = _ticks(seconds)
    return new


def _effect_from_version_2(old: Entry) -> dict[str, Any]:
    """Upgrade an effect. Its stacks shared a source and amounts, and a shield's was their sum."""
    new = _running_from_version_2(old)
    rows, count, is_held = new.pop("amounts"), new.pop("stacks"), new.pop("held")
    stack: dict[str, Any] = {
        k: new.pop(k) for k in ("source", "payload", "values", "applied_as", "cast") if k in new
    }
    stack["amounts"] = [n / count if n and kind == "absorb" else n for *_, kind, n in rows]
    held = (count if "ends" not in new else 1) if is_held else 0
    stacks: list[dict[str, Any]] = [stack | {"aura": True} for _ in range(min(held, 1000))]
    if count > held or (is_held and "ends" in new):
        stacks.insert(0, stack | {"count": max(1, count - held) if is_held else count})
    return new | {"stacks": stacks, "places": [row[:3] for row in rows]}


def _variant(checksum: int | None) -> str:
    return "" if checksum is None else f"{checksum:016x}"


def _ticks(seconds: float) -> int:
    return round(seconds * TICKS_A_SECOND)
