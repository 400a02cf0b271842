"""The stacks of an effect. Each keeps the source, values and amounts that it came with."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Final

from gameplay_tags.abilities.definitions import Ability, Refresh, strength_of
from gameplay_tags.abilities.numbers import NO_VALUES, Part, part_of, total_of
from gameplay_tags.abilities.records import Layout, Twins, copy_payload, kept, kinds
from gameplay_tags.abilities.world import NEVER, after
from gameplay_tags.space import Point
from gameplay_tags.tag import GameplayTag

if TYPE_CHECKING:
    from gameplay_tags.abilities.component import AbilityComponent
    from gameplay_tags.abilities.effects.feature import EffectPlan, Term
    from gameplay_tags.abilities.effects.lifecycle import EffectState


@dataclass(init=False, slots=True, repr=False)
class Adjustment:
    """What one modifier in ``outgoing`` or ``incoming`` does to a hit, with all of its stacks."""

    cause: str = kept(kinds.WORD, "", is_required=True)
    """The name of its effect."""
    operation: str = kept(kinds.WORD, "", is_required=True)
    amount: float = kept(kinds.NUMBER, 0.0)
    marks: tuple[GameplayTag, ...] = kept(kinds.TAGS, ())
    change: int = kept(kinds.COUNT, 0)
    """When stored on a stack, the index in ``changes`` that it adjusts."""
    attribute: tuple[GameplayTag, ...] = kept(kinds.TAGS, ())
    """That change's attribute, to detect that a patch has put another change at the index."""

    def __init__(
        self,
        cause: str = "",
        operation: str = "",
        amount: float = 0.0,
        marks: tuple[GameplayTag, ...] = (),
    ) -> None:
        self.cause = cause
        self.operation = operation
        self.amount = amount
        self.marks = marks
        self.change, self.attribute = 0, ()


@dataclass(init=False, slots=True, eq=False, repr=False)
class Stack:
    """One application of an effect, or several in a row that are alike."""

    source: AbilityComponent | None = kept(kinds.ACTOR, None)
    payload: Any = kept(kinds.PAYLOAD, None, is_sent=False)
    values: Mapping[str, float] = kept(kinds.VALUES, NO_VALUES)
    ability: Ability | None = kept(kinds.ABILITY, None, is_sent=False)
    ability_tags: tuple[GameplayTag, ...] = kept(kinds.TAGS, (), is_sent=False)
    """The ability's tags, which its hits keep even after a load that lacks the ability."""
    outgoing: tuple[Adjustment, ...] = kept(kinds.records_of(Adjustment), (), is_sent=False)
    """A snapshot of its source's ``outgoing`` adjustments when it was applied, for its ticks."""
    amounts: tuple[float | None, ...] = kept(kinds.AMOUNTS, ())
    """One amount for each of the plan's ``own_terms``. For a shield, the amount that is left."""
    tuned: tuple[float | None, ...] = kept(kinds.AMOUNTS, ())
    """The amount of each of its ``tunes``, if any of them had to be worked out."""
    count: int = kept(kinds.COUNT, 1)
    spare: int = kept(kinds.COUNT, 0)
    """Inactive stacks over the limit. They become active when an aura's stack leaves."""
    is_from_aura: bool = kept(kinds.FLAG, False, "aura")
    """Whether it lasts until an aura takes it back, and not for the effect's time."""
    applied_as: int = kept(kinds.SERIAL, 0)
    """A serial number that orders it among the actor's effects, casts and stacks."""
    cast_id: int = kept(kinds.SERIAL, 0, "cast")
    """The ID of the holder's own cast that applied it. The stack never interrupts that cast."""
    point: Point | None = kept(kinds.POINT, None)
    """For a fixed aura, a fuse or an instant effect's cues, where its cast was aimed."""
    reach: float = kept(kinds.NUMBER, -1.0)
    """The ``within`` of its aura, if that had to be worked out."""

    def __init__(
        self,
        source: AbilityComponent | None = None,
        payload: object = None,
        values: Mapping[str, float] = NO_VALUES,
        ability: Ability | None = None,
        ability_tags: tuple[GameplayTag, ...] = (),
    ) -> None:
        self.source = source
        self.payload = payload
        self.values = values
        self.ability = ability
        self.ability_tags = ability_tags
        self.outgoing = self.amounts = self.tuned = ()
        self.count, self.reach = 1, -1.0
        self.spare = self.applied_as = self.cast_id = 0
        self.is_from_aura, self.point = False, None

    def copy(self, twins: Twins) -> Stack:
        """What ``STACK.copy`` makes, written out because a fork spends its time here."""
        other = Stack(
            None if self.source is None else twins.of(self.source),
            None if self.payload is None else copy_payload(self.payload, twins),
            NO_VALUES if self.values is NO_VALUES else dict(self.values),
            self.ability,
            self.ability_tags,
        )
        other.outgoing, other.amounts, other.tuned = self.outgoing, self.amounts, self.tuned
        other.count, other.spare, other.is_from_aura = self.count, self.spare, self.is_from_aura
        other.applied_as, other.cast_id = self.applied_as, self.cast_id
        other.point, other.reach = self.point, self.reach
        return other


STACK: Final = Layout(Stack)
_is_from_aura: Final = attrgetter("is_from_aura")
_EXTEND: Final = Refresh.EXTEND
_RESET: Final = Refresh.RESET


def join_stack(active: EffectState, newer: EffectState) -> bool:
    """Add a new application to the effect. False if it is too weak to replace any stack."""
    plan, (stack,) = newer.plan, newer.stacks
    if plan is not active.plan:  # The newer definition takes over, and so do its amounts.
        for old in active.stacks:
            old.amounts, old.outgoing, old.tuned = stack.amounts, stack.outgoing, stack.tuned
    stacks, last = list(active.stacks), active.stacks[-1]
    has_time = active.ends != NEVER or not all(one.is_from_aura for one in stacks)
    # Do not merge with stacks from before the current preview or event, which must be able to tell
    # the new stacks apart.
    apart_up_to = max(active.actor.muted_up_to, active.actor.world.counted.get(active, -1))
    if _is_alike(plan, last, stack) and last.applied_as > apart_up_to:
        last.count += stack.count
        last.applied_as, last.cast_id, kept_stack = stack.applied_as, stack.cast_id, last
    else:
        stacks.append(kept_stack := stack)
    if kept_stack not in (stacks := within_limit(plan, stacks)):
        return False
    active.period = newer.period
    if not stack.is_from_aura:
        _refresh(active, newer.duration, plan.refresh if has_time else None)
    if plan is active.plan:
        active.set_stacks(stacks)
    else:
        active.redefine(plan, stacks)
    return True


def within_limit(plan: EffectPlan, stacks: list[Stack]) -> list[Stack]:
    """Apply the stack limit, keeping the strongest stacks and then the newest.

    The rest are dropped, except that an aura's stacks, and those they displace, become spare.
    """
    if len(stacks) == 1:
        if (only := stacks[0]).spare or only.count > plan.limit:
            only.count, only.spare = min(only.count + only.spare, plan.limit), 0
        return stacks
    room = timed_room = plan.limit
    for stack in sorted(stacks, key=lambda one: (_strength(plan, one), one.applied_as))[::-1]:
        count = stack.count + stack.spare
        if not stack.is_from_aura:
            count = min(count, timed_room)
            timed_room -= count
        stack.count = min(count, room)
        stack.spare = count - stack.count
        room -= stack.count
    return [stack for stack in stacks if stack.count or stack.spare]


def without_oldest(stacks: Sequence[Stack], count: int) -> list[Stack]:
    """The stacks left after removing ``count``: the oldest go first, and those of auras last."""
    for stack in sorted(stacks, key=_is_from_aura):
        taken = min(count, stack.count + stack.spare)
        stack.count, stack.spare, count = stack.count + stack.spare - taken, 0, count - taken
    return [stack for stack in stacks if stack.count]


def total_of_stacks(active: EffectState, term: Term) -> float | None:
    """One modifier's amount with all of the effect's stacks."""
    if active.count == 1 and term.fixed is not None:
        return term.fixed
    total = None
    for stack in active.stacks:
        if stack.count and (amount := term.amount_in(stack)) is not None:
            total = total_of(term.modifier.operation, total, amount, stack.count)
    return total


def parts_of(active: EffectState) -> list[tuple[GameplayTag, Part]]:
    """The effect's ``modifiers`` as parts, for those whose ``when`` the holder matches now."""
    parts, age = [], active.newest_stack().applied_as
    for term in active.plan.modifiers:
        if term.modifier.when is not None and not term.modifier.when.matches(active.actor.tags):
            continue
        if active.count == 1 and term.part is not None:
            parts.append((term.tag, term.part))
        elif (total := total_of_stacks(active, term)) is not None:
            parts.append((term.tag, part_of(term.modifier, total, (age, term.number))))
    return parts


def parts_without_replaced(active: EffectState, count: int) -> list[tuple[GameplayTag, Part]]:
    """``parts_of``, without the stacks that so many new ones would push out."""
    counts, total = [stack.count for stack in active.stacks], active.count
    extra = total + count - active.plan.limit
    for stack in sorted(active.stacks, key=lambda s: (_strength(active.plan, s), s.applied_as)):
        taken = min(extra, stack.count)
        stack.count, active.count, extra = stack.count - taken, active.count - taken, extra - taken
    try:
        return parts_of(active) if active.count else []
    finally:
        for stack, its_count in zip(active.stacks, counts, strict=True):
            stack.count = its_count
        active.count = total


def _refresh(active: EffectState, seconds: float, refresh: Refresh | None) -> None:
    if refresh is _EXTEND and active.ends != NEVER:
        active.ends = after(active.ends, seconds)
    elif refresh is None or refresh is _RESET:
        ends = after(active.own_time(), seconds)
        if refresh is not None and ends < active.ends:
            return  # A short stun does not cut a long one.
        active.ends = ends
    active.duration = seconds


def _is_alike(plan: EffectPlan, old: Stack, new: Stack) -> bool:
    return (
        old.source is new.source
        and old.amounts == new.amounts
        and old.values == new.values
        and old.payload is new.payload
        and old.ability is new.ability
        and old.ability_tags == new.ability_tags
        and old.outgoing == new.outgoing
        and old.tuned == new.tuned
        and old.point == new.point
        and old.reach == new.reach
        and not (old.is_from_aura or new.is_from_aura)
        and not plan.has_pool
    )


def _strength(plan: EffectPlan, stack: Stack) -> float:
    strength = 0.0
    for term in plan.own_terms:
        if term.modifier.strongest_of and (amount := stack.amounts[term.place]) is not None:
            strength += strength_of(term.operation, amount)
    return strength
