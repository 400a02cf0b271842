"""``max_stacks`` and ``at_max_stacks``: merging repeated applications into one effect."""

from __future__ import annotations

from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature, Stack


class Stacking(Feature):
    fields = ("max_stacks",)

    def __init__(self, plan: EffectPlan) -> None:
        self.name, self.is_by_source = plan.name, plan.effect.stack_by == "source"

    def joined(self, active: EffectState) -> EffectState | None:
        earlier = active.actor.listing(Stacking).get(self._key(active))
        return None if earlier is None else next(iter(earlier))

    def begun(self, active: EffectState) -> None:
        active.actor.enter(Stacking, self._key(active), active)

    def ended(self, active: EffectState) -> None:
        active.actor.leave(Stacking, self._key(active), active)

    def _key(self, active: EffectState) -> object:
        return (self.name, active.stacks[0].source) if self.is_by_source else self.name


class AtMaxStacks(Feature):
    fields = ("at_max_stacks",)

    def applied(self, active: EffectState, stack: Stack) -> None:
        steps = active.actor.steps
        if active.is_active and active.count == self.effect.max_stacks:
            for follow_up in self.effect.at_max_stacks:
                its_own = Stack(
                    stack.source, stack.payload, stack.values, stack.ability, stack.ability_tags
                )
                steps.nest(steps.guard, active.component._apply, follow_up, its_own)
