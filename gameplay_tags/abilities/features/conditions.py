"""``requires``, ``ongoing``, ``ends_when`` and ``pause_when_off``: conditions on the holder."""

from __future__ import annotations

from gameplay_tags.abilities.definitions import Effect
from gameplay_tags.abilities.followers import Condition
from gameplay_tags.abilities.lifecycle import Application, Feature
from gameplay_tags.abilities.refusals import Refusal, refusal_by


class Requires(Feature):
    fields = ("requires",)

    def refusal(self, active: Application) -> Refusal | None:
        query, tags = self.effect.requires, active.holder.tags
        return None if query is None or query.matches(tags) else refusal_by(query, tags, "target")


class _Following(Feature):
    def __init__(self, effect: Effect) -> None:
        self.condition = Condition(getattr(effect, self.fields[0]))

    def begun(self, active: Application) -> None:
        active.holder.followers.follow(active, self.condition)

    def ended(self, active: Application) -> None:
        active.holder.followers.unfollow(active, self.condition)


class EndsWhen(_Following):
    fields = ("ends_when",)

    def reacted(self, active: Application) -> bool:
        if ends := self.condition.query.matches(active.holder.tags):
            active.expire()
        return ends


class Ongoing(_Following):
    fields = ("ongoing",)

    def may_be_on(self, active: Application) -> bool:
        return self.condition.query.matches(active.holder.tags)

    def reacted(self, active: Application) -> bool:
        if flips := active.is_on != active.may_be_on():
            active.switch(not active.is_on)
        return flips


class PauseWhenOff(Feature):
    fields = ("pause_when_off",)

    def switched_on(self, active: Application) -> None:
        active.resume()

    def switched_off(self, active: Application) -> None:
        active.pause()

    begun = switched_off
