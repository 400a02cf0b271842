"""``requires``, ``ongoing``, ``ends_when`` and ``pause_when_off``: conditions on the actor."""

from __future__ import annotations

from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature
from gameplay_tags.abilities.refusals import Refusal, refusal_by
from gameplay_tags.abilities.world import Condition


class Requires(Feature):
    fields = ("requires",)

    def refusal(self, active: EffectState) -> Refusal | None:
        query, tags = self.effect.requires, active.actor.tags
        return None if query is None or query.matches(tags) else refusal_by(query, tags, "target")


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
