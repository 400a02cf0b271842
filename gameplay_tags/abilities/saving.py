"""Writing actors down in the middle of a fight."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Mapping
from typing import Any, Protocol

from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.evaluation import read_values
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.lifecycle import Application
from gameplay_tags.abilities.payloads import UnsavablePayloadError, write_payload
from gameplay_tags.abilities.running import Running
from gameplay_tags.abilities.save_format import VERSION
from gameplay_tags.diagnostics import log
from gameplay_tags.errors import quote

SELF = "self"


class Saveable(Protocol):
    """An ``AbilityComponent``."""

    holder: Holder


def save_world(time: float, actors: Mapping[str, Saveable]) -> dict[str, Any]:
    names: dict[Any, object] = {actor: name for name, actor in actors.items()}
    # An actor that is left out gets a number, so that two of them stay two.
    writer = Writer(lambda actor: names.setdefault(actor, len(names)), is_strict=True)
    entries = {name: writer.actor(actor.holder) for name, actor in actors.items()}
    # Formulas may still read the attributes of an actor that has ended.
    others = {
        str(name): {tag.name: actor.attributes[tag] for tag in actor.attributes}
        for actor, name in names.items()
        if not isinstance(name, str)
    }
    return {"version": VERSION, "time": time, "actors": entries, "others": others}


def save_actor_alone(actor: Saveable) -> dict[str, Any]:
    entry = Writer({actor: SELF}.get, is_strict=False).actor(actor.holder)
    return {"version": VERSION, "time": actor.holder.clock.now, **entry}


class Writer:
    """Turns state into entries. With ``is_strict``, a payload that cannot be saved is an error."""

    def __init__(self, name_actor: Callable[[Any], object], *, is_strict: bool) -> None:
        self._name_actor, self._is_strict = name_actor, is_strict

    def actor(self, holder: Holder) -> dict[str, Any]:
        holder.check_is_authority()
        slots = (
            [holder.sheet.slot(tag) for tag in sorted(holder.sheet.slots)] if holder.sheet else []
        )
        bounded = [slot for slot in slots if slot.has_bound_tags]
        return {
            "tags": holder.tags.to_dict(),
            "attributes": {slot.tag.name: slot.base for slot in slots if not slot.is_derived},
            "at_min": [slot.tag.name for slot in bounded if slot.bound_tags[0]],
            "at_max": [slot.tag.name for slot in bounded if slot.bound_tags[1]],
            "abilities": [[name, one.newest.variant] for name, one in holder.given.items()],
            "closed": holder.is_closed,
            "last_id": holder.last_id,
            "effects": [
                self.effect(one) | {"variant": one.effect.variant, "dealt": list(one.deltas)}
                for one in holder.effects.values()
            ],
            "casts": [
                self.cast(one) | {"variant": one.ability.variant} for one in holder.casts.values()
            ],
        }

    def effect(self, active: Application) -> dict[str, Any]:
        plan = active.plan
        rows = zip(plan.modifiers, plan.fixed_amounts, active.amounts, strict=True)
        return self._running(active) | {
            "stacks": active.stacks,
            "on": active.is_on,
            "held": active.is_held,
            "paused_at": active._paused_at,
            "applied_as": active.applied_as,
            "cast": active.cast_id,
            "amounts": [
                [field, tag.name, str(modifier.operation), amount]
                for (field, tag, modifier), fixed, amount in rows
                if fixed is None
            ],
        }

    def cast(self, cast: Any) -> dict[str, Any]:
        target = self._name(cast.target)
        return self._running(cast) | {
            "target": target,
            "started": cast._started,
            "channel_time": _finite(cast._channel_time),
            "executed": cast.executed,
            "released": cast._is_released,
            "cancelled": cast._runner is not None or (target is None and cast.target is not None),
        }

    def payload(self, running: Running) -> Any:
        try:
            return write_payload(running.payload, self._name)
        except UnsavablePayloadError as error:
            message = (
                f"The payload of {quote(str(running))} holds a {error}, which cannot be saved. Use "
                "numbers, text, tags and components, in lists, tuples and dicts with text keys."
            )
        if self._is_strict:
            raise RuleError(message)
        log(logging.WARNING, "%s", message)
        return None

    def _running(self, running: Any) -> dict[str, Any]:
        return {
            "id": running.id,
            "name": str(running),
            "duration": _finite(running.duration),
            "ends": _finite(running._ends),
            "next_tick": _finite(running._next_tick),
            "timer": running._timer[running] if running._timer else 0,
            "source": self._name(running.source),
            "payload": self.payload(running),
            "values": read_values(running.values),
        }

    def _name(self, actor: object) -> object:
        return None if actor is None else self._name_actor(actor)


def _finite(seconds: float) -> float | None:
    return None if seconds == math.inf else seconds
