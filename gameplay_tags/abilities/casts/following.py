"""Watching a lasting cast's owner and target, so that a change in either can interrupt it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gameplay_tags.abilities.casts.aiming import refusal_of_target
from gameplay_tags.abilities.world import Actor
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts.lifecycle import CastState


def has_lost_target(cast: CastState, minds_death: bool) -> bool:
    if cast.target is None or cast.plan.needs_point:  # Such a target only gave the point.
        return False
    if minds_death:
        return refusal_of_target(cast, cast.target) is not None
    return cast.target._actor.is_closed


def list_with_target(cast: CastState) -> None:
    if cast.target is not None and not cast.actor.is_replica:
        if (aimed_by := cast.target._actor.aimed_by) is None:
            aimed_by = cast.target._actor.aimed_by = {}
        aimed_by[cast] = None


def unlist_with_target(cast: CastState) -> None:
    if cast.target is not None and (aimed_by := cast.target._actor.aimed_by):
        aimed_by.pop(cast, None)


def follow_actors(cast: CastState, is_due: bool) -> None:
    actor, plan = cast.actor, cast.plan
    if not (cast.is_active and plan.lasts):
        return
    own = plan.followed | _fatal_tags(actor) if actor.attributes.mortal else plan.followed
    if cast.followed:
        cast.unfollow()
    if cast.executed and cast.channel_time and cast.target is not None:
        theirs = plan.targets.named | _fatal_tags(target := cast.target._actor)
        if target is actor:
            own |= theirs
        else:
            cast.follow_actor(target, theirs, is_due)
    cast.follow_actor(actor, own, is_due)


def _fatal_tags(actor: Actor) -> frozenset[GameplayTag]:
    return frozenset([tag for state in actor.attributes.mortal for tag in state.fatal])
