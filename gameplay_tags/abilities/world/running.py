"""What an effect and a cast share while they last: an ID, a grant, an end and ticks."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final

from gameplay_tags.abilities.records import Layout, kept, kinds
from gameplay_tags.abilities.world.clock import NEVER, TICKS_A_SECOND
from gameplay_tags.abilities.world.steps import Timed
from gameplay_tags.counts import Change, Grant, hold_counts
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import Cast
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.effects import ActiveEffect
    from gameplay_tags.abilities.world.actor import Actor

_ROUNDING: Final = 70
"""Ticks of tolerance, so that eleven periods of 1/11 s, each rounded, still fit in a second."""


class OnActor(Timed):
    """Holds the actor, as mypyc cannot make a dataclass field of a type imported only for typing.

    mypy overlooks these slots in the dataclasses below, so they carry a ``type: ignore``.
    """

    __slots__ = ("actor", "component")

    component: AbilityComponent
    actor: Actor


@dataclass(init=False, slots=True, eq=False, repr=False)
class Running(OnActor):
    """The base of ``EffectState`` and ``CastState``, whose own ``__init__`` sets these fields.

    A shared ``__init__`` would see two classes by turns, and CPython would not specialise it.
    """

    id: int = kept(kinds.SERIAL, 0, is_required=True)
    duration: float = kept(kinds.SECONDS, 0.0)
    ends: int = kept(kinds.MOMENT, NEVER)
    next_tick: int = kept(kinds.MOMENT, NEVER, is_sent=False)
    paused_at: int | None = kept(kinds.MOMENT, None)
    timer_order: int = kept(kinds.SERIAL, 0, "timer", is_sent=False)
    period: float = kept(kinds.SECONDS, 0.0, is_sent=False)
    """Seconds between its ticks, if those had to be worked out."""
    is_active: bool = False
    followed: tuple[Actor, ...] = ()
    """The actors to whose changes it reacts."""
    grant: Grant | None = None

    def layout(self) -> Layout:
        raise NotImplementedError

    def handle(self) -> ActiveEffect | Cast:
        """The public handle. It is the same object for as long as anything refers to it."""
        raise NotImplementedError

    def tick(self) -> None:
        """Set the moment of the next tick, and run this one."""
        raise NotImplementedError

    def run_out(self) -> None:
        raise NotImplementedError

    def react(self) -> bool:
        """Follow the actor's tags. Returns whether anything changed."""
        raise NotImplementedError

    def discard(self) -> None:
        """End with no hook."""
        raise NotImplementedError

    def stack_count(self) -> int:
        return 1

    def follow(self, wanted: Mapping[Actor, frozenset[GameplayTag]], is_due: bool) -> None:
        """React to each change of these tags and attributes, and of no others."""
        if self.followed:
            self.unfollow()
        for actor, tags in wanted.items():
            self.follow_actor(actor, tags, is_due)

    def follow_actor(self, actor: Actor, tags: frozenset[GameplayTag], is_due: bool) -> None:
        if tags:
            self.followed += (actor,)
            actor.watchers().follow_changes(self, tags, is_due)

    def unfollow(self) -> None:
        for actor in self.followed:
            actor.watchers().unfollow_changes(self)
        self.followed = ()

    def own_time(self) -> int:
        return self.actor.clock.now if self.paused_at is None else self.paused_at

    def seconds_left(self) -> float:
        if not self.is_active or self.ends == NEVER:
            return math.inf if self.is_active else 0.0
        return max(0, self.ends - self.own_time()) / TICKS_A_SECOND

    def grant_tags(self, tags: Change) -> None:
        """Hold these tags and no others. A failing listener undoes nothing."""
        if (grant := self.grant) is None:
            grant = self.grant = Grant(self.actor.tags, self.handle())
        try:
            hold_counts(grant, tags)
        except Exception as error:
            self.actor.steps.failures.add(error)

    def release_tags(self) -> None:
        if (grant := self.grant) is not None:
            self.grant = None
            try:
                grant.release()
            except Exception as error:
                self.actor.steps.failures.add(error)

    def reschedule(self) -> None:
        ends, tick = self.ends, self.next_tick
        due = ends if tick == NEVER or (ends != NEVER and ends < tick) else tick
        if due != NEVER and self.paused_at is None and not self.actor.is_replica:
            clock = self.actor.clock
            clock.schedule(due, self)
            self.timer_order = clock.timers_set = clock.timers_set + 1
        elif self.timer is not None:
            self.stop_timer()

    def stop_timer(self) -> None:
        self.actor.clock.cancel(self)
        self.timer_order = 0

    def fire(self) -> None:
        self.timer_order = 0
        now = self.actor.clock.now
        # A tick on the last moment still happens.
        if self.next_tick != NEVER and self.next_tick <= now + _ROUNDING:
            self.tick()
            if not self.is_active:
                return
        if self.ends != NEVER and self.ends <= now:
            self.run_out()
        else:
            self.reschedule()

    def fire_if_tick_is_due(self) -> None:
        if self.timer is not None and self.next_tick <= self.actor.clock.now + _ROUNDING:
            self.stop_timer()
            self.fire()

    def shift(self, ticks: int) -> None:
        """Move each of its stored times by ``ticks``."""
        for one in self.layout().fields:
            if one.kind is kinds.MOMENT and (moment := getattr(self, one.name)) not in (
                None,
                NEVER,
            ):
                setattr(self, one.name, moment + ticks)
