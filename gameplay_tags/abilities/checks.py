"""Whether an ability may start, and whether an effect may apply."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..containers import TagContainer
from ..tag import request_all
from .casts import Cast
from .definitions import Effect, query_of
from .effects import ActiveEffect, labels
from .refusals import ENDED, Reason, Refusal, Subject, refusal_by

if TYPE_CHECKING:
    from .component import AbilityComponent


def refuse_cast(cast: Cast) -> Refusal | None:
    """The first thing in the way: the owner's tags, other abilities, cooldown, others, cost."""
    owner, ability = cast.component, cast.ability
    if owner.is_closed:
        return ENDED
    if not ability.owner_query.matches(owner.tags):
        return refusal_by(ability.owner_query, owner.tags)
    for other in owner._casts:
        if other.ability.name == ability.name:
            return Refusal(Reason.BLOCKED, "Already active.", tuple(request_all(ability.tags)))
        if other.ability.blocks and (
            hit := TagContainer(ability.tags).filter(other.ability.blocks)
        ):
            return Refusal(Reason.BLOCKED, f"Blocked while {other} is active.", tuple(hit))
    if ability.cooldown is not None:
        cooling = tuple(filter(owner.tags.has, request_all(ability.cooldown.grants)))
        if cooling:
            return Refusal(Reason.COOLDOWN, "On cooldown.", cooling)
    if ability.source or ability.target or ability.target_effects:
        refusal = _refuse_other(cast.source, ability.source, "source")
        if refusal is None and (ability.target or ability.target_effects):
            refusal = _refuse_other(cast.target, ability.target, "target")
        if refusal is not None:
            return refusal
    if ability.can_pay is not None and not ability.can_pay(cast):
        return Refusal(Reason.COST, "Cannot pay the cost.")
    return None


def _refuse_other(
    actor: AbilityComponent | None, condition: object, subject: Subject
) -> Refusal | None:
    if actor is None or actor.is_closed:
        return Refusal(Reason.MISSING, f"Needs a {subject}.", (), subject)
    query = query_of(condition)
    return (
        None
        if query is None or query.matches(actor.tags)
        else refusal_by(query, actor.tags, subject)
    )


def find_immunity(target: AbilityComponent, effect: Effect) -> ActiveEffect | None:
    """The oldest effect that makes the target immune to this one."""
    for active in target._shields:
        immunity = query_of(active.effect.immunity)
        if immunity and active.is_on and immunity.matches(labels(effect)):
            return active
    return None


def refuse_effect(target: AbilityComponent, effect: Effect) -> Refusal | None:
    if target.is_closed:
        return ENDED
    requires = query_of(effect.requires)
    if requires is not None and not requires.matches(target.tags):
        return refusal_by(requires, target.tags, "target")
    return None
