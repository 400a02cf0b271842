"""``changes``, and the ``outgoing`` and ``incoming`` that adjust them: damage and healing."""

from __future__ import annotations

from collections.abc import Iterator

from gameplay_tags.abilities.arithmetic import Parts, finite, part_of
from gameplay_tags.abilities.definitions import Effect, Modifier, Operation
from gameplay_tags.abilities.holder import Holder
from gameplay_tags.abilities.lifecycle import Application, Feature, modifiers_in
from gameplay_tags.abilities.sheet import check_is_not_derived
from gameplay_tags.tag import GameplayTag

_ADD = Operation.ADD


class Changes(Feature):
    fields = ("changes",)

    def __init__(self, effect: Effect) -> None:
        self.changes = modifiers_in(effect, "changes")

    def refusal(self, active: Application) -> None:
        if (sheet := active.holder.sheet) is not None and sheet.has_derived:
            for _, tag, _ in self.changes:
                if tag in sheet.slots:
                    check_is_not_derived(sheet.slots[tag])

    def applied(self, active: Application) -> None:
        if not (plan := active.plan).is_lasting or (not plan.period and active.is_on):
            self.ticked(active)

    def ticked(self, active: Application) -> None:
        holder, source = active.holder, active.source
        stacks = active.stacks if active.plan.period else 1
        if (sheet := holder.sheet) is None:
            return
        is_adjusted = holder.rosters or (source is not None and source.holder.rosters)
        deltas: tuple[float, ...] = ()
        for place, tag, change in self.changes:
            slot, amount = sheet.slots.get(tag), active.amounts[place]
            if (
                slot is None
                or amount is None
                or (change.when and not change.when.matches(holder.tags))
            ):
                deltas += (0.0,)
                continue
            if sheet.stale:
                sheet.refresh()
            old = slot.base
            if change.operation is not _ADD:
                base = Parts([part_of(change, amount, stacks)]).combine(old)
            else:
                base = old + (
                    _dealt(amount, stacks, tag, active) if is_adjusted else amount * stacks
                )
            sheet.set_base(slot, base, active)
            deltas += (slot.base - old,)
        active.deltas = deltas


class Outgoing(Feature):
    fields = ("outgoing",)
    absorbs = False

    def __init__(self, effect: Effect) -> None:
        self.by_attribute: dict[GameplayTag, list[tuple[int, Modifier]]] = {}
        for place, tag, modifier in modifiers_in(effect, *self.fields):
            if (modifier.operation is Operation.ABSORB) == self.absorbs:
                self.by_attribute.setdefault(tag, []).append((place, modifier))

    def switched_on(self, active: Application) -> None:
        for tag, modifiers in self.by_attribute.items():
            active.holder.roster(type(self)).enter_by_age(tag, active, modifiers)

    def switched_off(self, active: Application) -> None:
        for tag in self.by_attribute:
            active.holder.roster(type(self)).leave(tag, active)


class Incoming(Outgoing):
    fields = ("incoming",)


class Absorbing(Incoming):
    """What a shield has left is its amount, which is saved like any other."""

    absorbs = True

    def applied(self, active: Application) -> None:
        for modifiers in self.by_attribute.values():
            for place, _ in modifiers:
                if amount := active.amounts[place]:
                    active.amounts[place] = finite(amount * active.stacks)


def _dealt(amount: float, stacks: int, tag: GameplayTag, dealing: Application) -> float:
    """What the source's ``outgoing`` and then the holder's ``incoming`` make of an amount."""
    holder, source = dealing.holder, dealing.source
    if source is not None and Outgoing in source.holder.rosters:
        amount = _adjusted(amount, source.holder, Outgoing, tag, dealing)
    if Incoming in holder.rosters:
        amount = _adjusted(amount, holder, Incoming, tag, dealing)
    amount = finite(amount * stacks)
    return _absorbed(amount, tag, dealing) if Absorbing in holder.rosters else amount


def _adjusters(
    holder: Holder, side: type, tag: GameplayTag, dealing: Application
) -> Iterator[tuple[Application, int, Modifier, float]]:
    """Each adjustment that concerns a change: its effect, its place, itself and its amount."""
    listed = holder.roster(side).get(tag, {}).items()
    # A live amount may be a function, which may end effects. Shields stop early, so copy nothing.
    for active, modifiers in listed if side is Absorbing else list(listed):
        for place, modifier in modifiers:
            if (
                active.amounts[place] is not None
                and (modifier.against is None or modifier.against.matches(dealing.plan.identity))
                and (modifier.when is None or modifier.when.matches(holder.tags))
            ):
                if active.effect.live and side is not Absorbing:
                    holder.steps.guard(_work_out_again, active, place)
                yield active, place, modifier, active.amounts[place] or 0.0


def _work_out_again(active: Application, place: int) -> None:
    if active.plan.fixed_amounts[place] is None:
        active.amounts[place] = active.work_out_amount(place)


def _adjusted(
    amount: float, holder: Holder, side: type, tag: GameplayTag, dealing: Application
) -> float:
    parts = Parts(
        part_of(modifier, its_amount, active.stacks, (active.applied_as, place))
        for active, place, modifier, its_amount in _adjusters(holder, side, tag, dealing)
    )
    # Armour of 5 stops a blow of 3, and a resistance past 100% stops it too. Neither heals, and
    # nor do both together.
    if not amount or (parts.override is None and parts.added(amount) * amount <= 0):
        return 0.0
    adjusted = parts.combine(amount)
    return 0.0 if adjusted * amount < 0 else adjusted


def _absorbed(amount: float, tag: GameplayTag, dealing: Application) -> float:
    """What is left of a loss when the shields have taken their share, the oldest first."""
    for active, place, _, left in _adjusters(dealing.holder, Absorbing, tag, dealing):
        if amount >= 0:
            break
        taken = min(-amount, max(0.0, left))
        amount, active.amounts[place] = amount + taken, left - taken
        if taken >= left:
            dealing.holder.steps.rules[active.expire] = None
        elif taken:
            dealing.holder.announce("changed", active)
    return amount
