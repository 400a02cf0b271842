"""Whom a cast accepts, whether its aim is in range, and who is in its area."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from gameplay_tags.abilities.casts.figures import figure, work_out_numbers
from gameplay_tags.abilities.definitions import Area, toward_zero
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.refusals import Reason, Refusal, Subject, refusal_by
from gameplay_tags.abilities.space import (
    Neighbour,
    is_in_cone,
    is_in_line,
    is_within_reach,
)
from gameplay_tags.errors import quote
from gameplay_tags.space import Point
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts.lifecycle import CastState
    from gameplay_tags.abilities.component import AbilityComponent


def refusal_of_target(cast: CastState, target: AbilityComponent | None) -> Refusal | None:
    """Check a target's tags and team, but not its range."""
    rule = cast.plan.targets
    objection = (
        "ended" if target is None else rule.objection(cast.actor, target._actor, target.tags)
    )
    if objection is None:
        return None
    if target is None or objection == "ended":
        return Refusal(Reason.MISSING, "Needs a target.", (), "target")
    if objection == "tags" and rule.query is not None:
        return refusal_by(rule.query, target.tags, "target")
    if objection == "dead":
        return refusal_of_dead(target._actor.attributes.death_tags(rule.named), "target")
    wanted = " or ".join(["a friend"] * bool(rule.friends) + ["a foe"] * bool(rule.foes))
    return Refusal(Reason.MISSING, f"Needs {wanted}.", (), "target")


def refusal_of_dead(tags: tuple[GameplayTag, ...], subject: Subject) -> Refusal:
    message = f"Blocked by {' and '.join(map(str, tags))}."
    return Refusal(
        Reason.BLOCKED, message if subject == "owner" else f"Target: {message}", tags, subject
    )


def refusal_of_aim(cast: CastState, is_asking: bool) -> Refusal | None:
    """Check the aim and the range. A cast that needs a point takes its target's position."""
    if cast.plan.needs_point and cast.point is None:
        if cast.target is None:
            return None if is_asking else Refusal(Reason.MISSING, "Needs a point.", (), "target")
        cast.point = position_of(cast, cast.target, "target")
    aim = aim_of(cast)
    return None if aim is None else refusal_of_range(cast, aim)


def refusal_of_range(cast: CastState, aim: Point) -> Refusal | None:
    if cast.plan.ability.range is None:
        return None
    reach, distance = reach_of(cast), math.dist(position_of(cast, cast.component, "owner"), aim)
    if is_within_reach(distance, reach):
        return None
    return Refusal(Reason.RANGE, "Out of range.", (), "target", distance, reach)


def reach_of(cast: CastState) -> float:
    if (amount := cast.plan.ability.range) is None:
        return math.inf
    work_out_numbers(cast)
    return figure(cast, "range", amount)


def targets_in_range(cast: CastState) -> list[AbilityComponent]:
    """The valid targets in range, nearest first. With no position and no range, oldest first."""
    if cast.component.position is None and cast.plan.ability.range is None:
        reaches, everyone = cast.plan.targets.reaches, cast.actor.world.actors.oldest_first()
        return [one for one in everyone if reaches(cast.actor, one._actor, one.tags)]
    centre = position_of(cast, cast.component, "owner")
    return [one for one, _ in neighbours(cast, centre, reach_of(cast))]


def check_has_places(cast: CastState) -> None:
    """Raise, before anything is paid, if the area or missile lacks a position to start from."""
    area = cast.plan.ability.area
    if (
        aim_of(cast) is None
        or (area is not None and area.shape in ("cone", "line"))
        or cast.plan.ability.missile
    ):
        position_of(cast, cast.component, "owner")


def victims_of(cast: CastState) -> list[AbilityComponent]:
    """The actors that the cast's effects reach now, in order."""
    if (area := cast.plan.ability.area) is None:
        target, is_checked = cast.target, cast.plan.needs_target
        if target is None or not (is_checked or refusal_of_target(cast, target) is None):
            return []
        return [target]
    return victims_in(cast, area, aim_of(cast))


def victims_in(cast: CastState, area: Area, aim: Point | None) -> list[AbilityComponent]:
    victims = _in_chain(cast, area) if area.shape == "chain" else _in_shape(cast, area, aim)
    return (
        victims if area.most is None else victims[: int(toward_zero(figure(cast, "", area.most)))]
    )


def _in_shape(cast: CastState, area: Area, aim: Point | None) -> list[AbilityComponent]:
    size, spread = figure(cast, "", area.size), figure(cast, "", area.spread)
    if area.shape == "circle":
        centre = aim or position_of(cast, cast.component, "owner")
        return [one for one, _ in neighbours(cast, centre, size)]
    start = position_of(cast, cast.component, "owner")
    if area.shape == "cone":
        near = neighbours(cast, start, size)
        return [one for one, at in near if is_in_cone(at, start, aim or start, spread)]
    near = neighbours(cast, start, math.hypot(size, spread / 2))
    return [one for one, at in near if is_in_line(at, start, aim or start, size, spread)]


def _in_chain(cast: CastState, area: Area) -> list[AbilityComponent]:
    count, leap = int(toward_zero(figure(cast, "", area.size))), figure(cast, "", area.spread)
    if cast.target is None or not count:
        return []
    victims, here = dict.fromkeys([cast.target]), position_of(cast, cast.target, "target")
    while len(victims) < count:
        near = [pair for pair in neighbours(cast, here, leap) if pair[0] not in victims]
        if not near:
            break
        victims[near[0][0]], here = None, near[0][1]
    return list(victims)


def neighbours(cast: CastState, centre: Point, reach: float) -> list[Neighbour]:
    """The cast's valid targets within ``reach`` of ``centre``, nearest first."""
    return cast.actor.world.space.neighbours(centre, reach, cast.plan.targets, cast.actor)


def aim_of(cast: CastState) -> Point | None:
    if cast.plan.needs_target and cast.target is not None:
        return position_of(cast, cast.target, "target")
    return cast.point if cast.plan.needs_point else None


def position_of(cast: CastState, actor: AbilityComponent, subject: Subject) -> Point:
    if (point := actor.position) is None:
        raise RuleError(
            f"The ability {quote(str(cast))} needs its {subject}'s position. "
            "Set component.position, or put the actor's node in the scene."
        )
    return point
