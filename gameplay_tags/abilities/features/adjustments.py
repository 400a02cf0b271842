"""``outgoing`` and ``incoming``: listing an effect where hits will find it."""

from __future__ import annotations

from gameplay_tags.abilities.definitions import Operation
from gameplay_tags.abilities.effects import ADJUSTING, EffectPlan, EffectState, Feature, Term
from gameplay_tags.abilities.hits import SHIELDS
from gameplay_tags.tag import GameplayTag


class Adjustments(Feature):
    fields = ADJUSTING

    def __init__(self, plan: EffectPlan) -> None:
        self.terms: dict[tuple[str, GameplayTag], list[Term]] = {}
        for term in plan.terms:
            if term.field in ADJUSTING:
                side = SHIELDS if term.modifier.operation is Operation.ABSORB else term.field
                self.terms.setdefault((side, term.tag), []).append(term)
        self.has_marks = any(term.marks for term in plan.terms)

    def switched_on(self, active: EffectState) -> None:
        active.actor.minds_hits = True
        active.actor.has_marks |= self.has_marks
        for (side, tag), terms in self.terms.items():
            active.actor.enter(side, tag, active, terms)

    def switched_off(self, active: EffectState) -> None:
        for side, tag in self.terms:
            active.actor.leave(side, tag, active)
