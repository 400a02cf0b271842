"""Trying an ability or an effect in a fork, to see the hits that it would cause."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from gameplay_tags.abilities.casts import AbilityPlan, free_plan_of
from gameplay_tags.abilities.definitions import Effect, as_number, tidy
from gameplay_tags.abilities.effects import EffectState
from gameplay_tags.abilities.hits import Hit
from gameplay_tags.abilities.records import Twins, copy_payload
from gameplay_tags.abilities.refusals import Refusal
from gameplay_tags.abilities.world import NEVER, TICKS_A_SECOND, after
from gameplay_tags.tag import TagLike, handle_of

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.system import AbilitySystem


@dataclass(frozen=True)
class Preview:
    """The result of ``component.preview``: what an ability or an effect would do."""

    hits: list[Hit]
    """Each hit that it would cause, in order. Their sources and targets are your own components."""
    refusal: Refusal | None
    """Why it could not be used, apart from its cost and cooldown, or None."""
    target: AbilityComponent = field(repr=False)
    """The previewed target or, if there was none, the actor that asked for the preview."""
    is_area: bool = field(repr=False)
    """Whether it is of an area or a missile, and was given no target."""

    def total(self, attribute: TagLike, actor: AbilityComponent | None = None) -> float:
        """The net change that the hits make to an ``actor``'s ``attribute``. Damage is negative.

        The actor is the target by default. For an area or a missile with no target, the default is
        the sum over everyone that it hits, apart from its user.
        """
        tag = handle_of(attribute)
        if actor is None and self.is_area:
            hits = [hit for hit in self.hits if hit.target is not self.target]
        else:
            hits = [hit for hit in self.hits if hit.target is (actor or self.target)]
        return tidy(sum([hit.amount for hit in hits if hit.attribute is tag], 0.0))


class Arguments(NamedTuple):
    target: AbilityComponent | None
    source: AbilityComponent | None
    payload: object
    values: Mapping[str, float] | None
    point: Iterable[float] | None


def preview_of(
    user: AbilityComponent, rule: Effect | AbilityPlan, given: Arguments, seconds: float
) -> Preview:
    world, involved = user.system, [user, given.target or user, given.source or user]
    rules = [rule if isinstance(rule, Effect) else rule.ability]
    rules += [active.plan.effect for one in involved for active in one._actor.effects.values()]
    if any(
        getattr(one, field, None)
        for first in rules
        for one in (first, *first.linked)
        for field in ("area", "missile", "aura")
    ):
        involved += world._world.actors.oldest_first()
    trial = _quiet_fork(involved)
    hits: list[Hit] = []
    trial.on_hit(hits.append)
    twin, payload = trial.twin(user), copy_payload(given.payload, Twins(trial.twin))
    target, source = [one and trial.twin(one) for one in (given.target, given.source)]
    result: object
    if isinstance(rule, Effect):
        result = (target or twin).apply(rule, source or twin, payload, values=given.values)
    else:
        cast = twin._new_cast(rule.ability, target, source, payload, given.values, given.point)
        cast.plan = free_plan_of(rule)
        result = cast.activate()
    _run_out(trial, as_number(seconds, "seconds as a number"))
    for hit in hits:
        hit.source, hit.target = hit.source and world.twin(hit.source), world.twin(hit.target)
        if not isinstance(rule, Effect) and hit.ability is free_plan_of(rule).ability:
            hit.ability = rule.ability
    refusal = result if isinstance(result, Refusal) else None
    is_area = isinstance(rule, AbilityPlan) and bool(rule.ability.area or rule.ability.missile)
    return Preview(hits, refusal, given.target or user, is_area and given.target is None)


def _run_out(trial: AbilitySystem, seconds: float) -> None:
    """Advance the fork through the preview's own timers. Other timers trigger no reactions."""
    world, clock = trial._world, trial._world.clock
    end, clock.fraction = after(clock.now, seconds), 0.0
    while (due := clock.first_due(_is_previewed)) <= end and due != NEVER:
        world.mutes_reactions = True
        trial.update(max(0, due - 1 - clock.now) / TICKS_A_SECOND)
        world.mutes_reactions = False
        trial.update(max(0, due - clock.now) / TICKS_A_SECOND)


def _is_previewed(timed: object) -> bool:
    return not (isinstance(timed, EffectState) and timed.is_muted())


def _quiet_fork(involved: list[AbilityComponent]) -> AbilitySystem:
    """A fork in which existing casts, missiles and effects cause no hits."""
    stacks = [stack for one in involved for a in one._actor.effects.values() for stack in a.stacks]
    sources = [stack.source for stack in stacks if stack.source is not None]
    trial = involved[0].system.fork([*involved, *sources])
    trial.time_scale, trial._world.dice.gives_means = 1, True
    trial.update(0)  # Let auras catch up now, so that the preview does not count their hits.
    for twin in trial._world.actors.oldest_first():
        twin._actor.muted_up_to = twin._actor.last_id
        for cast in [*twin._actor.casts.values(), *twin._actor.missiles.values()]:
            twin._actor.steps.run(cast.discard)
        for active in twin._actor.effects.values():
            if active.timer is not None:  # A tick early, so it never fires with a new timer.
                active.shift(-1)
                active.reschedule()
    return trial
