"""Missiles in flight. Each is a cast record that lives on until its effects land."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Final
from weakref import ref

from gameplay_tags.abilities.casts.aiming import (
    aim_of,
    neighbours,
    position_of,
    refusal_of_target,
    victims_in,
)
from gameplay_tags.abilities.casts.cast import ActiveMissile
from gameplay_tags.abilities.casts.figures import figure
from gameplay_tags.abilities.casts.following import list_with_target, unlist_with_target
from gameplay_tags.abilities.casts.lifecycle import CastState
from gameplay_tags.abilities.casts.plan import AbilityPlan
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.records import Layout, kept, kinds
from gameplay_tags.abilities.space import as_point, is_within_reach, nearest_on_segment, toward
from gameplay_tags.abilities.world import TICKS_A_SECOND, to_ticks
from gameplay_tags.errors import quote
from gameplay_tags.limits import MAX_COUNT
from gameplay_tags.space import Point

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

_STEP: Final = TICKS_A_SECOND // 60
"""Missiles move in fixed steps and sweep each step's path, so hits do not depend on frame rate."""
_ORIGIN: Final = (0.0, 0.0, 0.0)


@dataclass(init=False, slots=True, eq=False, repr=False)
class MissileState(CastState):
    """A missile, which flies to its ``point``. With a ``target``, it homes in on that actor."""

    place: Point | None = kept(kinds.POINT, None, is_required=True)
    moved_at: int | None = kept(kinds.MOMENT, None, is_required=True)
    """The time at which it was at ``place``."""
    speed: float = kept(kinds.NUMBER, 0.0, is_required=True)
    radius: float = kept(kinds.NUMBER, -1.0, is_sent=False)
    """The collision radius, or below 0 if actors on its path do not stop it."""
    pierce: int = kept(kinds.COUNT, 0, is_sent=False)
    passed: tuple[AbilityComponent, ...] = kept(kinds.ACTORS, (), is_sent=False)

    def __init__(self, component: AbilityComponent, plan: AbilityPlan) -> None:
        CastState.__init__(self, component, plan)
        self.place = self.moved_at = None
        self.speed, self.radius, self.pierce = 0.0, -1.0, 0
        self.passed = ()

    def layout(self) -> Layout:
        return MISSILE

    def handle(self) -> ActiveMissile:
        if not isinstance(handle := self.weak_handle and self.weak_handle(), ActiveMissile):
            self.weak_handle = ref(handle := ActiveMissile(self))
        return handle

    def present_place(self) -> Point:
        place, now = self.place or _ORIGIN, self.actor.clock.now
        if not self.is_active or self.moved_at is None:
            return place
        goal = (self.target and self.target.position) or self.point or place
        return toward(place, goal, self.speed * max(0, now - self.moved_at) / TICKS_A_SECOND)

    def resume(self) -> None:
        self.is_active, actor = True, self.actor
        actor.missiles = {**actor.missiles, self.id: self}
        list_with_target(self)
        if (missile := self.plan.ability.missile) is not None and missile.cues:
            handle = self.handle()
            cues = [cue._replace(missile=handle) for cue in self._cues(missile.cues)]
            actor.world.cues.turn_on(cues, handle)
        actor.note_change()

    def leave(self) -> None:
        self.is_active, actor = False, self.actor
        self.final_age = actor.clock.now - (self.started or 0)
        actor.missiles = {key: one for key, one in actor.missiles.items() if one is not self}
        self.stop_timer()
        unlist_with_target(self)
        if (missile := self.plan.ability.missile) is not None and missile.cues:
            actor.world.cues.turn_off(missile.cues, self.component, self.handle())
        actor.note_change()

    def stop(self, was_cancelled: bool) -> None:
        if self.is_active:
            self.was_cancelled = was_cancelled
            self.leave()

    def lose_target(self) -> None:
        """It flies on to where the target last was."""
        unlist_with_target(self)
        self.target = None
        self.actor.note_change()

    def aim_at(self, target: AbilityComponent | None) -> None:
        unlist_with_target(self)
        self.target = target
        if self.is_active:
            list_with_target(self)

    def tick(self) -> None:
        if not self.actor.steps.guard(self._fly):
            self.stop(True)

    def plan_next_step(self) -> None:
        seconds = math.dist(self.place or _ORIGIN, self.point or _ORIGIN) / self.speed
        self.next_tick = self.actor.clock.now + max(1, min(_STEP, to_ticks(seconds)))

    def _fly(self) -> None:
        if self.target is not None and refusal_of_target(self, self.target) is not None:
            self.lose_target()
        if self.target is not None:
            self.point = self.target.position or self.point
        start, goal, end = self.place or _ORIGIN, self.point or _ORIGIN, self.present_place()
        has_arrived = math.dist(end, goal) * TICKS_A_SECOND <= self.speed
        end, walls = goal if has_arrived else end, self.actor.world.walls
        wall = None if walls is None else walls(start, end)
        self.place, self.moved_at = end if wall is None else as_point(wall), self.actor.clock.now
        for actor, at in self._on_its_way(start, self.place):
            is_stopped = len(self.passed) >= self.pierce
            self.passed += (actor,)
            if is_stopped:
                self.place = nearest_on_segment(at, start, self.place)
                self.stop(False)
            self._land(at, actor)
            if not self.is_active:
                return
        if has_arrived or wall is not None:
            self.stop(False)
            self._land(self.place, self.target if wall is None else None)
        else:
            self.plan_next_step()

    def _on_its_way(self, start: Point, end: Point) -> list[tuple[AbilityComponent, Point]]:
        if self.radius < 0:
            return []
        reach = math.dist(start, end) + self.radius
        found = []
        for actor, at in neighbours(self, start, reach):
            is_near = is_within_reach(
                math.dist(at, nearest_on_segment(at, start, end)), self.radius
            )
            if is_near and actor is not self.component and actor not in self.passed:
                found.append((actor, at))
        return found

    def _land(self, at: Point, actor: AbilityComponent | None) -> None:
        ability = self.plan.ability
        for cue in self._cues(ability.missile.cues if ability.missile else ()):
            self.actor.burst(cue._replace(point=at))
        if ability.area is not None:
            self.victims = tuple(victims_in(self, ability.area, at))
        else:
            self.victims = () if actor is None else (actor,)
        for victim in self.victims:
            self._apply_all(ability.target_effects, victim)

    def point_for_effects(self) -> Point | None:
        return self.place

    def _is_owner_gone(self) -> bool:
        """A missile that has left lands even if its owner has died."""
        return False


MISSILE: Final = Layout(MissileState)


def launch(cast: CastState) -> None:
    kind, actor = cast.plan.ability.missile, cast.actor
    if kind is None or actor.refuses_all:
        return
    missile = MissileState(cast.component, cast.plan)
    missile.source, missile.payload, missile.values = cast.source, cast.payload, dict(cast.values)
    missile.place, missile.point = position_of(cast, cast.component, "owner"), aim_of(cast)
    if not (speed := figure(cast, "", kind.speed)):
        raise RuleError(f"The missile of {quote(str(cast))} has no speed.")
    if cast.plan.needs_target:
        missile.target = cast.target
    else:
        missile.radius = figure(cast, "", kind.radius)
        missile.pierce = int(min(figure(cast, "", kind.pierce), MAX_COUNT))
    actor.last_id = missile.id = actor.last_id + 1
    missile.speed, missile.executed = speed, True
    missile.started = missile.moved_at = actor.clock.now
    missile.resume()
    missile.plan_next_step()
    missile.reschedule()
