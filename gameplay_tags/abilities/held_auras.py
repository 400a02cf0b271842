"""Auras that the game attaches to an actor directly, with no effect to carry them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from gameplay_tags.abilities.auras import AuraPlan, AuraState, auras_of
from gameplay_tags.abilities.definitions import Aura
from gameplay_tags.abilities.effects import EffectState, Stack
from gameplay_tags.abilities.features import plan_of
from gameplay_tags.abilities.numbers import read_values
from gameplay_tags.abilities.space import Places
from gameplay_tags.abilities.world import World
from gameplay_tags.callbacks import Subscription, defer
from gameplay_tags.errors import ArgumentTypeError

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


def hold_aura(
    holder: AbilityComponent,
    aura: Aura,
    values: Mapping[str, float] | None = None,
    places: Places | None = None,
) -> Subscription:
    """For an engine's adapter: keep an aura on an actor until it is cancelled, or the actor ends.

    Like a listener, it is not saved, and it survives a load or a ``reset``. It is copied into
    forks, unless it has ``places`` of its own.

    Args:
        holder: The actor at the aura's centre, and the source of its stacks.
        aura: Its definition.
        values: Numbers for its effect's formulas.
        places: Where actors are for this aura, if that differs from the world's.
    """
    if not isinstance(aura, Aura):
        raise ArgumentTypeError(f"Expected an Aura, not {type(aura).__name__}.")
    actor, stack = holder._actor, Stack(holder, None, read_values(values or {}))
    stack.point = holder.position if aura.fixed else None
    record = EffectState(holder, plan_of(aura.effect), (stack,))
    state = AuraState(AuraPlan(aura), record, places or actor.world.space.places)
    auras = auras_of(actor.world)

    def cancel(_: Subscription) -> None:
        defer(lambda: actor.steps.run(auras.close, state))

    subscription = state.subscription = Subscription(tuple, cancel)
    try:
        actor.steps.run(auras.open, state)
    except BaseException:
        subscription.cancel()
        raise
    if actor.is_closed:
        subscription.cancel()
    return subscription


def copy_held_auras(world: World, fork: World) -> None:
    """Copy the auras from ``hold_aura`` into a fork. Call it inside the step that fills it."""
    for state in world.auras.every_aura if world.auras is not None else ():
        is_copied = not state.active.id and state.places is world.space.places
        twin = fork.actors.get(state.holder.key)
        if is_copied and twin is not None and not twin.is_closed:
            old = state.active.newest_stack()
            stack = Stack(twin, None, old.values)
            stack.point, stack.reach = old.point, old.reach
            record = EffectState(twin, state.active.plan, (stack,))
            auras_of(fork).open(AuraState(state.plan, record, None))
