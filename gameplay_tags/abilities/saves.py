"""Saving an actor in the middle of a fight. docs/saves-and-networking.md gives the format."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..containers import read_counts
from ..errors import quote
from ..registry import current_registry
from ..tag import request_all
from .definitions import Effect
from .effects import ActiveEffect
from .errors import RuleError

if TYPE_CHECKING:
    from .component import AbilityComponent

VERSION = 1


def save(component: AbilityComponent) -> dict[str, Any]:
    def seconds_until(moment: float) -> float | None:
        return None if moment == math.inf else max(0.0, moment - component.system.time)

    effects = [
        {
            "name": active.effect.name,
            "stacks": active.stacks,
            "on": active.is_on,
            "time_left": seconds_until(active._ends),
            "until_tick": seconds_until(active._next_tick),
        }
        for active in component.effects
    ]
    return {"version": VERSION, "tags": component.tags.to_dict(), "effects": effects}


def load(
    component: AbilityComponent,
    saved: Mapping[str, Any],
    effects: Iterable[Effect] | Mapping[str, Effect],
    on_unknown: Callable[[dict[str, Any]], object] | None,
) -> None:
    _check(saved)
    if component.is_closed:
        raise RuleError("The actor has ended, so nothing can be loaded into it.")
    component.tags.check_can_change()
    listed = list(effects.values() if isinstance(effects, Mapping) else effects)
    linked = [effect for one in (*component.abilities, *listed) for effect in one.linked_effects]
    known = {effect.name: effect for effect in (*linked, *listed)}
    # cooldown() names an effect after its tag, so that name follows the tag's redirect.
    for entry in saved["effects"]:
        if (renamed := current_registry().snapshot.redirects.get(entry["name"])) in known:
            known.setdefault(entry["name"], known[str(renamed)])
    unknown_effects = [entry for entry in saved["effects"] if entry["name"] not in known]
    if unknown_effects and on_unknown is None:
        names = ", ".join(dict.fromkeys(quote(entry["name"]) for entry in unknown_effects))
        raise RuleError(f"The save has unknown effects: {names}. Pass their definitions to load().")
    unknown_tags: dict[str, int] = {}
    plain = read_counts(saved["tags"], on_unknown and unknown_tags.update)
    entries = [(known[e["name"]], e) for e in saved["effects"] if e["name"] in known]
    request_all(name for effect, _ in entries for name in effect.tag_names)
    if on_unknown is not None and (unknown_tags or unknown_effects):
        on_unknown({"tags": unknown_tags, "effects": unknown_effects})

    def replace_state() -> None:
        for running in (*component._casts, *component._effects):
            running._discard()
        component.system._guard(component.tags.restore, plain)
        for effect, entry in entries:
            _resume(component, effect, entry)

    component.system._run(replace_state)


def _resume(component: AbilityComponent, effect: Effect, entry: Mapping[str, Any]) -> None:
    """Start a saved effect, within what its definition allows today."""
    if not effect.duration:
        return
    active = ActiveEffect(component, effect)
    active._stacks = min(entry["stacks"], effect.max_stacks or 1)
    active._on = entry["on"] or effect.ongoing is None
    time_left, until_tick = entry["time_left"], entry["until_tick"]
    until_tick = effect.period and max(1e-12, effect.period if until_tick is None else until_tick)
    active._begin(effect.duration if time_left is None else time_left, until_tick)


def _check(saved: object) -> None:
    if not isinstance(saved, Mapping) or "version" not in saved:
        raise RuleError("This is not a save of an ability component: it has no version.")
    if saved["version"] != VERSION:
        raise RuleError(
            f"The save has version {saved['version']!r}, and this release reads {VERSION}."
        )
    if not isinstance(saved.get("tags"), Mapping) or not isinstance(saved.get("effects"), list):
        raise RuleError('The save is damaged: it needs "tags" and "effects".')
    for number, entry in enumerate(saved["effects"], 1):
        for key, is_valid in _FIELDS.items():
            if not isinstance(entry, Mapping) or key not in entry or not is_valid(entry[key]):
                raise RuleError(f'The save is damaged: effect {number} has no valid "{key}".')


def _is_time(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and 0 <= value < 1e300)


_FIELDS: dict[str, Callable[[Any], bool]] = {
    "name": lambda value: isinstance(value, str),
    "stacks": lambda value: type(value) is int and value > 0,
    "on": lambda value: isinstance(value, bool),
    "time_left": _is_time,
    "until_tick": _is_time,
}
