"""The life of an effect on an actor, and the features that take part in it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from gameplay_tags.abilities.arithmetic import Part
from gameplay_tags.abilities.definitions import Effect, Modifier, Operation
from gameplay_tags.abilities.evaluation import evaluate
from gameplay_tags.abilities.followers import by_id
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.abilities.running import Running
from gameplay_tags.tag import GameplayTag, TagLike, handle_of, request


class Feature:
    """One thing that an effect can do. It overrides the moments of the life that concern it.

    One is made for each definition that sets any of its ``fields``, so what follows from the
    definition is worked out once. Only the moments from ``applied`` on may run the game's code.
    """

    fields: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def is_in(cls, effect: Effect) -> bool:
        return any(getattr(effect, field) for field in cls.fields)

    def __init__(self, effect: Effect) -> None:
        self.effect = effect

    def refusal(self, active: Application) -> Refusal | None:
        """May it apply? Nothing has changed yet, and nothing may change here."""
        return None

    def joined(self, active: Application) -> Application | None:
        """The earlier application that this one has become part of, if any."""
        return None

    def may_be_on(self, active: Application) -> bool:
        return True

    def begun(self, active: Application) -> None:
        """It is on the actor, and is about to be switched on if it may be."""

    def switched_on(self, active: Application) -> None:
        pass

    def changed(self, active: Application) -> None:
        """Its stacks or amounts changed while it was on."""

    def switched_off(self, active: Application) -> None:
        pass

    def ended(self, active: Application) -> None:
        """It has left the actor, and is about to be switched off if it was on."""

    def applied(self, active: Application) -> None:
        """It was applied: at once, for the first time, or as another stack."""

    def ticked(self, active: Application) -> None:
        """A period passed while it was on."""

    def reacted(self, active: Application) -> bool:
        """A condition that it follows has flipped. Returns whether that changed anything."""
        return False

    def came_back_on(self, active: Application) -> None:
        """A condition has switched it on in play, and every feature has heard ``switched_on``."""

    def goes_on(self, active: Application) -> bool:
        """Its time ran out. Returns whether it has been given more."""
        return False

    def removed(self, active: Application) -> None:
        """It has ended in play, and not by a load."""


class EffectPlan:
    """What is worked out once for an effect: its tags, and who takes part in each moment."""

    def __init__(self, effect: Effect, features: Sequence[Feature]) -> None:
        def moment(name: str) -> tuple[Callable[[Application], Any], ...]:
            idle = getattr(Feature, name)
            return tuple(getattr(f, name) for f in features if getattr(type(f), name) is not idle)

        self.effect = effect
        self.is_lasting, self.period = bool(effect.duration), effect.period
        self.identity = effect.tags.snapshot()
        self.labels = self.identity | effect.grants
        """The identity and granted tags, by which immunity and removal match it."""
        self.modifiers = [
            (field, request(modifier.attribute), modifier)
            for field, modifier in effect.every_modifier()
        ]
        self.fixed_amounts = [
            modifier.amount
            if isinstance(modifier.amount, float) and modifier.operation is not Operation.ABSORB
            else None
            for *_, modifier in self.modifiers
        ]
        self.has_own_amounts = None in self.fixed_amounts
        self.refusal, self.joined = moment("refusal"), moment("joined")
        self.may_be_on, self.begun = moment("may_be_on"), moment("begun")
        self.switched_on, self.changed = moment("switched_on"), moment("changed")
        self.switched_off, self.ended = moment("switched_off"), moment("ended")
        self.applied, self.ticked = moment("applied"), moment("ticked")
        self.reacted, self.goes_on = moment("reacted"), moment("goes_on")
        self.came_back_on, self.removed = moment("came_back_on"), moment("removed")


def modifiers_in(effect: Effect, *fields: str) -> list[tuple[int, GameplayTag, Modifier]]:
    """The modifiers of some fields, each with its place in ``amounts`` and its attribute."""
    every = enumerate(effect.every_modifier())
    return [(n, request(one.attribute), one) for n, (field, one) in every if field in fields]


class Application(Running):
    """An effect on an actor, as features see it. ``ActiveEffect`` adds what games use."""

    __slots__ = (
        *("_on", "_stacks", "amounts", "applied_as", "cast_id", "deltas"),
        *("duration", "is_held", "parts", "plan"),
    )

    def __init__(
        self,
        component: Any,
        holder: Holder,
        plan: EffectPlan,
        source: Any,
        payload: object,
        values: Mapping[str, float],
    ) -> None:
        self.component, self.holder, self.plan = component, holder, plan
        self.source, self.payload, self.values = source, payload, values
        self.id = self.applied_as = self.cast_id = 0
        self.amounts: list[float | None] = plan.fixed_amounts
        self.duration = 0.0
        self.is_held = False
        self.parts: Sequence[tuple[GameplayTag, Part]] = ()
        self.deltas: Sequence[float] = ()
        """How far each of its ``changes`` last moved a base."""
        self._active = self._on = False
        self._stacks = 1
        self._grant = self._timer = self._paused_at = None
        self._ends = self._next_tick = math.inf

    @property
    def effect(self) -> Effect:
        """Its definition. When stacks of two definitions meet, it is the newer."""
        return self.plan.effect

    @property
    def stacks(self) -> int:
        """How many applications it stands for."""
        return self._stacks

    @property
    def is_on(self) -> bool:
        """False while its ``ongoing`` condition fails, and after it has ended."""
        return self._on

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._ends - self._own_time) if self._active else 0.0

    def dealt(self, attribute: TagLike) -> float:
        """How far its ``changes`` last moved an attribute's base: below 0 for damage."""
        wanted = handle_of(attribute)
        tags = [tag for field, tag, _ in self.plan.modifiers if field == "changes"]
        return math.fsum(n for tag, n in zip(tags, self.deltas, strict=False) if tag is wanted)

    def work_out_amounts(self) -> None:
        self.amounts = list(map(self.work_out_amount, range(len(self.plan.modifiers))))

    def work_out_amount(self, place: int) -> float | None:
        """A formula for an attribute that the target lacks is left alone, and gives None."""
        (field, tag, modifier), sheet = self.plan.modifiers[place], self.holder.sheet
        if field == "outgoing" or (sheet is not None and tag in sheet.slots):
            return evaluate(modifier.amount, self, self.source, self.component)
        return self.plan.fixed_amounts[place]

    def begin(self, ends: float, next_tick: float, is_on: bool | None = None) -> None:
        """Put it on the actor."""
        holder, plan = self.holder, self.plan
        self._active, self._ends, self._next_tick = True, ends, next_tick
        holder.effects[self.id] = self
        self._reschedule()
        if holder.listeners:
            holder.announce("added", self)
        for begun in plan.begun:
            begun(self)
        if is_on or (is_on is None and (not plan.may_be_on or self.may_be_on())):
            self._on = True
            for switched_on in plan.switched_on:
                switched_on(self)

    def may_be_on(self) -> bool:
        return all(may_be_on(self) for may_be_on in self.plan.may_be_on)

    def switch(self, on: bool) -> None:
        self._on = on
        self.holder.announce("changed", self)
        for switched in self.plan.switched_on if on else self.plan.switched_off:
            switched(self)
        for came_back_on in self.plan.came_back_on if self._on else ():
            came_back_on(self)

    def update(self, stacks: int, seconds_left: float | None = None) -> None:
        """Give it another number of stacks and, if that is not None, another time."""
        self._stacks = stacks
        if seconds_left is not None:
            self._ends = self._own_time + seconds_left
        self._reschedule()
        self.holder.announce("changed", self)
        for changed in self.plan.changed if self._on else ():
            changed(self)

    def take_over(self, newer: Application, stacks: int, seconds_left: float | None) -> None:
        """Go on with the definition, source, values and amounts of a newer application."""
        old, grant = self.plan, self._grant
        if is_redefined := newer.plan is not old:
            self._grant = None  # Kept, so that a tag which both definitions grant never goes.
            self._leave(old)
            self._grant, self.plan = grant, newer.plan
        self.source, self.payload, self.values = newer.source, newer.payload, newer.values
        self.amounts, self.duration = newer.amounts, newer.duration
        self.applied_as, self.cast_id = newer.applied_as, newer.cast_id
        if not is_redefined:
            self.update(stacks, seconds_left)
            return
        self.resume()
        if (period := self.plan.effect.period) != old.effect.period:
            self._next_tick = self.holder.clock.now + (period or math.inf)
        self.update(stacks, seconds_left)
        for begun in self.plan.begun:
            begun(self)
        if self.may_be_on():
            self._on = True
            for switched_on in self.plan.switched_on:
                switched_on(self)
        if not (self._on and self.plan.effect.grants):
            self.let_go()

    def pause(self) -> None:
        if self._paused_at is None:
            self._paused_at = self.holder.clock.now
            self._stop_timer()

    def resume(self) -> None:
        if self._paused_at is not None:
            self._shift(self.holder.clock.now - self._paused_at)
            self._paused_at = None
            self._reschedule()

    def expire(self) -> None:
        """End it, inside a step."""
        if self._active:
            self._discard()
            for removed in self.plan.removed:
                removed(self)

    def __str__(self) -> str:
        return self.plan.effect.name

    @property
    def _own_time(self) -> float:
        return self.holder.clock.now if self._paused_at is None else self._paused_at

    def _discard(self) -> None:
        if self._active:
            holder = self.holder
            self._active = False
            del holder.effects[self.id]
            if self._timer is not None:
                self._stop_timer()
            if holder.listeners:
                holder.announce("removed", self)
            self._leave(self.plan)

    def _leave(self, plan: EffectPlan) -> None:
        for ended in plan.ended:
            ended(self)
        if self._on:
            self._on = False
            for switched_off in plan.switched_off:
                switched_off(self)

    def _react(self) -> bool:
        results = [self._active and reacted(self) for reacted in self.plan.reacted]
        return any(results)

    def _tick(self) -> None:
        self._next_tick += self.plan.period
        for ticked in self.plan.ticked:
            if self._on:
                ticked(self)

    def _run_out(self) -> None:
        for goes_on in self.plan.goes_on:
            if goes_on(self):
                return
        self.expire()


def oldest(members: Iterable[Any]) -> Any:
    """The cast or effect with the lowest ID."""
    return min(members, key=by_id)
