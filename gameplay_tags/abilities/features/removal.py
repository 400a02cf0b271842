"""``removes``: ending other effects by their tags."""

from __future__ import annotations

from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature, Stack
from gameplay_tags.abilities.world import Actor, by_id
from gameplay_tags.tag import GameplayTag, request_all


class Removes(Feature):
    fields = ("removes",)

    def __init__(self, plan: EffectPlan) -> None:
        self.tags = request_all(plan.effect.removes.names)

    def applied(self, active: EffectState, stack: Stack) -> None:
        for victim in Labels.effects_within(active.actor, self.tags):
            if victim is not active:
                victim.expire()


class Labels(Feature):
    """An index of an actor's effects by tag, which is built at the first lookup."""

    fields = ("tags", "grants")
    is_on_replicas = True

    def begun(self, active: EffectState) -> None:
        if Labels in active.actor.listings:
            self._enter(active)

    def ended(self, active: EffectState) -> None:
        if Labels in active.actor.listings:
            for tag in active.plan.labels.total_counts:
                active.actor.leave(Labels, tag, active)

    @staticmethod
    def effects_within(actor: Actor, tags: list[GameplayTag]) -> list[EffectState]:
        """The effects whose ``tags`` or ``grants`` are at or below any of these, oldest first."""
        if Labels not in actor.listings:
            actor.listing(Labels)
            for active in actor.effects.values():
                Labels._enter(active)
        listing = actor.listings[Labels]
        if len(tags) == 1:
            return list(listing[tags[0]]) if tags[0] in listing else []
        return sorted({active for tag in tags for active in listing.get(tag, ())}, key=by_id)

    @staticmethod
    def _enter(active: EffectState) -> None:
        for tag in active.plan.labels.total_counts:
            active.actor.enter(Labels, tag, active)
