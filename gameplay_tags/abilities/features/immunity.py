"""``immunity``: refusing other effects."""

from __future__ import annotations

from gameplay_tags.abilities.effects import EffectState, Feature
from gameplay_tags.abilities.hits import react_to
from gameplay_tags.abilities.refusals import Reason, Refusal
from gameplay_tags.abilities.world import Running


class Immunity(Feature):
    fields = ("immunity",)

    def refuses_effect(self, own: Running, other: EffectState) -> Refusal | None:
        labels = other.plan.labels
        if self.effect.immunity is None or not self.effect.immunity.matches(labels):
            return None
        own.actor.steps.run(_tell, own, other)
        return Refusal(Reason.IMMUNE, f"Immune, through {own}.", tuple(labels), "target")


def _tell(own: Running, refused: EffectState) -> None:
    actor, plan, source = own.actor, refused.plan, refused.stacks[0].source
    actor.announce("immune", plan.effect, own.handle())
    actor.steps.nest(react_to, actor, "immune", source, plan.labels, None, None, own)
