"""``reactions``: listing an effect by its triggers, and firing ``becomes`` and "expired"."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING
from weakref import ref

from gameplay_tags.abilities.definitions import HIT_OCCASIONS
from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature, ReactionState
from gameplay_tags.abilities.hits import REACTIONS, ReactionPlan, fire, react_to_death
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


class Reactions(Feature):
    fields = ("reactions",)

    def __init__(self, plan: EffectPlan) -> None:
        self.plans = [ReactionPlan(one, place) for place, one in enumerate(plan.effect.reactions)]
        self.by_key: dict[object, list[ReactionPlan]] = {}
        for one in self.plans:
            self.by_key.setdefault(one.key, []).append(one)
        self.on_expiry = self.by_key.pop("expired", [])
        self.conditions = [
            (one, one.condition) for one in self.by_key.pop(None, []) if one.condition
        ]
        self.awaits_events = any(isinstance(key, GameplayTag) for key in self.by_key)
        self.minds_hits = not self.by_key.keys().isdisjoint(HIT_OCCASIONS)

    def begun(self, active: EffectState) -> None:
        actor = active.actor
        if len(active.reactions) != len(self.plans):
            active.reactions = tuple([ReactionState() for _ in self.plans])
            for plan, condition in self.conditions:
                active.reactions[plan.place].is_met = condition.query.matches(actor.tags)
        for _, condition in self.conditions:
            actor.watchers().follow(active, condition)
        if self.awaits_events:
            actor.world.awaiting_events[active] = None
        if "died" in self.by_key and actor.attributes.on_death is None:
            actor.attributes.on_death = partial(_tell_of_death, ref(active.component))

    def ended(self, active: EffectState) -> None:
        active.actor.world.awaiting_events.pop(active, None)
        for _, condition in self.conditions:
            active.actor.watchers().unfollow(active, condition)

    def switched_on(self, active: EffectState) -> None:
        actor = active.actor
        actor.minds_hits |= self.minds_hits
        for key, plans in self.by_key.items():
            actor.enter(REACTIONS, key, active, plans)
            actor.reactions = actor.listings[REACTIONS]

    def switched_off(self, active: EffectState) -> None:
        for key in self.by_key:
            active.actor.leave(REACTIONS, key, active)

    def reacted(self, active: EffectState) -> bool:
        actor, states = active.actor, active.reactions
        flipped = [
            plan
            for plan, condition in self.conditions
            if condition.query.matches(actor.tags) != states[plan.place].is_met
        ]
        for plan in flipped:
            is_met = not states[plan.place].is_met
            if len(active.reactions) == len(states):  # An earlier reaction may have redefined it.
                active.own_reaction(plan.place).is_met = is_met
            if is_met and active.is_on and not actor.world.mutes_reactions:
                fire(active, plan, None, actor.tags)
        return bool(flipped)

    def removed(self, active: EffectState) -> None:
        if active.why_ended == "expired" and active.may_be_on() and not active.is_muted():
            for plan in self.on_expiry:
                source = active.newest_stack().source
                active.actor.steps.nest(fire, active, plan, source, active.plan.labels)


def _tell_of_death(holder: ref[AbilityComponent]) -> None:
    """Fire "died" reactions. The reference is weak, so that an idle actor can still be freed."""
    if (component := holder()) is not None:
        react_to_death(component, None)
