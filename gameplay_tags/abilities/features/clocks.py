"""``clock``: an effect whose time is counted in events.

The effect's timer is always paused, and each event advances ``paused_at`` by one second.
"""

from __future__ import annotations

from gameplay_tags.abilities.effects import EffectState, Feature
from gameplay_tags.abilities.world import NEVER, TICKS_A_SECOND, Actor, by_id
from gameplay_tags.tag import GameplayTag


class EventClock(Feature):
    fields = ("clock",)

    def begun(self, active: EffectState) -> None:
        if active.paused_at is None:
            active.pause()
        active.actor.enter(EventClock, active.plan.clock, active)
        active.actor.world.awaiting_events[active] = None

    def ended(self, active: EffectState) -> None:
        active.actor.leave(EventClock, active.plan.clock, active)
        active.actor.world.awaiting_events.pop(active, None)


def count_event(actor: Actor, event: tuple[GameplayTag, ...], counting: list[EffectState]) -> None:
    """Advance the clocks that count an event, given its path, and add their effects to a list.

    This comes first, so that the effects which the event applies miss it.
    """
    if (listing := actor.listings.get(EventClock)) is None:
        return
    found: list[EffectState] = []
    for tag in event:
        if tag in listing:
            found = sorted([*found, *listing[tag]], key=by_id) if found else list(listing[tag])
    for active in found:
        if active.is_on or not active.plan.effect.pause_when_off:
            counting.append(active)
            active.paused_at = (active.paused_at or 0) + TICKS_A_SECOND
            actor.world.counted[active] = actor.last_id
            if actor.listeners:
                active.announce_change()


def tick_and_expire(counting: list[EffectState]) -> None:
    for active in counting:
        while active.is_active and active.ends >= active.next_tick <= active.own_time():
            active.tick()
        active.actor.world.counted.pop(active, None)
    for active in counting:
        while active.is_active and active.ends != NEVER and active.ends <= active.own_time():
            active.run_out()
