"""``grants``: the tags that an effect holds."""

from __future__ import annotations

from collections import Counter

from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature
from gameplay_tags.counts import Change
from gameplay_tags.tag import request_all


class Grants(Feature):
    fields = ("grants",)

    def __init__(self, plan: EffectPlan) -> None:
        self.one_stack = Change(dict(Counter(request_all(plan.effect.grants.names))))

    def switched_on(self, active: EffectState) -> None:
        if (stacks := active.count) == 1:
            active.grant_tags(self.one_stack)
        else:
            active.grant_tags(Change({tag: n * stacks for tag, n in self.one_stack.exact.items()}))

    def changed(self, active: EffectState) -> None:
        self.switched_on(active)

    def switched_off(self, active: EffectState) -> None:
        active.release_tags()
