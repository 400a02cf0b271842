"""The record of an effect on an actor, and the moments of its life."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final, Literal, TypeAlias
from weakref import ref

from gameplay_tags.abilities.effects.active_effect import ActiveEffect
from gameplay_tags.abilities.effects.feature import EffectPlan
from gameplay_tags.abilities.effects.stacks import Stack, within_limit, without_oldest
from gameplay_tags.abilities.numbers import Part
from gameplay_tags.abilities.records import Layout, Twins, kept, kinds
from gameplay_tags.abilities.world import NEVER, Running, after, to_ticks
from gameplay_tags.space import Point
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.hits import Hit


WhyEnded: TypeAlias = Literal["expired", "removed", "spent", "closed"]


@dataclass(init=False, slots=True, eq=False, repr=False)
class ReactionState:
    """What one reaction of an effect remembers."""

    times: int = kept(kinds.COUNT, 0)
    """How often it has been triggered since the count last reached ``every``."""
    rests_until: int | None = kept(kinds.MOMENT, None)
    is_met: bool = kept(kinds.FLAG, False, "met")
    """Whether the holder matched ``becomes`` when it last looked."""

    def __init__(
        self, times: int = 0, rests_until: int | None = None, is_met: bool = False
    ) -> None:
        self.times = times
        self.rests_until = rests_until
        self.is_met = is_met


@dataclass(init=False, slots=True, eq=False, repr=False)
class EffectState(Running):
    """An effect on an actor, with all of its stacks. Games see it as an ``ActiveEffect``."""

    stacks: tuple[Stack, ...] = kept(kinds.records_of(Stack), (), is_required=True)
    """Oldest first."""
    is_on: bool = kept(kinds.FLAG, False, "on")
    has_own_duration: bool = kept(kinds.FLAG, False, "own_duration", is_sent=False)
    """Whether the game set its duration, which a patched definition then leaves alone."""
    dealt: tuple[float, ...] = kept(kinds.AMOUNTS, (), is_sent=False)
    """How far each of its ``changes`` last moved a base."""
    reactions: tuple[ReactionState, ...] = kept(kinds.records_of(ReactionState), (), is_sent=False)

    why_ended: WhyEnded | None = None
    plan: EffectPlan = field(init=False)
    count: int = 1
    """The stack count, without spare stacks."""
    promised: int = 0
    """How many stacks the reactions that are now firing will spend."""
    parts: Sequence[tuple[GameplayTag, Part]] = ()
    shown_at: Point | None = None
    """The point that its cues came on at."""
    shown_hit: Hit | None = None
    """The latest hit, passed from the ``changes`` feature to the cues feature."""
    token: Hashable = None
    """An identity shared with its copies in forks. None until the first fork."""
    weak_handle: ref[ActiveEffect] | None = None
    kept_handle: ActiveEffect | None = None
    """A strong reference, held only while active so that an ended effect is freed at once."""

    def __init__(
        self, component: AbilityComponent, plan: EffectPlan, stacks: tuple[Stack, ...] = ()
    ) -> None:
        """Make the record. ``begin`` puts it on the actor."""
        self.component, self.actor = component, component._actor  # type: ignore[misc]
        self.timer, self.place_in_timer = None, 0  # type: ignore[misc]
        self.id = self.timer_order = 0
        self.ends = self.next_tick = NEVER
        self.plan = plan
        self.stacks = stacks
        self.duration = self.period = 0.0
        self.is_active = self.is_on = self.has_own_duration = False
        self.followed = self.dealt = self.reactions = self.parts = ()
        self.count, self.promised = 1, 0
        self.paused_at = self.grant = self.why_ended = self.shown_at = self.shown_hit = None
        self.token = self.weak_handle = self.kept_handle = None

    def layout(self) -> Layout:
        return EFFECT

    def copy_for(self, twin: AbilityComponent, twins: Twins) -> EffectState:
        """What ``EFFECT.copy`` makes, written out because a fork spends its time here."""
        stacks = []
        for stack in self.stacks:
            stacks.append(stack.copy(twins))
        other = EffectState(twin, self.plan, tuple(stacks))
        other.id, other.duration, other.period = self.id, self.duration, self.period
        other.ends, other.next_tick, other.paused_at = self.ends, self.next_tick, self.paused_at
        other.timer_order, other.is_on, other.dealt = self.timer_order, self.is_on, self.dealt
        other.has_own_duration, other.count = self.has_own_duration, self.count
        other.reactions = self.reactions  # They are shared until ``own_reaction``.
        if self.token is None:
            self.token = object()
        other.token = self.token
        return other

    def handle(self) -> ActiveEffect:
        if (handle := self.kept_handle) is None:
            if self.weak_handle is None or (handle := self.weak_handle()) is None:
                handle = ActiveEffect()
                handle._state = self
            if self.is_active:
                self.kept_handle = handle
            else:
                self.weak_handle = ref(handle)
        return handle

    def own_reaction(self, place: int) -> ReactionState:
        """A reaction's state, to change. It is a new copy, since forks share the old one."""
        old = self.reactions[place]
        new = ReactionState(old.times, old.rests_until, old.is_met)
        self.reactions = (*self.reactions[:place], new, *self.reactions[place + 1 :])
        return new

    def newest_stack(self) -> Stack:
        """The newest stack that is not only spare."""
        last = self.stacks[-1]
        return last if last.count else next((s for s in self.stacks[::-1] if s.count), last)

    def begin(self, is_on: bool | None = None) -> None:
        """Put it on the actor, or back on it. By default, its features say whether it is on."""
        actor, plan, is_new = self.actor, self.plan, not self.is_active
        self.is_active, self.is_on, self.why_ended = True, False, None
        actor.effects[self.id] = self
        # With is_on, it is part of a load, which sets all timers in their order.
        if is_on is None:
            self.reschedule()
        if actor.listeners:
            actor.announce("added" if is_new else "changed", self.handle())
        for feature in plan.begun:
            feature.begun(self)
        if is_on or (is_on is None and (not plan.may_be_on or self.may_be_on())):
            self.is_on = True
            for feature in plan.switched_on:
                feature.switched_on(self)
        if not is_new and not (self.is_on and plan.effect.grants):
            self.release_tags()

    def may_be_on(self) -> bool:
        return all(feature.may_be_on(self) for feature in self.plan.may_be_on)

    def switch(self, on: bool) -> None:
        """Switch it on or off in play."""
        self.is_on = on
        self.announce_change()
        if self.actor.stays:
            self._tell_auras(None)
        if not on:
            for feature in self.plan.switched_off:
                feature.switched_off(self)
            return
        for feature in self.plan.switched_on:
            feature.switched_on(self)
        for feature in self.plan.came_back_on if self.is_on else ():
            feature.came_back_on(self)

    def announce_change(self) -> None:
        if self.actor.listeners:
            self.actor.announce("changed", self.handle())

    def set_stacks(self, stacks: list[Stack], why: WhyEnded = "removed") -> None:
        """Replace the stacks, and reschedule for ``ends``. With no stacks, the effect ends."""
        if not stacks:
            self.discard(why)
            return
        self._take_stacks(stacks, why)
        self.reschedule()
        self.announce_change()
        if self.is_on:
            for feature in self.plan.changed:
                feature.changed(self)

    def redefine(self, plan: EffectPlan, stacks: list[Stack]) -> None:
        """Switch to another definition. The stacks' amounts must already match it."""
        period = self.plan.effect.period
        self._leave_for_a_moment()
        self.plan = plan
        self._take_stacks(stacks, "removed")
        self.resume()
        if plan.effect.period != period:
            self.start_ticking()
        self.begin()

    def ticks_a_period(self) -> int:
        return self.plan.period or to_ticks(self.period)

    def start_ticking(self) -> None:
        period = self.ticks_a_period()
        self.next_tick = NEVER if period == NEVER else self.own_time() + period

    def is_muted(self) -> bool:
        return self.stacks[-1].applied_as <= self.actor.muted_up_to and self.plan.is_lasting

    def stack_count(self) -> int:
        return self.count

    def shift(self, ticks: int) -> None:
        Running.shift(self, ticks)
        for place, reaction in enumerate(self.reactions):
            if (moment := reaction.rests_until) is not None and moment != NEVER:
                self.own_reaction(place).rests_until = moment + ticks

    def take_state_of(self, other: EffectState) -> None:
        """Take over another record's state, for a restore or a replica. This consumes ``other``."""
        if self.is_active:
            self._leave_for_a_moment()
        self.stop_timer()
        EFFECT.copy(other, self)
        self.plan, self.count = other.plan, other.count
        self.begin(other.is_on)

    def pause(self) -> None:
        if self.paused_at is None:
            self.paused_at = self.actor.clock.now
            self.stop_timer()

    def resume(self) -> None:
        if (paused_at := self.paused_at) is not None and self.plan.clock is None:
            self.paused_at = None
            Running.shift(self, self.actor.clock.now - paused_at)
            self.reschedule()

    def expire(self) -> None:
        """End it in play."""
        self.discard("removed")

    def spend(self, count: int) -> None:
        if self.is_active:
            self.set_stacks(without_oldest(self.stacks, count), "spent")

    def discard(self, why: WhyEnded | None = None) -> None:
        """Remove the effect. With ``why``, it ends in play and its hooks run."""
        if self.is_active:
            actor = self.actor
            self.is_active = False
            self.why_ended = "closed" if actor.is_closed else why or "removed"
            del actor.effects[self.id]
            if self.timer is not None:
                self.stop_timer()
            if actor.listeners:
                actor.announce("removed", self.handle())
            if self.token is not None:
                actor.world.remember_ended(self.token, self.handle())
            if self.kept_handle is not None:
                self.weak_handle, self.kept_handle = ref(self.kept_handle), None
            if actor.stays:
                self._tell_auras(why)
            self._leave()
            if why is not None:
                for feature in self.plan.removed:
                    feature.removed(self)

    def react(self) -> bool:
        results = [self.is_active and feature.reacted(self) for feature in self.plan.reacted]
        return any(results)

    def tick(self) -> None:
        self.next_tick += self.plan.period or self.ticks_a_period()
        for feature in self.plan.ticked:
            if self.is_on:
                feature.ticked(self)

    def run_out(self) -> None:
        for feature in self.plan.running_out:
            feature.running_out(self)
            if not self.is_active or self.ends > self.own_time():  # A last tick may refresh it.
                return
        stacks = self.stacks
        if self.count == 1 and len(stacks) == 1 and not stacks[0].is_from_aura:
            self.discard("expired")
        elif self.plan.expires_singly and not all(one.is_from_aura for one in stacks):
            self.ends = after(self.ends, self.duration)
            self.set_stacks(without_oldest(stacks, 1), "expired")
        else:
            self.set_stacks([stack for stack in stacks if stack.is_from_aura], "expired")

    def __str__(self) -> str:
        return self.plan.name

    def _take_stacks(self, stacks: list[Stack], why: WhyEnded) -> None:
        self.stacks, self.count = tuple(within_limit(self.plan, stacks)), 0
        for stack in self.stacks:
            self.count += stack.count
        if stacks[0].is_from_aura and all(stack.is_from_aura for stack in stacks):
            self.ends = NEVER
        if self.actor.stays:
            self._tell_auras(why)

    def _tell_auras(self, why: WhyEnded | None) -> None:
        if (auras := self.actor.world.auras) is not None:
            auras.note_effect(self, why == "spent")

    def _leave(self) -> None:
        for feature in self.plan.ended:
            feature.ended(self)
        if self.is_on:
            self.is_on = False
            for feature in self.plan.switched_off:
                feature.switched_off(self)

    def _leave_for_a_moment(self) -> None:
        grant, self.grant = self.grant, None  # Kept, so that its tags do not flicker off and on.
        self._leave()
        self.grant = grant


EFFECT: Final = Layout(EffectState)
