"""Tagged messages to an actor, and starting the abilities that one press or event chooses."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gameplay_tags.abilities.activation import plan_of_ability, refusal_of
from gameplay_tags.abilities.definitions import Ability
from gameplay_tags.abilities.evaluation import NO_VALUES
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.tag import GameplayTag


class GameplayEvent(NamedTuple):
    """What ``send_event`` sends."""

    tag: GameplayTag
    """What happened."""
    payload: Any
    """Whatever was sent with it."""
    source: Any
    """An ``AbilityComponent``, or None."""
    target: Any
    """An ``AbilityComponent``, or None."""
    values: Mapping[str, float] = NO_VALUES
    """Numbers for the abilities that it triggers."""


def deliver_event(actor: Any, event: GameplayEvent) -> list[Any]:
    holder, path = actor.holder, event.tag.path
    if holder.listeners:
        holder.steps.nest(holder.steps.deliver, holder.listeners.calls(event, topic="event"))
    triggered = [a for a in actor.abilities if not plan_of_ability(a).triggers.isdisjoint(path)]
    # Judged before the waiting casts go on, or the event that ends one would start it again.
    ready = ready_now(actor, triggered, event.target, event.source, event.payload, event.values)
    for tag, wait in filter(None, [cast._waiting_for for cast in holder.casts.values()]):
        if tag in path:
            wait.finish(event)
    return activate_all(ready)


def ready_now(actor: Any, abilities: Iterable[Ability], *arguments: Any) -> list[Any]:
    """For each ability, its refusal as things stand, or a cast that has not started."""
    ready = []
    for ability in abilities:
        cast = actor._new_cast(ability, *arguments)
        refusal = refusal_of(cast, cast._plan)
        ready.append(cast if refusal is None else refusal)
    return ready


def activate_all(ready: list[Any]) -> list[Any]:
    return [one if isinstance(one, Refusal) else one._activate() for one in ready]
