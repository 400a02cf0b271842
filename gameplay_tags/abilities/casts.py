"""One use of an ability, from its start to its end."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Generator, Iterable
from typing import TYPE_CHECKING, Any

from gameplay_tags.abilities.activation import (
    AbilityPlan,
    CooldownPlan,
    refusal_of,
    refusal_of_actor,
)
from gameplay_tags.abilities.cues import Cue
from gameplay_tags.abilities.definitions import (
    ENDLESS,
    Ability,
    Effect,
    Hook,
    StoredAmount,
    as_number,
)
from gameplay_tags.abilities.effects import ActiveEffect
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.evaluation import NO_VALUES, check_inputs, evaluate
from gameplay_tags.abilities.events import GameplayEvent
from gameplay_tags.abilities.features import cancel_casts
from gameplay_tags.abilities.refusals import ENDED, Refusal
from gameplay_tags.abilities.running import Running
from gameplay_tags.abilities.sheet import Slot
from gameplay_tags.abilities.waits import Runner, Wait, watch_for
from gameplay_tags.callbacks import Subscription, this_thread
from gameplay_tags.containers import summed
from gameplay_tags.errors import quote
from gameplay_tags.queries import QueryLike, as_query
from gameplay_tags.tag import GameplayTag, TagLike, request

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent


class Cast(Running):
    """One use of an ability. ``activate`` gives it, and the ability's hooks and ``run`` get it.

    A coroutine task, or another cast, can ``await`` it. That gives False if it was cancelled.
    """

    __slots__ = (
        *("_channel_time", "_finished", "_is_released", "_plan", "_runner", "_started"),
        *("_waiting_for", "ability", "_costs", "duration", "executed", "interrupted_by"),
        *("target", "was_cancelled"),
    )

    component: AbilityComponent
    """The actor that uses the ability."""
    source: AbilityComponent
    """The actor that caused it: the source of its event, or else its owner."""
    payload: Any
    """Whatever was passed to ``activate``, or came with its event."""
    id: int
    """Unique among the actor's effects and casts, and the same after a load."""

    def __init__(
        self,
        component: AbilityComponent,
        plan: AbilityPlan,
        target: AbilityComponent | None,
        source: AbilityComponent | None,
        payload: Any,
        values: dict[str, float],
    ) -> None:
        self.component, self.holder, self._plan = component, component.holder, plan
        self.source, self.payload, self.id = source or component, payload, 0
        self.ability: Ability = plan.ability
        """Its definition."""
        self.target: AbilityComponent | None = target
        """The actor that it is aimed at, if any."""
        self.values: dict[str, float] = values
        """The numbers for the formulas of its cost, cooldown and effects. Hooks may add to them."""
        self.executed: bool = False
        """Whether the cast time has passed, and the ability has taken effect."""
        self.was_cancelled: bool = False
        """Whether it was stopped before its end."""
        self.interrupted_by: tuple[GameplayTag, ...] = ()
        """The blocking tags that cancelled it, if any did."""
        self.duration: float = 0.0
        """The whole length of its present phase: its cast time, and then its channel time."""
        self._costs: dict[Slot, float] | None = None
        self._active = self._is_released = False
        self._grant = self._timer = self._paused_at = None
        self._ends = self._next_tick = math.inf
        self._started = self._finished = self._channel_time = 0.0
        self._runner: Runner | None = None
        self._waiting_for: tuple[GameplayTag | None, Wait[Any]] | None = None
        """The event that its coroutine awaits, or None for a release, and the wait."""

    @property
    def time_left(self) -> float:
        """Seconds until its present phase ends. Endless while only its ``run`` keeps it going."""
        return max(0.0, self._ends - self.holder.clock.now) if self._active else 0.0

    @property
    def elapsed(self) -> float:
        """Its age in seconds, which stops when it ends."""
        return (self.holder.clock.now if self._active else self._finished) - self._started

    def cancel(self) -> None:
        """Stop it early. Its cost and cooldown stay spent. Safe to repeat."""
        self.holder.check_is_authority()
        self.holder.steps.run(self._stop, True)

    def end(self) -> None:
        """Finish it early without marking it as cancelled, as when a channel's key is let go."""
        self.holder.check_is_authority()
        self.holder.steps.run(self._stop, False)

    def apply(
        self, effect: Effect, to: AbilityComponent | None = None, **values: float
    ) -> ActiveEffect | Refusal:
        """Apply an effect with this cast's owner as its source, and its payload and values.

        Args:
            effect: What to apply.
            to: Whom to. By default the target or, with none, the owner.
            **values: More values for the effect's formulas.
        """
        actor = to or self.target or self.component
        return actor.apply(effect, self.component, self.payload, values=self.values | values)

    def wait(self, seconds: float) -> Wait[None]:
        """``await`` it in ``run`` to let that many seconds of the ability system's time pass."""
        return Wait(self, as_number(seconds) if seconds != ENDLESS else None, None)

    def event(self, tag: TagLike, timeout: float | None = None) -> Wait[GameplayEvent | None]:
        """``await`` the owner's next event at or below the tag. None if the timeout comes first."""
        wanted = request(tag)
        return Wait(self, timeout, None, lambda wait: self._wait_for(wanted, wait))

    def until(self, query: QueryLike, timeout: float | None = None) -> Wait[bool]:
        """``await`` the owner matching a query, as it may already. False after the timeout."""
        query, tags = as_query(query), self.holder.tags

        def start(wait: Wait[bool]) -> Subscription:
            return watch_for(tags, query, lambda: wait.finish(True), self.holder.steps)

        return Wait(self, timeout, False, start)

    def released(self, timeout: float | None = None) -> Wait[bool]:
        """``await`` the owner's ``release``, even an earlier one. False after the timeout."""

        def start(wait: Wait[bool]) -> Subscription | None:
            if not self._is_released:
                return self._wait_for(None, wait)
            self._is_released = False
            wait.finish(True)
            return None

        return Wait(self, timeout, False, start)

    def __await__(self) -> Generator[Any, Any, bool]:
        if self._active and isinstance(waiter := self.holder.steps.acting, Cast):
            yield Wait(waiter, None, None, self._finish_at_end)
        while self._active:
            yield None  # To a task manager or an event loop, this means: ask again next time.
        return not self.was_cancelled

    def __str__(self) -> str:
        return self.ability.name

    def __repr__(self) -> str:
        return f"<Cast {self.ability.name!r}, {self.time_left:.2f} s left>"

    def _stop(self, was_cancelled: bool) -> None:
        """``cancel`` or ``end``, inside a step."""
        if self._active:
            steps = self.holder.steps
            self.was_cancelled = was_cancelled
            self._leave()
            if self._plan.has_late_cooldowns:
                self._start_cooldowns("end")
            if self.ability.on_end is not None:
                steps.nest(steps.call_hook, self.ability.on_end, self)

    def _activate(self) -> Cast | Refusal:
        """Test it and work it out, which may raise, and only then change anything."""
        holder, plan, ability = self.holder, self._plan, self.ability
        if (refusal := refusal_of(self, plan)) is not None:
            return refusal
        if this_thread.dispatcher.depth:
            holder.tags.check_can_change()
            if self.target is not None and ability.target_effects and not ability.cast_time:
                self.target.tags.check_can_change()
        if holder.steps.depth:
            holder.steps.count_start(holder, ability.name)
        for formula in plan.later_formulas:
            check_inputs(formula, self, self.component)
        if plan.lasts:
            self.duration = self._seconds(ability.cast_time)
            self._channel_time = self._seconds(ability.channel_time)
        cooldowns = list(map(self._cooldown, plan.first_cooldowns))
        if holder.refuses_all:  # One of the game's functions has just ended the actor.
            return ENDED
        holder.steps.run(self._begin, cooldowns)
        return self

    def _seconds(self, amount: StoredAmount) -> float:
        if type(amount) is float:
            return amount
        return max(0.0, evaluate(amount, self, self.component, self.target, may_be_endless=True))

    def _cooldown(self, cooldown: CooldownPlan) -> ActiveEffect:
        plan, owner = cooldown.plan, self.component
        values = self.values.copy() if self.values else NO_VALUES
        active = ActiveEffect(owner, self.holder, plan, owner, None, values)
        active.duration, active.cast_id = self._seconds(plan.effect.duration), self.id
        if plan.has_own_amounts:
            active.work_out_amounts()
        return active

    def _start_cooldowns(self, moment: str) -> None:
        for cooldown in self._plan.cooldowns:
            if cooldown.starts == moment and not self.holder.refuses_all:
                self.holder.steps.guard(lambda one: self._cooldown(one)._start(), cooldown)

    def _join(self) -> None:
        """Take its place on the actor."""
        holder, plan = self.holder, self._plan
        self._active = True
        holder.casts[self.ability.name] = self
        holder.clock.casts[self] = None
        if holder.listeners:
            holder.announce("started", self)
        if plan.blocks is not None:
            plan.blocks.switched_on(self)
        if plan.active_cues:
            holder.cues.turn_on(plan.active_cues, self.component, self.source, self.target)

    def _leave(self) -> None:
        holder, plan = self.holder, self._plan
        self._active, self._finished = False, holder.clock.now
        del holder.casts[self.ability.name], holder.clock.casts[self]
        if self._timer is not None:
            self._stop_timer()
        if holder.listeners:
            holder.announce("ended", self)
        if plan.blocks is not None:
            plan.blocks.switched_off(self)
        if plan.active_cues:
            holder.cues.turn_off(plan.active_cues, self.component)
        if plan.followed:
            holder.followers.unfollow_cast(self)
        self.let_go()
        if (runner := self._runner) is not None:
            self._runner = None
            runner.stop()

    def _begin(self, cooldowns: list[ActiveEffect]) -> None:
        holder, plan = self.holder, self._plan
        holder.last_id = self.id = holder.last_id + 1
        self._started = holder.clock.now
        self._join()
        if self._costs and (sheet := holder.sheet) is not None:
            for slot, cost in self._costs.items():
                sheet.set_base(slot, sheet.slot(slot.tag).base - cost, None)
        if self.ability.pay is not None:
            self._call(self.ability.pay)
        for cooldown in cooldowns:
            if self._active:
                cooldown.cast_id = self.id
                cooldown._start()
        if plan.cancels and self._active:
            cancel_casts(holder, plan.cancels, but=self.id)
        if not self._active:
            return
        # Its own tags cannot interrupt it, so only what has happened so far needs a second look.
        is_due = plan.may_block_itself and not self.ability.owner_query.matches(holder.tags)
        if plan.owned.exact:
            self.hold(plan.owned)
        if plan.followed and self._active:
            holder.followers.follow_cast(self, plan.followed, is_due)
        if plan.owned.exact and holder.steps.rules:
            holder.react_now()
        self._start_phase(self.duration, 0)
        if self.ability.on_start is not None or not self.duration:
            holder.steps.nest(self._go_on)

    def _go_on(self) -> None:
        if self.ability.on_start is not None:
            self._call(self.ability.on_start)
        if not self.duration:
            self._run_out()

    def _start_phase(self, seconds: float, period: float) -> None:
        self.duration, self._ends = seconds, math.inf
        if seconds and self._active:
            now = self.holder.clock.now
            self._ends, self._next_tick = now + seconds, now + (period or math.inf)
            self._reschedule()

    def _call(self, hook: Hook | None) -> None:
        """Run a hook. One that fails cancels the cast, so that its tags cannot stick."""
        self.holder.settle_bound_tags()
        if hook is not None and self._active and not self.holder.steps.call_hook(hook, self):
            self._stop(True)

    def _tick(self) -> None:
        self._next_tick += self.ability.period
        self._call(self.ability.on_tick)

    def _run_out(self) -> None:
        if self.executed or not self._active:
            self._stop(False)
        elif (
            self.target is not None
            and refusal_of_actor(self.target, self.ability.target, "target") is not None
        ):
            self._stop(True)
        else:
            self._execute()

    def _execute(self) -> None:
        ability, holder = self.ability, self.holder
        self.executed = True
        self._start_phase(self._channel_time, ability.period)
        if holder.listeners:
            holder.announce("executed", self)
        if self._plan.has_late_cooldowns:
            self._start_cooldowns("execute")
        if ability.on_execute is not None:
            self._call(ability.on_execute)
        if ability.self_effects:
            self._apply_all(ability.self_effects, self.component)
        if ability.target_effects and self.target is not None:
            self._apply_all(ability.target_effects, self.target)
        for tag in () if self.was_cancelled else self._plan.cues:
            holder.burst(Cue(tag, self.component, self.source, 0.0, self.target))
        if ability.run is not None:
            self._call(self._start_coroutine)
        if not (self._runner or self._channel_time):
            self._stop(False)

    def _apply_all(self, effects: Iterable[Effect], actor: AbilityComponent) -> None:
        steps = self.holder.steps
        outer, steps.acting = steps.acting, self
        for effect in effects:
            try:
                if not self.was_cancelled:
                    actor.apply(effect, self.component, self.payload, values=self.values)
            except Exception as error:
                steps.failures.add(error)
        steps.acting = outer

    def _start_coroutine(self, _: object) -> None:
        awaitable = self.ability.run and self.ability.run(self)
        if not isinstance(awaitable, Awaitable):
            raise RuleError(f'The "run" of {quote(str(self))} must be an async function.')
        self._runner = Runner(self, awaitable, self._stop)
        if self._active:
            self._runner.resume()
        else:
            self._runner.stop()

    def _wait_for(self, event: GameplayTag | None, wait: Wait[Any]) -> Subscription:
        self._waiting_for = event, wait
        return Subscription(tuple, lambda _: setattr(self, "_waiting_for", None))

    def _finish_at_end(self, wait: Wait[None]) -> Subscription:
        return self.holder.listen("ended", lambda cast: wait.finish(None) if cast is self else None)

    def _release(self) -> None:
        if self._waiting_for is not None and self._waiting_for[0] is None:
            self._waiting_for[1].finish(True)
        else:
            self._is_released = True

    def _react(self) -> bool:
        """Stop if a blocking tag has arrived, or ``ongoing`` has failed. Returns whether it did."""
        query, ongoing, tags = self.ability.owner_query, self.ability.ongoing, self.holder.tags
        if query.matches(tags):
            return False
        # Its own tags do not count: an ability that owns State.Casting may be blocked by it.
        own = [
            grant.counts
            for grant in tags.grants()
            if grant.source is self
            or (isinstance(grant.source, ActiveEffect) and grant.source.cast_id == self.id)
        ]
        others = summed([tags], less=own)
        self.interrupted_by = query.explain(others).blocking
        has_failed = ongoing is not None and not (ongoing.matches(tags) or ongoing.matches(others))
        if stops := has_failed or bool(self.interrupted_by):
            self._stop(True)
        return stops

    def _discard(self) -> None:
        if self._active:
            self.was_cancelled = True
            self._leave()

    def _shift(self, seconds: float) -> None:
        super()._shift(seconds)
        self._started += seconds
