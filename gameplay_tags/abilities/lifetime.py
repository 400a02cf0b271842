"""The steps behind an actor's ``reset``, ``become`` and ``close``."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gameplay_tags.abilities.casts import CastState
from gameplay_tags.abilities.definitions import ActorKind, keep_plan
from gameplay_tags.abilities.effects import EffectState, Stack
from gameplay_tags.abilities.features import cancel_casts
from gameplay_tags.abilities.numbers import AttributeState
from gameplay_tags.containers import tally
from gameplay_tags.tag import request, request_all

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


class KindPlan:
    """What is worked out once for an ``ActorKind``."""

    def __init__(self, kind: ActorKind) -> None:
        request_all(kind.tag_names)
        self.sheet = {request(name): one.newest for name, one in kind.attributes.items()}
        self.tags, self.effects = tally(request_all(kind.tags.names)), kind.effects
        self.given = {one.name: one for one in kind.abilities}
        self.ranks = {name: float(rank) for name, rank in kind.ranks.items() if rank != 1}


def plan_of_kind(kind: ActorKind) -> KindPlan:
    if (plan := kind._plan) is None:
        keep_plan(kind, plan := KindPlan(kind.newest))
    return plan


def reset_actor(component: AbilityComponent) -> None:
    actor = component._actor
    if actor.effects or actor.casts or actor.missiles or actor.aimed_by or actor.stays:
        with actor.emptying():
            for cast in _casts_at(component):
                cast.lose_target()
            _end_everything(component)
    actor.attributes.restart()


def become_kind(component: AbilityComponent, plan: KindPlan, order: list[AttributeState]) -> None:
    actor, attributes = component._actor, component._actor.attributes
    reset_actor(component)
    if actor.is_closed:
        return
    attributes.install(order)
    attributes.drop([tag for tag, state in attributes.states.items() if state not in order])
    if plan.tags or actor.tags.exact_counts:
        actor.steps.guard(actor.tags.restore, plan.tags)
    actor.given, actor.ranks = plan.given, plan.ranks
    actor.settle_bound_tags()
    for effect in plan.effects:
        actor.steps.guard(component._apply, effect, Stack(component))
    actor.note_change()


def close_actor(component: AbilityComponent) -> None:
    def let_go() -> None:
        actor.drop_listeners()
        actor.world.kept_actors.pop(actor.key, None)
        component.owner = None

    actor = component._actor
    _end_everything(component)
    for cast in _casts_at(component):
        if cast.is_channelling():
            cast.stop(True)
    if (auras := actor.world.auras) is not None:
        for aura in list(auras.of_holder(actor)):  # Those from hold_aura().
            auras.close(aura)
            if aura.subscription is not None:
                aura.subscription.cancel()
    actor.attributes.close()
    actor.announce("closed")
    actor.steps.tell(let_go)  # Last, so that cues can still ask for the owner as they stop.


def _casts_at(component: AbilityComponent) -> list[CastState]:
    return sorted(component._actor.aimed_by or (), key=lambda cast: (cast.actor.key, cast.id))


def _end_everything(component: AbilityComponent) -> None:
    if (auras := component._actor.world.auras) is not None:
        auras.forget_visits(component._actor)
    for running in component._actor.all_running() if component._actor.is_replica else ():
        running.discard()
    for missile in list(component._actor.missiles.values()):
        missile.discard()
    cancel_casts(component._actor, None)
    expire_all(list(component._actor.effects.values()))


def expire_all(effects: list[EffectState]) -> None:
    for active in effects:
        active.expire()
