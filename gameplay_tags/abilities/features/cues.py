"""``cues``: what an effect shows."""

from __future__ import annotations

from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature, Stack
from gameplay_tags.abilities.world import Cue
from gameplay_tags.tag import request_all


class Cues(Feature):
    fields = ("cues",)
    is_on_replicas = True

    def __init__(self, plan: EffectPlan) -> None:
        effect = plan.effect
        self.tags = list(dict.fromkeys(request_all(effect.cues.names)))
        changes = plan.terms_of("changes")
        self.measured = [place for place, term in enumerate(changes) if term.tag is changes[0].tag]

    def switched_on(self, active: EffectState) -> None:
        source = active.newest_stack().source
        active.actor.world.cues.turn_on([Cue(tag, active.component, source) for tag in self.tags])

    def switched_off(self, active: EffectState) -> None:
        active.actor.world.cues.turn_off(self.tags, active.component)

    def applied(self, active: EffectState, stack: Stack) -> None:
        if not active.plan.is_lasting or (active.is_on and active.plan.effect.tick_on_apply):
            self.ticked(active)

    def ticked(self, active: EffectState) -> None:
        if not (active.actor.listeners or active.actor.world.cues.is_heard()):
            return
        amount, source = 0.0, active.newest_stack().source
        for place in self.measured if active.dealt else ():
            amount += active.dealt[place]
        for tag in self.tags:
            active.actor.burst(Cue(tag, active.component, source, amount))
