"""Snapshots of an actor's state, which loads, forks and restores all install."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from operator import itemgetter
from typing import TYPE_CHECKING, Final

from gameplay_tags.abilities.auras import auras_of
from gameplay_tags.abilities.casts import CastState, MissileState
from gameplay_tags.abilities.effects import EffectState
from gameplay_tags.abilities.numbers import Numbers
from gameplay_tags.abilities.records import Layout, Twins
from gameplay_tags.abilities.world import NEVER, Actor, ActorFields, Running, World
from gameplay_tags.containers import Tally
from gameplay_tags.counts import plain_counts
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

ACTOR: Final = Layout(ActorFields)
SAVED_NUMBERS: Final = Layout(Numbers, only_saved=True)
_first: Final = itemgetter(0)
_NO_TAGS: Final[Tally] = {}
_NO_NUMBERS: Final[Mapping[GameplayTag, Numbers]] = {}


class Snapshot:
    """The state to install on one component. Its effects and casts are not yet on the actor."""

    def __init__(self, component: AbilityComponent, fields: ActorFields) -> None:
        self.component, self.actor, self.fields = component, component._actor, fields
        self.plain_tags = _NO_TAGS
        self.attributes = _NO_NUMBERS
        self.values = _NO_NUMBERS
        """The values that conditions read while the effects are being reinstalled."""
        self.effects: list[EffectState] = []
        self.casts: list[CastState] = []
        """Casts and missiles."""
        self.is_closed = False

    @staticmethod
    def of(component: AbilityComponent) -> Snapshot:
        """A view of the actor's live records, not a copy. Only for reading and for ``copy_for``."""
        actor = component._actor
        actor.check_is_authority()
        actor.attributes.read_all()
        snapshot = Snapshot(component, actor)
        snapshot.attributes = snapshot.values = actor.attributes.states
        snapshot.plain_tags, snapshot.is_closed = plain_counts(actor.tags), actor.is_closed
        snapshot.effects = list(actor.effects.values())
        if actor.casts or actor.missiles:
            snapshot.casts = [*actor.casts.values(), *actor.missiles.values()]
        return snapshot

    def copy_for(self, twins: Twins, is_new_fork: bool = False) -> Snapshot:
        """A copy for the actor's twin. A new fork's twin can take its own fields at once."""
        twin = twins.of(self.component)
        copy = Snapshot(twin, twin._actor if is_new_fork else ActorFields())
        copy.fields.take_fields_of(self.fields, twins)
        copy.plain_tags, copy.attributes = self.plain_tags, self.attributes
        copy.values, copy.is_closed = self.values, self.is_closed
        copy.effects = [active.copy_for(twin, twins) for active in self.effects]
        for cast in self.casts:
            make = MissileState if isinstance(cast, MissileState) else CastState
            copy.casts.append(other := make(twin, cast.plan))
            cast.layout().copy(cast, other, twins)
            other.was_cancelled = cast.was_cancelled or cast.runner is not None
        return copy


def install(
    world: World, snapshots: list[Snapshot], moment: int, is_new_fork: bool = False
) -> None:
    """Inside a step, replace actors' state with snapshots, and set the clock to ``moment``."""
    world.steps.hold_rules(_install_all, world, snapshots, moment, is_new_fork)
    for snapshot in snapshots:
        if snapshot.is_closed:
            snapshot.component.close()


def _install_all(world: World, snapshots: list[Snapshot], moment: int, is_new_fork: bool) -> None:
    if not is_new_fork:
        tokens = {active.token for one in snapshots for active in one.effects}
        discard_everything([one.actor for one in snapshots], tokens - {None})
        if any(one.casts or any(a.plan.has_conditions for a in one.effects) for one in snapshots):
            for snapshot in snapshots:
                _pin_values(snapshot)
    world.jump_to(moment)
    timed: list[tuple[int, Running]] = []
    for snapshot in snapshots:
        _install(snapshot, timed, is_new_fork)
    world.space.note_load()
    if world.auras is not None or (not is_new_fork and any(map(_is_in_an_aura, snapshots))):
        auras_of(world).after_load([one.component for one in snapshots], not is_new_fork)
    for snapshot in snapshots:
        snapshot.actor.react_now()
    for snapshot in snapshots:
        if is_new_fork:
            snapshot.actor.attributes.settle_as_told()
        else:
            _install_bases(snapshot)
    timed.sort(key=_first)
    for _, running in timed:
        if running.is_active:
            running.reschedule()
    for snapshot in snapshots:
        for cast in snapshot.casts:
            if cast.was_cancelled and not cast.weak_handle and not isinstance(cast, MissileState):
                cast.start_cooldowns("end")


def discard_everything(actors: Sequence[Actor], but: set[object] | None = None) -> None:
    """End all casts and effects with no hook, except effects whose token is in ``but``.

    A coroutine's ``finally`` cannot start anything new meanwhile.
    """
    for actor in actors:
        if actor.stays and (auras := actor.world.auras) is not None:
            auras.forget_visits(actor)
    busy = [actor for actor in actors if actor.casts or actor.effects or actor.missiles]
    with ExitStack() as stack:
        for actor in busy:
            stack.enter_context(actor.emptying())
        for cast in [
            cast for actor in busy for cast in (*actor.casts.values(), *actor.missiles.values())
        ]:
            cast.discard()
        for active in [active for actor in busy for active in actor.effects.values()]:
            if not but or active.token not in but:
                active.discard()


def _is_in_an_aura(snapshot: Snapshot) -> bool:
    for active in snapshot.effects:
        for stack in active.stacks:
            if stack.is_from_aura:
                return True
    return bool(snapshot.fields.stays)


def _pin_values(snapshot: Snapshot) -> None:
    """Pin attributes to the snapshot's values, so conditions are right until modifiers return."""
    attributes = snapshot.actor.attributes
    for tag, numbers in snapshot.values.items():
        state = attributes.states[tag]
        state.told, state.is_plain = (
            Numbers(numbers.base, numbers.value, numbers.low, numbers.high),
            False,
        )
        attributes.touch(state, None)


def _install_bases(snapshot: Snapshot) -> None:
    """Install the bases. Call it last: until the modifiers are back, a bound could clamp them."""
    attributes = snapshot.actor.attributes
    for tag, numbers in snapshot.attributes.items():
        state = attributes.states[tag]
        SAVED_NUMBERS.copy(numbers, state)
        state.told, state.has_settled = None, False
        state.is_dead = state.is_dead and bool(state.fatal)
        state.note_plainness()
        attributes.touch(state, None)
    snapshot.actor.note_change()


def _install(snapshot: Snapshot, timed: list[tuple[int, Running]], is_new_fork: bool) -> None:
    """Adds ``(timer_order, record)`` to ``timed`` for each effect and cast that needs a timer."""
    actor, attributes = snapshot.actor, snapshot.actor.attributes
    if not is_new_fork:
        ACTOR.copy(snapshot.fields, actor)
    if snapshot.plain_tags or actor.tags.exact_counts:
        actor.steps.guard(actor.tags.restore, snapshot.plain_tags)
    present = {one.token: one for one in actor.effects.values()} if actor.effects else None
    for newer in snapshot.effects:
        order = newer.timer_order
        active = None if present is None else present.get(newer.token)
        if active is None and actor.world.ended_effects is not None:
            active = _ended(newer)
        if active is None:
            (active := newer).begin(newer.is_on)
        else:
            active.take_state_of(newer)
        if active.paused_at is None and (active.ends != NEVER or active.next_tick != NEVER):
            timed.append((order, active))
    if present:
        actor.effects = dict(sorted(actor.effects.items()))
    for cast in snapshot.casts:
        if not cast.was_cancelled:
            timed.append((cast.timer_order, cast))
            cast.resume()
    if not is_new_fork:
        _install_bound_flags(snapshot)
    if attributes.bound_grant is not None or attributes.is_at_a_bound():
        actor.steps.guard(attributes.grant_bound_tags)


def _install_bound_flags(snapshot: Snapshot) -> None:
    for tag, numbers in snapshot.attributes.items():
        state = snapshot.actor.attributes.states[tag]
        state.holds_min_tags, state.holds_max_tags = numbers.holds_min_tags, numbers.holds_max_tags
        state.is_dead = numbers.is_dead and bool(state.fatal)


def _ended(newer: EffectState) -> EffectState | None:
    """The record behind the game's handle to this effect, if that has ended since the fork."""
    ended = newer.actor.world.ended_effects
    handle = ended.pop(newer.token, None) if ended and newer.token is not None else None
    return None if handle is None or handle._state.actor is not newer.actor else handle._state
