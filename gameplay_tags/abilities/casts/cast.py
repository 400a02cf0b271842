"""One use of an ability, as games see it."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING, Any

from gameplay_tags.abilities.casts.waits import Wait, watch_for
from gameplay_tags.abilities.definitions import ENDLESS, Ability, Effect, as_number
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.abilities.space import as_point
from gameplay_tags.abilities.world import TICKS_A_SECOND
from gameplay_tags.callbacks import Subscription
from gameplay_tags.errors import ArgumentTypeError
from gameplay_tags.queries import QueryLike, as_query
from gameplay_tags.tag import GameplayTag, TagLike, request

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts.events import GameplayEvent
    from gameplay_tags.abilities.casts.lifecycle import CastState
    from gameplay_tags.abilities.casts.missiles import MissileState
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.effects import ActiveEffect


class Cast:
    """One use of an ability. ``activate`` gives it, and the ability's hooks and ``run`` get it.

    A coroutine task, or another cast, can ``await`` it. That gives False if it was cancelled.
    """

    __slots__ = ("__weakref__", "_state")
    _state: CastState  # The record sets it, which is quicker than an __init__.

    @property
    def ability(self) -> Ability:
        """Its definition."""
        return self._state.plan.ability

    @property
    def id(self) -> int:
        """Unique among the actor's effects and casts, and the same after a load."""
        return self._state.id

    @property
    def component(self) -> AbilityComponent:
        """The actor that uses the ability."""
        return self._state.component

    @property
    def source(self) -> AbilityComponent:
        """The actor that caused it: the source of its event, or else its owner."""
        return self._state.source or self._state.component

    @property
    def target(self) -> AbilityComponent | None:
        """The actor that it is aimed at, if any. A hook may set it."""
        return self._state.target

    @target.setter
    def target(self, target: AbilityComponent | None) -> None:
        if target is not None:
            self.component._check_other(target)
        self._state.aim_at(target)

    @property
    def point(self) -> tuple[float, float, float] | None:
        """The point that it is aimed at, if any."""
        return self._state.point

    @property
    def targets(self) -> list[AbilityComponent]:
        """The actors that its execution or its latest tick reached, in order. Not saved."""
        return list(self._state.victims)

    @property
    def payload(self) -> Any:
        """Whatever was passed to ``activate``, or came with its event. A hook may set it."""
        return self._state.payload

    @payload.setter
    def payload(self, payload: object) -> None:
        self._state.payload = payload

    @property
    def values(self) -> dict[str, float]:
        """The numbers for the formulas of its cost, cooldown and effects. Hooks may add to them."""
        return self._state.values

    @property
    def is_active(self) -> bool:
        """Whether it has begun and not yet ended."""
        return self._state.is_active

    @property
    def executed(self) -> bool:
        """Whether the cast time has passed, and the ability has taken effect."""
        return self._state.executed

    @property
    def was_cancelled(self) -> bool:
        """Whether it was stopped before its end."""
        return self._state.was_cancelled

    @property
    def interrupted_by(self) -> tuple[GameplayTag, ...]:
        """The blocking tags that cancelled it, if any did."""
        return self._state.interrupted_by

    @property
    def duration(self) -> float:
        """The whole length of its present phase: its cast time, and then its channel time."""
        return self._state.duration

    @property
    def time_left(self) -> float:
        """Seconds until its present phase ends. Endless while only its ``run`` keeps it going."""
        return self._state.seconds_left()

    @property
    def elapsed(self) -> float:
        """Its age in seconds, which stops when it ends."""
        state = self._state
        if not state.is_active or state.started is None:
            return state.final_age / TICKS_A_SECOND
        return (state.actor.clock.now - state.started) / TICKS_A_SECOND

    def aim_at(self, point: Iterable[float]) -> Refusal | None:
        """Aim at another ``point``, as a beam does. Out of range, it refuses and keeps its aim."""
        self._state.actor.check_is_authority()
        return self._state.aim_at_point(as_point(point))

    def cancel(self) -> None:
        """Stop it early. Its cost and cooldown stay spent. Safe to repeat."""
        self._state.actor.check_is_authority()
        self._state.actor.steps.run(self._state.stop, True)

    def end(self) -> None:
        """Finish it early without marking it as cancelled, as when a channel's key is let go."""
        self._state.actor.check_is_authority()
        self._state.actor.steps.run(self._state.stop, False)

    def apply(
        self, effect: Effect, to: AbilityComponent | None = None, **values: float
    ) -> ActiveEffect | Refusal:
        """Apply an effect with this cast's owner as its source, and its payload and values.

        Args:
            effect: What to apply.
            to: The actor to apply it to. By default the target or, with none, the owner.
            **values: More values for the effect's formulas.
        """
        if not isinstance(effect, Effect):
            raise ArgumentTypeError(f"Expected an Effect, not {type(effect).__name__}.")
        if to is not None:
            self.component._check_other(to)
        result = self._state.apply(effect, to or self.target or self.component, values)
        return result if isinstance(result, Refusal) else result.handle()

    def wait(self, seconds: float) -> Wait[None]:
        """``await`` it in ``run`` to let that many seconds of the ability system's time pass."""
        return Wait(self, as_number(seconds) if seconds != ENDLESS else None, None)

    def event(self, tag: TagLike, timeout: float | None = None) -> Wait[GameplayEvent | None]:
        """``await`` the owner's next event at or below the tag. None if the timeout comes first."""
        wanted = request(tag)
        return Wait(self, timeout, None, lambda wait: self._state.wait_for(wanted, wait))

    def until(self, query: QueryLike, timeout: float | None = None) -> Wait[bool]:
        """``await`` it until the owner matches a query, which may be at once. False on timeout."""
        query, actor = as_query(query), self._state.actor

        def start(wait: Wait[bool]) -> Subscription:
            return watch_for(actor.tags, query, lambda: wait.finish(True), actor.steps)

        return Wait(self, timeout, False, start)

    def released(self, timeout: float | None = None) -> Wait[bool]:
        """``await`` a call of ``component.release``. An earlier call counts. False on timeout."""

        def start(wait: Wait[bool]) -> Subscription | None:
            if not self._state.is_released:
                return self._state.wait_for(None, wait)
            self._state.is_released = False
            wait.finish(True)
            return None

        return Wait(self, timeout, False, start)

    def __await__(self) -> Generator[Wait[None] | None, object, bool]:
        acting = self._state.actor.steps.acting
        if self.is_active and acting is not None and isinstance(waiter := acting.handle(), Cast):
            yield Wait(waiter, None, None, self._finish_at_end)
        while self.is_active:
            yield None  # To a task manager or an event loop, this means: ask again next time.
        return not self.was_cancelled

    def __str__(self) -> str:
        return self.ability.name

    def __repr__(self) -> str:
        return f"<Cast {self.ability.name!r}, {self.time_left:.2f} s left>"

    def _finish_at_end(self, wait: Wait[None]) -> Subscription:
        return self._state.actor.listen(
            "ended", lambda cast: wait.finish(None) if cast is self else None
        )


class ActiveMissile(Cast):
    """A missile in flight. It has what a ``Cast`` has, and ``cancel`` takes it out of the air."""

    __slots__ = ("_missile",)

    def __init__(self, state: MissileState) -> None:
        self._state = self._missile = state

    @property
    def position(self) -> tuple[float, float, float]:
        """Where it is now or, once it has ended, where it landed."""
        return self._missile.present_place()

    def __repr__(self) -> str:
        return f"<ActiveMissile {self.ability.name!r} at {self.position}>"
