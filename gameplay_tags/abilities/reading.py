"""Turning the entries of a save into effects and casts that have not yet begun."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from gameplay_tags.abilities.activation import AbilityPlan
from gameplay_tags.abilities.clock import TOLERANCE
from gameplay_tags.abilities.evaluation import read_values
from gameplay_tags.abilities.lifecycle import Application, EffectPlan
from gameplay_tags.abilities.payloads import read_payload
from gameplay_tags.abilities.save_format import Entry
from gameplay_tags.limits import MAX_STACKS
from gameplay_tags.tag import GameplayTag, try_request


class Reader:
    """Reads for one actor. It changes nothing, so a bad entry can still stop the whole load.

    Args:
        actor: The component.
        find_actor: Gives the component for a saved source or target.
        find_tag: Gives the tag for a saved name, or None.
        saved_at: The time of the save.
        now: The time that the clock will have. Every moment moves by the difference.
    """

    def __init__(
        self,
        actor: Any,
        find_actor: Callable[[Any], Any],
        find_tag: Callable[[str], GameplayTag | None],
        saved_at: float,
        now: float,
    ) -> None:
        self._actor, self._find_actor, self._find_tag = actor, find_actor, find_tag
        self._now, self._shift = now, now - saved_at

    def effect(self, entry: Entry, plan: EffectPlan) -> Application:
        """The effect, within what its definition allows today."""
        effect = plan.effect
        active: Application = self._actor._new_effect(plan, *self._shared(entry))
        active.id, active.applied_as = entry["id"], entry["applied_as"]
        active.cast_id, active.is_held = entry["cast"], entry["held"]
        most = MAX_STACKS if active.holder.is_replica else effect.max_stacks or 1
        active._stacks = min(entry["stacks"], most)
        own_time = self._now if entry["paused_at"] is None else entry["paused_at"] + self._shift
        self._set_times(active, entry, own_time, effect.period)
        if "version_1" in entry and isinstance(effect.duration, float):
            active.duration = effect.duration
            if entry["ends"] is None:
                active._ends = own_time + effect.duration
        if effect.pause_when_off and not entry["on"]:
            active._paused_at = own_time
        elif own_time != self._now:
            active._shift(self._now - own_time)
        if plan.has_own_amounts:
            active.amounts = self._amounts(active, entry["amounts"])
        return active

    def cast(self, entry: Entry, plan: AbilityPlan) -> Any:
        source, payload, values = self._shared(entry)
        target = self._find_actor(entry["target"])
        cast = self._actor._new_cast(plan.ability, target, source, payload, None)
        cast.id, cast.values, cast._started = entry["id"], values, entry["started"] + self._shift
        cast.executed, cast._is_released = entry["executed"], entry["released"]
        cast._channel_time = _seconds(entry["channel_time"])
        is_ticking = entry["executed"] and entry["channel_time"] != 0
        self._set_times(cast, entry, self._now, plan.ability.period if is_ticking else 0)
        return cast

    def _shared(self, entry: Entry) -> tuple[Any, Any, dict[str, float]]:
        payload = read_payload(entry["payload"], self._find_actor, self._find_tag)
        return self._find_actor(entry["source"]), payload, read_values(entry["values"])

    def _set_times(self, running: Any, entry: Entry, own_time: float, period: float) -> None:
        def moment(saved: float | None, otherwise: float) -> float:
            return otherwise if saved is None else max(saved + self._shift, own_time - TOLERANCE)

        running.duration = _seconds(entry["duration"])
        running._ends = moment(entry["ends"], math.inf)
        running._next_tick = moment(entry["next_tick"], own_time + period) if period else math.inf

    def _amounts(self, active: Application, rows: list[Any]) -> list[float | None]:
        """Each saved amount at the modifier that it belongs to. A new formula is worked out now."""
        saved = defaultdict(list)
        for field, name, operation, amount in reversed(rows):
            saved[field, try_request(name), operation].append(amount)
        amounts = list(active.plan.fixed_amounts)
        for place, (field, tag, modifier) in enumerate(active.plan.modifiers):
            if amounts[place] is None and (found := saved[field, tag, modifier.operation]):
                amounts[place] = None if (amount := found.pop()) is None else float(amount)
            elif amounts[place] is None:
                amounts[place] = active.work_out_amount(place)
        return amounts


def _seconds(saved: float | None) -> float:
    return math.inf if saved is None else float(saved)
