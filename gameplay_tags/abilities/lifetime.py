"""The steps behind an actor's ``reset``, ``become`` and ``close``."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from gameplay_tags.abilities.casts import CastState
from gameplay_tags.abilities.definitions import ActorKind
from gameplay_tags.abilities.effects import EffectState, Stack
from gameplay_tags.abilities.features import cancel_casts
from gameplay_tags.abilities.numbers import AttributeState

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


def reset_actor(component: AbilityComponent) -> None:
    with component._actor.emptying():
        for cast in _casts_at(component):
            cast.lose_target()
        _end_everything(component)
    component._actor.attributes.restart()


def become_kind(component: AbilityComponent, kind: ActorKind, order: list[AttributeState]) -> None:
    actor, attributes = component._actor, component._actor.attributes
    reset_actor(component)
    if actor.is_closed:
        return
    attributes.install(order)
    attributes.drop([tag for tag, state in attributes.states.items() if state not in order])
    actor.steps.guard(component.tags.restore, Counter(kind.tags.names))
    actor.given = {one.name: one for one in kind.abilities}
    actor.ranks = {name: float(rank) for name, rank in kind.ranks.items() if rank != 1}
    actor.settle_bound_tags()
    for effect in kind.effects:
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
