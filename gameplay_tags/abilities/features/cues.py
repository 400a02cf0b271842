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
        active.shown_at = active.newest_stack().point
        active.actor.world.cues.turn_on(self._cues(active, 0.0), active.shown_at)

    def changed(self, active: EffectState) -> None:
        if active.shown_at != active.newest_stack().point:
            self.switched_off(active)
            self.switched_on(active)

    def switched_off(self, active: EffectState) -> None:
        active.actor.world.cues.turn_off(self.tags, active.component, active.shown_at)

    def applied(self, active: EffectState, stack: Stack) -> None:
        if not active.plan.is_lasting or (active.is_on and active.plan.effect.tick_on_apply):
            self.ticked(active)

    def ticked(self, active: EffectState) -> None:
        if active.actor.shows_bursts():
            moves = [active.dealt[place] for place in self.measured] if active.dealt else ()
            for cue in self._cues(active, sum(moves, 0.0)):
                active.actor.burst(cue)
            active.shown_hit = None

    def _cues(self, active: EffectState, amount: float) -> list[Cue]:
        stack, holder, handle = active.newest_stack(), active.component, active.handle()
        source, point, values, hit = stack.source, stack.point, stack.values, active.shown_hit
        return [
            Cue(tag, holder, source, amount, None, point, None, values, handle, hit)
            for tag in self.tags
        ]
