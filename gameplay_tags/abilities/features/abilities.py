"""``blocks``, ``cancels`` and ``abilities``: what an effect does to its holder's abilities."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from gameplay_tags.abilities.definitions import Ability
from gameplay_tags.abilities.effects import EffectPlan, EffectState, Feature, Stack
from gameplay_tags.abilities.refusals import Reason, Refusal
from gameplay_tags.abilities.world import Actor, Running, by_id
from gameplay_tags.tag import GameplayTag, request_all

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import AbilityPlan, CastState


class Blocks(Feature):
    """The ``blocks`` field of an effect or an ability, which refuses other casts."""

    fields = ("blocks",)
    is_on_replicas = True

    def __init__(self, plan: EffectPlan | AbilityPlan) -> None:
        self.tags = request_all(
            (plan.effect if isinstance(plan, EffectPlan) else plan.ability).blocks.names
        )

    def refuses_cast(self, own: Running, other: AbilityPlan) -> Refusal | None:
        if not other.identity.has_any(self.tags):
            return None
        tags = tuple(other.identity.filter(self.tags))
        return Refusal(Reason.BLOCKED, f"Blocked while {own} is active.", tags)


class Cancels(Feature):
    fields = ("cancels",)

    def __init__(self, plan: EffectPlan) -> None:
        self.tags = request_all(plan.effect.cancels.names)

    def applied(self, active: EffectState, stack: Stack) -> None:
        if active.is_on or not active.plan.is_lasting:
            cancel_casts(active.actor, self.tags, stack.cast_id)

    def came_back_on(self, active: EffectState) -> None:
        cancel_casts(active.actor, self.tags, active.stacks[-1].cast_id)


class GivesAbilities(Feature):
    fields = ("abilities",)
    is_on_replicas = True

    def switched_on(self, active: EffectState) -> None:
        for ability in self.effect.abilities:
            active.actor.enter(GivesAbilities, ability.name, active, ability)

    def switched_off(self, active: EffectState) -> None:
        actor = active.actor
        for ability in self.effect.abilities:
            actor.leave(GivesAbilities, ability.name, active)
            if (cast := actor.casts.get(ability.name)) is not None and not actor.is_replica:
                actor.steps.rules[partial(cancel_if_taken, cast)] = None


def find_ability(actor: Actor, name: str) -> Ability | None:
    """The ability of that name which the actor was given or, failing that, has from an effect."""
    if name in actor.given:
        return actor.given[name]
    givers = actor.listings[GivesAbilities].get(name) if GivesAbilities in actor.listings else None
    return next(iter(givers.values())) if givers else None


def every_ability(actor: Actor) -> list[Ability]:
    """Those that were given, and then those of its effects, each in order."""
    if GivesAbilities not in actor.listings:
        return [ability.newest for ability in actor.given.values()]
    found, givers = dict(actor.given), actor.listings[GivesAbilities].values()
    for active in sorted({active for some in givers for active in some}, key=by_id):
        for ability in active.plan.effect.abilities:
            found.setdefault(ability.name, ability)
    return [ability.newest for ability in found.values()]


def cancel_if_taken(cast: CastState) -> None:
    if find_ability(cast.actor, str(cast)) is None:
        cast.stop(True)


def cancel_casts(actor: Actor, tags: Iterable[GameplayTag] | None, but: int = 0) -> None:
    """Cancel every cast, or those whose identity is within the tags, except one by its ID."""
    for cast in list(actor.casts.values()):
        if cast.id != but and (tags is None or cast.plan.identity.has_any(tags)):
            actor.steps.run(cast.stop, True)
