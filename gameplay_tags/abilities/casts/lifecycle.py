"""The record of one use of an ability, from its start to its end."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from types import CoroutineType
from typing import TYPE_CHECKING, Any, Final
from weakref import ref

from gameplay_tags.abilities.casts.activation import refusal_of
from gameplay_tags.abilities.casts.aiming import (
    check_has_places,
    refusal_of_aim,
    refusal_of_range,
    victims_of,
)
from gameplay_tags.abilities.casts.cast import Cast
from gameplay_tags.abilities.casts.figures import (
    charges_of,
    check_late_cooldowns,
    figure,
    numbers_for_target,
    values_for,
)
from gameplay_tags.abilities.casts.following import (
    follow_actors,
    has_lost_target,
    list_with_target,
    unlist_with_target,
)
from gameplay_tags.abilities.casts.plan import AbilityPlan, CooldownPlan
from gameplay_tags.abilities.casts.waits import Runner, Wait
from gameplay_tags.abilities.definitions import Cooldown, Effect
from gameplay_tags.abilities.effects import (
    CAST_GUARDS,
    ActiveEffect,
    EffectState,
    Stack,
    apply_effect,
    start_effect,
    work_out_rest,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.features import cancel_casts, plan_of
from gameplay_tags.abilities.hits import react_to
from gameplay_tags.abilities.numbers import (
    NO_VALUES,
    check_inputs,
    period_from,
    read_values,
)
from gameplay_tags.abilities.records import Layout, kept, kinds
from gameplay_tags.abilities.refusals import ENDED, Refusal
from gameplay_tags.abilities.world import NEVER, Cue, Running, after, to_ticks
from gameplay_tags.callbacks import Subscription, open_rounds
from gameplay_tags.containers import summed
from gameplay_tags.errors import quote
from gameplay_tags.space import Point
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


@dataclass(init=False, slots=True, eq=False, repr=False)
class CastState(Running):
    """One use of an ability. Games see it as a ``Cast``."""

    source: AbilityComponent | None = kept(kinds.ACTOR, None)
    target: AbilityComponent | None = kept(kinds.ACTOR, None)
    point: Point | None = kept(kinds.POINT, None)
    payload: Any = kept(kinds.PAYLOAD, None, is_sent=False)
    values: dict[str, float] = kept(kinds.VALUES, {})
    started: int | None = kept(kinds.MOMENT, None)
    channel_time: float = kept(kinds.SECONDS, 0.0)
    executed: bool = kept(kinds.FLAG, False)
    is_released: bool = kept(kinds.FLAG, False, "released", is_sent=False)
    was_cancelled: bool = kept(kinds.FLAG, False, "cancelled")
    interrupted_by: tuple[GameplayTag, ...] = kept(kinds.TAGS, ())
    plan: AbilityPlan = field(init=False)
    final_age: int = 0
    is_executing: bool = False
    victims: tuple[AbilityComponent, ...] = ()
    costs: list[tuple[GameplayTag, float]] | None = None
    runner: Runner | None = None
    waiting_for: tuple[GameplayTag | None, Wait[Any]] | None = None
    """What its coroutine awaits: the event's tag (None for a release), and the ``Wait``."""
    weak_handle: ref[Cast] | None = None
    kept_handle: Cast | None = None

    def __init__(
        self, component: AbilityComponent, plan: AbilityPlan, target: AbilityComponent | None = None
    ) -> None:
        """Make the record. ``join`` puts it on the actor."""
        self.component, self.actor = component, component._actor  # type: ignore[misc]
        self.timer, self.place_in_timer = None, 0  # type: ignore[misc]
        self.id = self.timer_order = 0
        self.ends = self.next_tick = NEVER
        self.plan = plan
        self.target = target
        self.duration = self.period = self.channel_time = 0.0
        self.paused_at = self.grant = self.source = self.point = self.payload = self.started = None
        self.values, self.final_age = {}, 0
        self.is_active = self.executed = self.is_released = False
        self.was_cancelled = self.is_executing = False
        self.followed = self.interrupted_by = self.victims = ()
        self.costs = self.runner = self.waiting_for = self.weak_handle = self.kept_handle = None

    def layout(self) -> Layout:
        return CAST

    def handle(self) -> Cast:
        if (handle := self.kept_handle) is None:
            if self.weak_handle is None or (handle := self.weak_handle()) is None:
                handle = Cast()
                handle._state = self
            if self.is_active:
                self.kept_handle = handle
            else:
                self.weak_handle = ref(handle)
        return handle

    def activate(self) -> Cast | Refusal:
        """Start the cast. Checks and formulas, which may raise, run before anything changes."""
        actor, plan = self.actor, self.plan
        if (refusal := refusal_of(self)) is not None:
            return refusal
        if plan.area is not None or plan.missile is not None:
            check_has_places(self)
        if open_rounds:  # A listener of the tags may be running.
            actor.tags.check_can_change()
            if self.target is not None and plan.target_effects and not plan.cast_time:
                self.target.tags.check_can_change()
        if actor.steps.depth:
            actor.steps.count_start(actor, plan.name)
        for formula, supplied in plan.later_formulas:
            check_inputs(formula, self, self.values, supplied)
        if plan.lasts:
            self.duration = figure(self, "cast_time", plan.cast_time)
            if plan.channel_time:
                self.channel_time = figure(self, "", plan.channel_time)
            if not plan.period:
                self.work_out_period()
        cooldowns = []
        for cooldown in plan.first_cooldowns:
            cooldowns.append(self._cooldown(cooldown))
        if plan.has_late_cooldowns:
            actor.world.dice.with_means(check_late_cooldowns, self)
        if actor.refuses_all:  # One of the game's functions has just ended the actor.
            return ENDED
        actor.steps.begin()
        try:
            self._begin(cooldowns)
        finally:
            actor.steps.end()
        return self.kept_handle or self.handle()

    def must_wait(self) -> bool:
        """Whether its ability is in the middle of executing, so that a trigger should try later."""
        other = self.actor.casts.get(self.plan.name)
        return other is not None and (other.is_executing or not other.plan.lasts)

    def trigger(self) -> Cast | Refusal:
        if not self.must_wait():
            return self.activate()
        self.actor.steps.tell(self.trigger)
        return self.handle()

    def apply(
        self, effect: Effect, to: AbilityComponent, more: dict[str, float] | None = None
    ) -> EffectState | Refusal:
        values = NO_VALUES
        if more or self.values or self.plan.numbers:
            own = values_for(self, to, read_values(more) if more else None)
            is_seen = self.kept_handle or self.weak_handle  # A hook may have changed them.
            values = read_values(own) if is_seen else own.copy()
        stack = Stack(
            self.component, self.payload, values, self.plan.ability, self.plan.identity_tags
        )
        plan = effect._plan or plan_of(effect)
        if plan.has_place or (plan.is_fuse and to is self.component):
            stack.point = self.point_for_effects()
        return apply_effect(to, plan, stack)

    def point_for_effects(self) -> Point | None:
        return self.point or (None if self.target is None else self.target.position)

    def work_out_period(self) -> None:
        amount = self.plan.ability.period
        self.period = period_from(
            amount, self, self.component, self.target, values_for(self, self.target)
        )

    def ticks_a_period(self) -> int:
        return self.plan.period or to_ticks(self.period)

    def aim_at_point(self, point: Point) -> Refusal | None:
        if (refusal := refusal_of_range(self, point)) is None:
            self.point = point
            self.actor.steps.run(self.actor.note_change)
        return refusal

    def aim_at(self, target: AbilityComponent | None) -> None:
        if self.is_active and self.plan.lasts:
            unlist_with_target(self)
            self.target = target
            list_with_target(self)
            self.actor.steps.run(follow_actors, self, True)
        else:
            self.target = target

    def lose_target(self) -> None:
        """Called when the target is reset, since a pooled actor is then someone else."""
        self.stop(True)

    def is_channelling(self) -> bool:
        return self.executed and bool(self.channel_time)

    def join(self) -> None:
        """Register the cast on its actor."""
        actor, plan = self.actor, self.plan
        self.is_active = True
        actor.casts[plan.name] = self
        if plan.lasts:
            list_with_target(self)
        if actor.listeners:
            actor.announce("started", self.handle())
        if plan.blocks is not None:
            actor.enter(CAST_GUARDS, plan.blocks, self)
        if plan.active_cues:
            actor.world.cues.turn_on(self._cues(plan.active_cues))

    def resume(self) -> None:
        """Go on from where a save or a fork has it."""
        self.join()
        if self.plan.owned.exact:
            self.grant_tags(self.plan.owned)
        follow_actors(self, True)

    def leave(self) -> None:
        actor, plan = self.actor, self.plan
        self.is_active, self.final_age = False, actor.clock.now - (self.started or 0)
        del actor.casts[plan.name]
        if self.timer is not None:
            self.stop_timer()
        if actor.listeners:
            actor.announce("ended", self.handle())
        if plan.blocks is not None:
            actor.leave(CAST_GUARDS, plan.blocks, self)
        if plan.active_cues:
            actor.world.cues.turn_off(plan.active_cues, self.component)
        if plan.lasts:
            unlist_with_target(self)
        if self.followed:
            self.unfollow()
        if self.grant is not None:
            self.release_tags()
        if (runner := self.runner) is not None:
            self.runner = None
            actor.world.coroutines -= 1
            runner.stop()
        if self.kept_handle is not None:
            self.weak_handle, self.kept_handle = ref(self.kept_handle), None

    def stop(self, was_cancelled: bool) -> None:
        """``cancel`` or ``end``, inside a step."""
        if self.is_active:
            self.was_cancelled = was_cancelled
            self.leave()
            if self.plan.has_late_cooldowns:
                self.start_cooldowns("end")
            if self.plan.has_hooks and (on_end := self.plan.ability.on_end) is not None:
                self.actor.steps.nest(self.actor.steps.call_hook, on_end, self)

    def discard(self) -> None:
        if self.is_active:
            self.was_cancelled = True
            self.leave()

    def start_cooldowns(self, moment: str) -> bool:
        """Start the cooldowns that begin at ``moment``. Returns whether all could be computed."""

        def start(cooldown: CooldownPlan) -> None:
            if not self.actor.refuses_all:
                self._start_cooldown(cooldown, self._cooldown(cooldown))

        due = [one for one in self.plan.cooldowns if one.starts == moment]
        results = [self.actor.steps.guard(start, one) for one in due]
        return all(results)

    def wait_for(self, event: GameplayTag | None, wait: Wait[Any]) -> Subscription:
        self.waiting_for = event, wait
        return Subscription(tuple, lambda _: setattr(self, "waiting_for", None))

    def release(self) -> None:
        if self.waiting_for is not None and self.waiting_for[0] is None:
            self.waiting_for[1].finish(True)
        else:
            self.is_released = True

    def tick(self) -> None:
        self.next_tick += self.ticks_a_period()
        self._call(self.plan.ability.on_tick)
        if self.plan.ability.tick_effects and self.is_active:
            self._hit_victims(self.plan.ability.tick_effects)

    def run_out(self) -> None:
        if self.executed or not self.is_active:
            self.stop(False)
        elif self.target is not None and not self._can_still_reach_target():
            self.stop(True)
        else:
            self.is_executing = True
            self._execute()
            self.is_executing = False

    def react(self) -> bool:
        """Stop if its owner or a channel's target no longer allows it. Returns whether it did."""
        ability, tags = self.plan.ability, self.actor.tags
        query, ongoing = ability.owner_query, ability.ongoing
        self.interrupted_by = self.actor.attributes.death_tags(self.plan.required)
        if self.interrupted_by or (self.is_channelling() and has_lost_target(self, True)):
            self.stop(True)
            return True
        if query.matches(tags):
            return False
        # Its own tags do not count: an ability that owns State.Casting may be blocked by it.
        own = [grant.counts for grant in tags.grants() if self._is_own(grant.source)]
        others = summed([tags], less=own)
        self.interrupted_by = query.explain(others).blocking
        has_failed = ongoing is not None and not (ongoing.matches(tags) or ongoing.matches(others))
        if stops := has_failed or bool(self.interrupted_by):
            self.stop(True)
        return stops

    def __str__(self) -> str:
        return self.plan.name

    def _is_own(self, holder: object) -> bool:
        if isinstance(holder, ActiveEffect):
            return holder._state.stacks[-1].cast_id == self.id
        return isinstance(holder, Cast) and holder._state is self

    def _cues(self, tags: Iterable[GameplayTag]) -> list[Cue]:
        owner, values = self.component, self.values.copy() if self.values else NO_VALUES
        source, target, point = self.source or owner, self.target, self.point
        return [Cue(tag, owner, source, 0.0, target, point, None, values) for tag in tags]

    def _cooldown(self, cooldown: CooldownPlan) -> EffectState:
        plan, values = cooldown.plan, self.values.copy() if self.values else NO_VALUES
        stack = Stack(self.component, None, values, self.plan.ability)
        active = EffectState(self.component, plan, (stack,))
        active.duration = figure(self, "cooldown", plan.seconds or plan.effect.duration)
        if plan.is_worked_out and type(plan.effect) is not Cooldown:
            work_out_rest(active, stack)
        return active

    def _start_cooldown(self, cooldown: CooldownPlan, active: EffectState) -> None:
        active.stacks[0].cast_id, earlier = self.id, None
        if cooldown.tags[0] in self.actor.tags.total_counts and charges_of(self, cooldown) > 1:
            earlier = _namesake_of(active)  # Charges come back one after another.
        start_effect(active, earlier)

    def _begin(self, cooldowns: list[EffectState]) -> None:
        actor, plan, ability = self.actor, self.plan, self.plan.ability
        actor.last_id = self.id = actor.last_id + 1
        self.started = actor.clock.now
        self.join()
        if self.costs:
            self._pay(self.costs)
        if plan.has_hooks and ability.pay is not None:
            self._call(ability.pay)
        for place, cooldown in enumerate(cooldowns):
            if self.is_active:
                self._start_cooldown(plan.first_cooldowns[place], cooldown)
        if plan.cancels and self.is_active:
            cancel_casts(actor, plan.cancels, self.id)
        if not self.is_active:
            return
        # Its own tags cannot interrupt it, so only what has happened so far needs a second look.
        is_due = plan.may_block_itself and not ability.owner_query.matches(actor.tags)
        if plan.owned.exact:
            self.grant_tags(plan.owned)
        if plan.lasts:
            follow_actors(self, is_due)
        if plan.owned.exact and actor.steps.rules:
            actor.react_now()
        if self.duration:
            self._start_phase(NEVER)
        if plan.has_hooks or not self.duration:
            actor.steps.nest(self._go_on)

    def _pay(self, costs: list[tuple[GameplayTag, float]]) -> None:
        attributes = self.actor.attributes
        for tag, cost in costs:
            if cost and tag in attributes.states:
                state = attributes.get(tag)
                attributes.set_base(state, state.moved(-state.payable(cost)), None)

    def _go_on(self) -> None:
        if self.plan.has_hooks and self.plan.ability.on_start is not None:
            self._call(self.plan.ability.on_start)
        if not self.duration:
            self.run_out()

    def _start_phase(self, period: int) -> None:
        if self.is_active:
            now = self.actor.clock.now
            self.ends = after(now, self.duration)
            self.next_tick = NEVER if period == NEVER else now + period
            self.reschedule()

    def _call(self, hook: Callable[[Cast], object] | None) -> None:
        """Run a hook. One that fails cancels the cast, so that its tags cannot stick."""
        self.actor.settle_bound_tags()
        if hook is not None and self.is_active and not self.actor.steps.call_hook(hook, self):
            self.stop(True)

    def _execute(self) -> None:
        actor, plan, ability = self.actor, self.plan, self.plan.ability
        self.executed = True
        self.duration, self.ends = self.channel_time, NEVER
        if self.channel_time:
            self._start_phase(self.ticks_a_period())
            if self.target is not None:
                follow_actors(self, True)
        if actor.listeners:
            actor.announce("executed", self.handle())
        if plan.has_late_cooldowns and not self.start_cooldowns("execute"):
            self.stop(True)  # Or it would take effect for free.
        if plan.has_hooks and ability.on_execute is not None:
            self._call(ability.on_execute)
        if not self.was_cancelled:
            self._take_effect()
        if plan.has_hooks and ability.run is not None:
            self._call(self._start_coroutine)
        if not (self.runner or self.channel_time):
            self.stop(False)

    def _take_effect(self) -> None:
        """Apply the ability's effects. Once begun, only the owner's death stops this."""
        actor, plan = self.actor, self.plan
        if plan.self_effects:
            self._apply_all(plan.self_effects, self.component)
        if plan.missile is not None:
            actor.steps.guard(self.component._launch, self)
        elif self.target is not None or plan.area is not None:
            self._hit_victims(plan.target_effects)
        if plan.cues:
            for cue in self._cues(plan.cues):
                actor.burst(cue)
        if "cast" in actor.reactions and not self._is_owner_gone():
            react_to(actor, "cast", self.target, plan.identity, None, self)

    def _hit_victims(self, effects: tuple[Effect, ...]) -> None:
        try:
            self.victims = tuple(victims_of(self))
        except Exception as error:
            self.actor.steps.failures.add(error)
            self.stop(True)
            return
        for victim in self.victims:
            self._apply_all(effects, victim)

    def _can_still_reach_target(self) -> bool:
        """During the cast time, a target can stop matching, walk away or lose its place."""
        plan = self.plan
        if has_lost_target(self, plan.needs_target):
            return False
        try:
            return not (plan.is_aimed and plan.needs_target) or refusal_of_aim(self, False) is None
        except RuleError:
            return False

    def _is_owner_gone(self) -> bool:
        return self.actor.is_closed or bool(self.actor.attributes.death_tags(self.plan.required))

    def _apply_all(self, effects: tuple[Effect, ...], to: AbilityComponent) -> None:
        steps = self.actor.steps
        outer, steps.acting = steps.acting, self
        shared = None
        for effect in effects:
            try:
                if not self._is_owner_gone():
                    if self.plan.numbers_for_each_target and not shared:
                        shared = numbers_for_target(self, to)
                    self.apply(effect, to, shared)
            except Exception as error:
                steps.failures.add(error)
        steps.acting = outer

    def _start_coroutine(self, cast: Cast) -> None:
        run = self.plan.ability.run
        awaitable: object = None if run is None else run(cast)
        if not isinstance(awaitable, (CoroutineType, Awaitable)):
            raise RuleError(f'The "run" of {quote(str(self))} must be an async function.')
        runner = Runner(self, awaitable)
        if self.is_active:
            self.runner = runner
            self.actor.world.coroutines += 1
            runner.resume()
        else:
            runner.stop()


def _namesake_of(active: EffectState) -> EffectState | None:
    return next((one for one in active.actor.effects.values() if str(one) == str(active)), None)


CAST: Final = Layout(CastState)
