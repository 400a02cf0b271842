"""``cues``: what an effect shows."""

from __future__ import annotations

from gameplay_tags.abilities.cues import Cue
from gameplay_tags.abilities.definitions import Effect
from gameplay_tags.abilities.lifecycle import Application, Feature
from gameplay_tags.tag import request, request_all


class Cues(Feature):
    fields = ("cues",)

    def __init__(self, effect: Effect) -> None:
        self.tags = list(dict.fromkeys(request_all(effect.cues.names)))
        self.measured = request(effect.changes[0].attribute) if effect.changes else None

    def switched_on(self, active: Application) -> None:
        active.holder.cues.turn_on(self.tags, active.component, active.source)

    def switched_off(self, active: Application) -> None:
        active.holder.cues.turn_off(self.tags, active.component)

    def applied(self, active: Application) -> None:
        if not active.plan.is_lasting:
            self.ticked(active)

    def ticked(self, active: Application) -> None:
        amount = active.dealt(self.measured) if self.measured else 0.0
        for tag in self.tags:
            active.holder.burst(Cue(tag, active.component, active.source, amount))
