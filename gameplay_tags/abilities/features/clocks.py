"""``clock``: an effect whose time is counted in events.

The effect's timer is always paused, and each event advances ``paused_at`` by one second.
"""

from __future__ import annotations

from collections.abc import Sequence

from gameplay_tags.abilities.effects import EffectState, Feature
from gameplay_tags.abilities.world import TICKS_A_SECOND, Actor, by_id
from gameplay_tags.tag import GameplayTag


class EventClock(Feature):
    fields = ("clock",)

    def begun(self, active: EffectState) -> None:
        active.pause()
        active.actor.enter(EventClock, active.plan.clock, active)
        active.actor.world.awaiting_events[active] = None

    def ended(self, active: EffectState) -> None:
        active.actor.leave(EventClock, active.plan.clock, active)
        active.actor.world.awaiting_events.pop(active, None)


def count_event(actor: Actor, event: GameplayTag) -> list[EffectState]:
    """Advance the clocks that count an event. Runs first, so effects that it applies miss it."""
    if EventClock not in actor.listings:
        return []
    listing = actor.listings[EventClock]
    counting: list[EffectState] = []
    for tag in event.path:
        for active in listing.get(tag, ()):
            if active.is_on or not active.plan.effect.pause_when_off:
                counting.append(active)
    for active in counting:
        active.paused_at = (active.paused_at or 0) + TICKS_A_SECOND
        actor.world.counted[active] = actor.last_id
        if actor.listeners:
            active.announce_change()
    return sorted(counting, key=by_id) if len(counting) > 1 else counting


def tick_and_expire(counting: Sequence[EffectState]) -> None:
    for active in counting:
        while active.is_active and active.ends >= active.next_tick <= active.own_time():
            active.tick()
        active.actor.world.counted.pop(active, None)
    for active in counting:
        while active.is_active and active.ends <= active.own_time():
            active.run_out()
