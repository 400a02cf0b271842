"""``immunity``: refusing other effects."""

from __future__ import annotations

from gameplay_tags.abilities.effects import EffectPlan, Feature
from gameplay_tags.abilities.refusals import Reason, Refusal
from gameplay_tags.abilities.world import Running


class Immunity(Feature):
    fields = ("immunity",)

    def refuses_effect(self, own: Running, other: EffectPlan) -> Refusal | None:
        if self.effect.immunity is None or not self.effect.immunity.matches(other.labels):
            return None
        own.actor.steps.run(own.actor.announce, "immune", other.effect, own.handle())
        return Refusal(Reason.IMMUNE, f"Immune, through {own}.", (*other.labels,), "target")
