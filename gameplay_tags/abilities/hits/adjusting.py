"""How ``outgoing``, ``incoming`` and shields change a hit."""

from __future__ import annotations

import math
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Final

from gameplay_tags.abilities.definitions import (
    Formula,
    Operation,
    StoredAmount,
    strength_of,
    tidy,
    toward_zero,
)
from gameplay_tags.abilities.effects import (
    STACK,
    Adjustment,
    EffectState,
    Stack,
    Term,
    total_of_stacks,
)
from gameplay_tags.abilities.hits.hit import Hit
from gameplay_tags.abilities.numbers import evaluate, finite, percent_factor, total_of
from gameplay_tags.abilities.world import Actor
from gameplay_tags.containers import FrozenTagContainer
from gameplay_tags.queries import TagQuery
from gameplay_tags.tag import GameplayTag, request

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent

OUTGOING: Final = "outgoing"
INCOMING: Final = "incoming"
SHIELDS: Final = "shields"
"""Keys of ``Actor.listings``. Each lists, by attribute, the effects that are on and their terms."""

NO_TAGS: Final = FrozenTagContainer()


@lru_cache(maxsize=1024)
def with_tags(tags: FrozenTagContainer, more: tuple[GameplayTag, ...]) -> FrozenTagContainer:
    return tags | more


def is_matched_by(query: TagQuery, actor: AbilityComponent | None) -> bool:
    return query.matches(NO_TAGS if actor is None else actor.tags)


def adjusted(amount: float, adjustments: list[Adjustment]) -> float:
    """The amount after one side's adjustments. None of them can change its sign."""
    total, percents, factor, size = amount, 0.0, 1.0, None
    for one in adjustments:
        if one.operation == "add":
            total += one.amount
        elif one.operation == "percent":
            percents += one.amount
        elif one.operation == "multiply":
            factor = finite(factor * one.amount)
        else:
            size = one.amount
    if size is not None:
        return math.copysign(size, amount) if amount and size else 0.0
    if total % 1.0 and total != amount:
        total = tidy(finite(total), abs(amount))
    if not amount or (total < 0.0) != (amount < 0.0):
        return 0.0
    if percents:
        total = finite(total * percent_factor(percents))
    total *= factor
    return (tidy(finite(total)) if total % 1.0 else total) + 0.0


def adjustments_of(
    holder: Actor, side: str, hit: Hit, other: AbilityComponent | None
) -> list[Adjustment]:
    """The ``side``'s adjustments that apply to a hit, in order. Adds their marks to the hit."""
    listed = holder.listings[side].get(hit.attribute)
    if not listed:
        return []
    chosen = _choose_marking(listed, hit, other) if holder.has_marks else []
    for active, terms in listed.items():
        for term in terms:
            if not term.marks and _counts(active, term, hit, other):
                chosen.append((active, term))
    if not chosen:
        return []
    if len(chosen) > 1:
        chosen.sort(key=_place_in_sum)
    start = hit.amount
    found: list[Adjustment] = []
    rivals: dict[tuple[GameplayTag, str], Adjustment] = {}
    for active, term in chosen:
        if term.is_per_hit:
            hit.amount = _so_far(start, found, term.operation)
        if (amount := _amount_of(active, term, hit)) is None:
            continue
        found.append(new := Adjustment(active.plan.name, term.operation, amount, term.marks))
        if (shared := term.strongest_of) is not None:
            key = request(shared), term.operation
            if (old := rivals.setdefault(key, new)) is not new:
                weaker, rivals[key] = sorted([old, new], key=_strength)
                found = _without(found, weaker)
    hit.amount = start
    return found


def _so_far(start: float, found: list[Adjustment], operation: str) -> float:
    """The hit's amount as this operation's formulas see it: after the earlier operations."""
    is_last = operation == "override"
    return adjusted(start, [one for one in found if is_last or one.operation != operation])


def _without(found: list[Adjustment], weaker: Adjustment) -> list[Adjustment]:
    return [one for one in found if one is not weaker]


def _choose_marking(
    listed: dict[EffectState, list[Term]], hit: Hit, other: AbilityComponent | None
) -> list[tuple[EffectState, Term]]:
    """Choose the terms with ``marks`` first, so that any term, even one that marks, sees them."""
    waiting = [(active, term) for active, terms in listed.items() for term in terms if term.marks]
    chosen = []
    while (
        pair := next((one for one in waiting if _concerns(one[1], hit)), None) if waiting else None
    ):
        waiting.remove(pair)
        if _counts(pair[0], pair[1], hit, other):
            chosen.append(pair)
    return chosen


def absorb_into_shields(holder: Actor, hit: Hit, is_whole: bool) -> None:
    """Let the holder's shields absorb damage from a hit, the oldest first."""
    if (shields := holder.listings[SHIELDS].get(hit.attribute)) is None:
        return
    for active, terms in list(shields.items()):
        for term in terms:
            purse = None if term.spends is None else holder.attributes.states.get(term.spends)
            is_empty = purse is not None and purse.is_plain and purse.base == purse.low
            if is_empty and term.is_constant and not holder.attributes.stale:
                continue
            if hit.amount < 0.0 and _counts(active, term, hit, hit.source):
                taken = _absorb(active, term, hit, is_whole)
                if taken:
                    hit.amount = tidy(hit.amount + taken, taken)
                    hit.absorbed = tidy(hit.absorbed + taken)
                    step = Adjustment(active.plan.name, "absorb", taken, term.marks)
                    hit._steps.append(("absorbed", (step,), hit.amount))


def _absorb(active: EffectState, term: Term, hit: Hit, is_whole: bool) -> float:
    attributes, spends = active.actor.attributes, term.spends
    has_pool = term.fixed is None and not term.is_per_hit
    purse = None if spends is None else attributes.states.get(spends)
    room = total_of_stacks(active, term) if has_pool else _amount_of(active, term, hit)
    taken = min(-hit.amount, max(0.0, room or 0.0))
    if purse is not None:
        attributes.get(purse.tag)
        taken = min(taken, 0.0 if purse.is_derived else max(0.0, purse.spendable()))
    elif spends is not None:
        return 0.0
    if is_whole or (purse is not None and purse.is_whole):
        taken = toward_zero(taken)
    if purse is not None and taken:
        attributes.set_base(purse, purse.moved(-taken), active)
    if has_pool and _drain(active, term, taken) < (1 if is_whole else math.ulp(0)):
        active.actor.steps.rules[partial(active.discard, "spent")] = None
    elif has_pool and taken:
        active.announce_change()
    return taken


def _drain(active: EffectState, term: Term, amount: float) -> float:
    """Take an amount from a shield's stacks, the oldest first. Returns what they have left."""
    total = 0.0
    stacks: list[Stack] = []
    for stack in active.stacks:
        each = max(0.0, stack.amounts[term.place] or 0.0)
        had = each * stack.count
        left = tidy(had - amount, had)
        if (
            stack.count > 1 and 0 < left < had
        ):  # The damage drains only some of these merged stacks, so split them.
            whole = int(tidy(left / each))
            rest = tidy(left - whole * each, had)
            emptied = stack.count - whole - bool(rest)
            for count, its_amount in ((emptied, 0.0), (bool(rest), rest), (whole, each)):
                if count:
                    STACK.copy(stack, piece := Stack())
                    piece.count, piece.spare = int(count), 0
                    stacks.append(piece)
                    term.set_amount_in(piece, its_amount)
        else:
            stacks.append(stack)
            if had and amount:
                term.set_amount_in(stack, max(0.0, left))
        total, amount = total + max(0.0, left), max(0.0, -left)
    active.stacks = tuple(stacks)
    return total


def _concerns(term: Term, hit: Hit) -> bool:
    return hit.raw < 0.0 if term.against is None else term.against.matches(hit.tags)


def _counts(active: EffectState, term: Term, hit: Hit, other: AbilityComponent | None) -> bool:
    if not _concerns(term, hit):
        return False
    if term.has_conditions and not _meets_conditions(active, term, hit, other):
        return False
    if term.marks:
        hit.tags = with_tags(hit.tags, term.marks)
    return True


def _meets_conditions(
    active: EffectState, term: Term, hit: Hit, other: AbilityComponent | None
) -> bool:
    if term.when is not None and not term.when.matches(active.actor.tags):
        return False
    if term.versus is not None and not is_matched_by(term.versus, other):
        return False
    if (amount := term.modifier.chance) is None:
        return True
    chance = _for_hit(amount, active, active.newest_stack(), hit)
    return active.actor.world.dice.passes(chance or 0.0)


def _amount_of(active: EffectState, term: Term, hit: Hit) -> float | None:
    """A term's amount over all stacks, limited so that it cannot flip the hit's sign."""
    if (fixed := term.fixed) is not None and len(active.stacks) == 1:
        if term.operation == "add":
            return finite(fixed * active.count)
        if active.count == 1 and fixed >= 0:
            return fixed
    operation, formula, total = term.modifier.operation, term.modifier.amount, None
    is_live = term.is_per_hit or (active.plan.is_live and term.fixed is None)
    for stack in active.stacks:
        if not stack.count:
            continue
        amount = _for_hit(formula, active, stack, hit) if is_live else term.amount_in(stack)
        if amount is not None and amount < 0 and operation is not Operation.ADD:
            if operation is Operation.OVERRIDE and not _reads_damage(formula):
                amount = -amount
            elif operation is not Operation.PERCENT:
                amount = 0.0
        if amount is not None:
            total = total_of(operation, total, amount, stack.count)
    return total


def _for_hit(amount: StoredAmount, active: EffectState, stack: Stack, hit: Hit) -> float | None:
    """Evaluate an amount for a hit. An error gives None, and is raised after the step."""
    holder = active.component
    try:
        return evaluate(amount, active, stack.source or holder, holder, stack.values, False, hit)
    except Exception as error:
        active.actor.steps.failures.add(error)
        return None


def _reads_damage(amount: StoredAmount) -> bool:
    inputs = amount.inputs if isinstance(amount, Formula) else ()
    return any(one[:2] == ("hit", "damage") for one in inputs)


def _place_in_sum(pair: tuple[EffectState, Term]) -> tuple[int, int, int]:
    active, term = pair
    return term.stage, active.newest_stack().applied_as, term.number


def _strength(adjustment: Adjustment) -> tuple[float, float]:
    return strength_of(adjustment.operation, adjustment.amount), adjustment.amount
