"""``on_apply``, ``on_tick`` and ``on_remove``: the game's own code."""

from __future__ import annotations

from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature, Stack


class _Hook(Feature):
    def __init__(self, plan: EffectPlan) -> None:
        self.hook = getattr(plan.effect, self.fields[0])

    def call(self, active: EffectState) -> None:
        if active.is_muted():
            return
        steps = active.actor.steps
        active.actor.settle_bound_tags()
        steps.nest(steps.call_hook, self.hook, active)


class OnApply(_Hook):
    fields = ("on_apply",)

    def applied(self, active: EffectState, stack: Stack) -> None:
        if active.is_active or not active.plan.is_lasting:
            self.call(active)


class OnTick(_Hook):
    fields = ("on_tick",)

    def applied(self, active: EffectState, stack: Stack) -> None:
        if active.is_on and active.plan.effect.tick_on_apply:
            self.call(active)

    def ticked(self, active: EffectState) -> None:
        self.call(active)


class OnRemove(_Hook):
    fields = ("on_remove",)

    def removed(self, active: EffectState) -> None:
        self.call(active)
