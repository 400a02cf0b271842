"""Sending hits and cue bursts to replicas. They are events, not part of an actor's state."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Final

from gameplay_tags.abilities.effects import ActiveEffect
from gameplay_tags.abilities.hits import Hit
from gameplay_tags.abilities.numbers import NO_VALUES
from gameplay_tags.abilities.records import (
    NAMED,
    SERIAL,
    TAG,
    Entry,
    ListOf,
    Reader,
    Writer,
    kinds,
    shapes,
)
from gameplay_tags.abilities.space import as_point
from gameplay_tags.abilities.world import Cue
from gameplay_tags.containers import FrozenTagContainer
from gameplay_tags.tag import request

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

_HIT_NUMBERS: Final = ("amount", "absorbed", "overkill")
_ORIGIN: Final = {"source": shapes.ACTOR, "effect": NAMED, "id": SERIAL}
_NUMBERS: Final = dict.fromkeys((*_HIT_NUMBERS, "raw"), shapes.NUMBER)
_OF_HIT: Final = {"attribute": TAG, "tags": ListOf(TAG), "ability": NAMED, "killed": shapes.FLAG}
HIT: Final = Entry(_ORIGIN | _NUMBERS | _OF_HIT, ["attribute", "effect"])
_OF_BURST: Final = {"tag": TAG, "amount": shapes.NUMBER, "target": shapes.ACTOR, "hit": SERIAL}
_PLACE: Final = {"point": kinds.POINT.shape, "values": kinds.VALUES.shape}
BURST: Final = Entry(_ORIGIN | _OF_BURST | _PLACE, ["tag"])
"""A burst's "hit" is a 1-based index into the update's hits."""

FindEffect = Callable[[dict[str, Any]], ActiveEffect]


def write_hit(hit: Hit, writer: Writer) -> dict[str, Any]:
    entry = _origin(hit.source, hit.effect, writer) | {
        "attribute": hit.attribute.name,
        "tags": [tag.name for tag in hit.tags],
        "ability": hit.ability and kinds.name_of(hit.ability),
        "killed": hit.killed,
        **{name: getattr(hit, name) for name in _HIT_NUMBERS},
    }
    return _filled(entry) | ({} if hit.raw == hit.amount else {"raw": hit.raw})


def read_hit(
    entry: dict[str, Any], target: AbilityComponent, reader: Reader, find_effect: FindEffect
) -> Hit:
    source, attribute = reader.find_actor(entry.get("source")), request(entry["attribute"])
    ability = reader.find_ability(entry["ability"], False) if "ability" in entry else None
    tags = FrozenTagContainer(entry.get("tags", ()))
    hit = Hit(source, target, attribute, find_effect(entry)._state, ability, tags)
    for name in _HIT_NUMBERS:
        setattr(hit, name, float(entry.get(name, 0)))
    hit.raw, hit.killed = float(entry.get("raw", hit.amount)), entry.get("killed", False)
    return hit


def write_burst(cue: Cue, hit_number: int, writer: Writer) -> dict[str, Any]:
    entry = _origin(cue.source, cue.effect, writer) | {
        "tag": cue.tag.name,
        "amount": cue.amount,
        "point": cue.point and list(cue.point),
        "values": dict(cue.values),
        "hit": hit_number,
    }
    return _filled(entry) | ({"target": writer.name_actor(cue.target)} if cue.target else {})


def read_burst(
    entry: dict[str, Any],
    holder: AbilityComponent,
    reader: Reader,
    find_effect: FindEffect,
    hits: list[Hit],
) -> Cue:
    values = {name: float(number) for name, number in entry.get("values", {}).items()}
    return Cue(
        request(entry["tag"]),
        holder,
        reader.find_actor(entry.get("source")),
        float(entry.get("amount", 0)),
        reader.find_actor(entry.get("target")),
        as_point(entry["point"][:3]) if "point" in entry else None,
        values=values or NO_VALUES,
        effect=find_effect(entry) if "effect" in entry else None,
        hit=hits[entry["hit"] - 1] if 0 < entry.get("hit", 0) <= len(hits) else None,
    )


def _origin(
    source: AbilityComponent | None, active: ActiveEffect | None, writer: Writer
) -> dict[str, Any]:
    entry = {} if active is None else {"effect": kinds.name_of(active.effect), "id": active.id}
    return entry | {"source": None if source is None else writer.name_actor(source)}


def _filled(entry: dict[str, Any]) -> dict[str, Any]:
    """The entry without empty or zero values. A source of 0 is kept, since it names an actor."""
    return {k: one for k, one in entry.items() if one or (k == "source" and one is not None)}
