"""``blocks``, ``cancels`` and ``abilities``: what an effect does to its holder's abilities."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from gameplay_tags.abilities.definitions import Ability, Effect
from gameplay_tags.abilities.followers import Roster, by_id
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.lifecycle import Application, Feature
from gameplay_tags.abilities.running import Running
from gameplay_tags.tag import GameplayTag, request_all


class Blocks(Feature):
    """Casts list themselves in the same roster."""

    fields = ("blocks",)

    def __init__(self, definition: Effect | Ability) -> None:
        self.tags = request_all(definition.blocks.names)

    def switched_on(self, active: Running) -> None:
        for tag in self.tags:
            active.holder.roster(Blocks).enter_by_age(tag, active)

    def switched_off(self, active: Running) -> None:
        for tag in self.tags:
            active.holder.roster(Blocks).leave(tag, active)


class Cancels(Feature):
    fields = ("cancels",)

    def __init__(self, effect: Effect) -> None:
        self.tags = request_all(effect.cancels.names)

    def applied(self, active: Application) -> None:
        if active.is_on or not active.plan.is_lasting:
            cancel_casts(active.holder, self.tags, but=active.cast_id)

    def came_back_on(self, active: Application) -> None:
        cancel_casts(active.holder, self.tags, but=active.cast_id)


class GivesAbilities(Feature):
    fields = ("abilities",)

    def switched_on(self, active: Application) -> None:
        for ability in self.effect.abilities:
            active.holder.roster(GivesAbilities).enter_by_age(ability.name, active, ability)

    def switched_off(self, active: Application) -> None:
        holder = active.holder
        for ability in self.effect.abilities:
            holder.roster(GivesAbilities).leave(ability.name, active)
            if (cast := holder.casts.get(ability.name)) is not None and not holder.is_replica:
                holder.steps.rules[partial(cancel_if_taken, cast)] = None


def find_ability(holder: Holder, name: str) -> Ability | None:
    """The ability of that name which the actor was given or, failing that, has from an effect."""
    if name in holder.given:
        return holder.given[name]
    givers = holder.rosters.get(GivesAbilities, Roster()).get(name)
    return next(iter(givers.values())) if givers else None


def every_ability(holder: Holder) -> list[Ability]:
    """Those that were given, and then those of its effects, each in order."""
    found = dict(holder.given)
    givers = holder.rosters.get(GivesAbilities, Roster()).values()
    for active in sorted({active for some in givers for active in some}, key=by_id):
        for ability in active.effect.abilities:
            found.setdefault(ability.name, ability)
    return [ability.newest for ability in found.values()]


def cancel_if_taken(cast: Any) -> None:
    if find_ability(cast.holder, cast.ability.name) is None:
        cast.cancel()


def cancel_casts(holder: Holder, tags: Iterable[GameplayTag] | None, but: int = 0) -> None:
    """Cancel every cast, or those whose identity is within the tags, except one by its ID."""
    for cast in list(holder.casts.values()):
        if cast.id != but and (tags is None or cast.ability.tags.has_any(tags)):
            cast.cancel()
