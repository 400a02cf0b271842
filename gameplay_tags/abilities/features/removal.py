"""``removes``: ending other effects by their tags."""

from __future__ import annotations

from collections.abc import Iterable

from gameplay_tags.abilities.definitions import Effect
from gameplay_tags.abilities.followers import by_id
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.lifecycle import Application, Feature
from gameplay_tags.tag import GameplayTag, request_all


class Removes(Feature):
    fields = ("removes",)

    def __init__(self, effect: Effect) -> None:
        self.tags = request_all(effect.removes.names)

    def applied(self, active: Application) -> None:
        for victim in Labels.effects_within(active.holder, self.tags):
            if victim is not active:
                victim.expire()


class Labels(Feature):
    """Lists an actor's effects by their tags, from the first time that anything looks for one."""

    fields = ("tags", "grants")

    def begun(self, active: Application) -> None:
        if Labels in active.holder.rosters:
            self._enter(active)

    def ended(self, active: Application) -> None:
        if Labels in active.holder.rosters:
            for tag in active.plan.labels.total_counts:
                active.holder.roster(Labels).leave(tag, active)

    @staticmethod
    def effects_within(holder: Holder, tags: Iterable[GameplayTag]) -> list[Application]:
        """Those whose identity or granted tags are at or below any of these, oldest first."""
        if Labels not in holder.rosters:
            holder.roster(Labels)
            for active in holder.effects.values():
                Labels._enter(active)
        roster = holder.roster(Labels)
        return sorted({active for tag in tags for active in roster.get(tag, ())}, key=by_id)

    @staticmethod
    def _enter(active: Application) -> None:
        for tag in active.plan.labels.total_counts:
            active.holder.roster(Labels).enter(tag, active)
