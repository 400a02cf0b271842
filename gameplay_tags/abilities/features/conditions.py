"""Whether an effect applies, with which numbers, and whether it stays on."""

from __future__ import annotations

from gameplay_tags.abilities.definitions import Effect
from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature
from gameplay_tags.abilities.numbers import evaluate, with_numbers
from gameplay_tags.abilities.refusals import Reason, Refusal, refusal_by
from gameplay_tags.abilities.world import Condition


class Requires(Feature):
    fields = ("requires",)

    def refusal(self, active: EffectState) -> Refusal | None:
        query, tags = self.effect.requires, active.actor.tags
        return None if query is None or query.matches(tags) else refusal_by(query, tags, "target")


class Numbers(Feature):
    fields = ("numbers",)

    def refusal(self, active: EffectState) -> None:
        stack, numbers = active.stacks[0], self.effect.numbers
        stack.values = with_numbers(stack.values, numbers, active, stack.source, active.component)


class Chance(Feature):
    @classmethod
    def is_in(cls, effect: Effect) -> bool:
        return effect.chance is not None

    def refusal(self, active: EffectState) -> Refusal | None:
        stack, amount = active.stacks[0], self.effect.chance or 0.0
        chance = evaluate(amount, active, stack.source, active.component, stack.values)
        if active.actor.world.dice.passes(chance):
            return None
        return Refusal(Reason.CHANCE, f"{active} did not take hold.", (), "target")


class _Following(Feature):
    def __init__(self, plan: EffectPlan) -> None:
        self.condition = Condition(getattr(plan.effect, self.fields[0]))

    def begun(self, active: EffectState) -> None:
        active.actor.watchers().follow(active, self.condition)

    def ended(self, active: EffectState) -> None:
        active.actor.watchers().unfollow(active, self.condition)


class EndsWhen(_Following):
    fields = ("ends_when",)

    def reacted(self, active: EffectState) -> bool:
        if ends := self.condition.query.matches(active.actor.tags):
            active.expire()
        return ends


class Ongoing(_Following):
    fields = ("ongoing",)

    def may_be_on(self, active: EffectState) -> bool:
        return self.condition.query.matches(active.actor.tags)

    def reacted(self, active: EffectState) -> bool:
        if flips := active.is_on != active.may_be_on():
            active.switch(not active.is_on)
        return flips


class PauseWhenOff(Feature):
    fields = ("pause_when_off",)

    def switched_on(self, active: EffectState) -> None:
        active.resume()

    def switched_off(self, active: EffectState) -> None:
        active.pause()

    def begun(self, active: EffectState) -> None:
        active.pause()
