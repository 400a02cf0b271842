"""``tunes``: changing the numbers of the holder's abilities."""

from __future__ import annotations

from gameplay_tags.abilities.definitions import Modifier, Tune
from gameplay_tags.abilities.effects import EffectState, Feature, Stack
from gameplay_tags.abilities.numbers import Parts, evaluate, part_of, total_of
from gameplay_tags.abilities.world import Actor
from gameplay_tags.containers import ReadableTags


class Tunes(Feature):
    fields = ("tunes",)
    is_on_replicas = True

    def prepared(self, active: EffectState, stack: Stack) -> None:
        work_out_tunes(active, stack)

    def switched_on(self, active: EffectState) -> None:
        for one in self.effect.tunes:
            active.actor.enter(Tunes, one.number, active)

    def switched_off(self, active: EffectState) -> None:
        for one in self.effect.tunes:
            active.actor.leave(Tunes, one.number, active)


def work_out_tunes(active: EffectState, stack: Stack) -> None:
    tunes = active.plan.effect.tunes
    is_constant = all(isinstance(one.amount, float) for one in tunes)
    stack.tuned = () if is_constant else tuple([_evaluate(one, active, stack) for one in tunes])


def tuned(actor: Actor, identity: ReadableTags, number: str, base: float) -> float:
    """One number of an ability, as the actor's effects tune it."""
    if Tunes not in actor.listings or number not in actor.listings[Tunes]:
        return base
    parts = Parts()
    for active in actor.listings[Tunes][number]:
        for place, one in enumerate(active.plan.effect.tunes):
            if one.number == number and (one.of is None or one.of.matches(identity)):
                modifier = Modifier(one.operation, number, one.amount, None, None, None)
                age = active.newest_stack().applied_as, place
                parts.shift(part_of(modifier, _total(one, place, active), age), 1)
    return parts.combine(base)


def _total(one: Tune, place: int, active: EffectState) -> float:
    effect, total = active.plan.effect, None
    # A replica runs none of the game's functions, and may not know the source.
    is_live = effect.live and not (active.actor.is_replica and callable(one.amount))
    for stack in [stack for stack in active.stacks if stack.count]:
        kept = stack.tuned[place] if len(stack.tuned) == len(effect.tunes) else None
        is_known = stack.source is not None or not active.actor.is_replica
        if kept is None or isinstance(one.amount, float) or (is_live and is_known):
            kept = _evaluate(one, active, stack)
        total = total_of(one.operation, total, kept, stack.count)
    return total or 0.0


def _evaluate(one: Tune, active: EffectState, stack: Stack) -> float:
    holder = active.component
    return evaluate(one.amount, active, stack.source or holder, holder, stack.values)
