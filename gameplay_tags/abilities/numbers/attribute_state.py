"""One attribute of one actor."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from gameplay_tags.abilities.definitions import (
    Attribute,
    Formula,
    fields_in_use,
    keep_plan,
    slack,
    tidy,
    toward_zero,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.numbers.arithmetic import Parts, finite
from gameplay_tags.abilities.records import Layout, kept, kinds
from gameplay_tags.errors import quote
from gameplay_tags.tag import GameplayTag, request_all

NO_PARTS: Final = Parts()
"""Shared by the attributes that have never had a modifier. Never change it."""
_NO_FLOOR: Final = -math.inf


class AttributePlan:
    """What is worked out once for an ``Attribute``."""

    def __init__(self, definition: Attribute) -> None:
        request_all(definition.tag_names)
        self.formulas = {
            field: (value, request_all(value.names))
            for field, _, value in fields_in_use(definition)
            if isinstance(value, Formula)
        }
        """For each field that has one: the formula, and the attributes that it reads."""
        self.inputs = tuple([tag for _, tags in self.formulas.values() for tag in tags])
        self.has_tags = bool(definition.at_min), bool(definition.at_max)
        self.is_derived, self.is_whole = "base" in self.formulas, definition.whole
        self.fatal = tuple(definition.fatal)
        self.low = definition.min if isinstance(definition.min, float) else -math.inf
        self.high = definition.max if isinstance(definition.max, float) else math.inf
        full = 0.0 if definition.max is None else math.inf
        self.base = definition.base if isinstance(definition.base, float) else full


@dataclass(slots=True, eq=False, repr=False)
class Numbers:
    base: float = kept(kinds.NUMBER, 0.0)
    value: float = kept(kinds.NUMBER, 0.0, is_saved=False)
    low: float = kept(kinds.NUMBER, -math.inf, "min", is_saved=False)
    high: float = kept(kinds.NUMBER, math.inf, "max", is_saved=False)
    holds_min_tags: bool = kept(kinds.FLAG, False, "at_min", is_sent=False)
    holds_max_tags: bool = kept(kinds.FLAG, False, "at_max", is_sent=False)
    is_dead: bool = kept(kinds.FLAG, False, "dead", is_sent=False)
    """Whether its base has reached a fatal minimum, and nothing has revived it."""
    share: float = kept(kinds.NUMBER, -1.0, is_sent=False)
    """The base as a fraction of its range, kept across rescalings so rounding cannot drift."""
    fatal: tuple[GameplayTag, ...] = kept(kinds.TAGS, (), is_saved=False)

    def take_numbers_of(self, other: Numbers) -> None:
        """What ``NUMBERS.copy`` does, written out because a fork spends its time here."""
        self.base, self.value, self.low, self.high = other.base, other.value, other.low, other.high
        self.holds_min_tags, self.holds_max_tags = other.holds_min_tags, other.holds_max_tags
        self.is_dead, self.share, self.fatal = other.is_dead, other.share, other.fatal


NUMBERS: Final = Layout(Numbers)


class AttributeState(Numbers):
    """An attribute's numbers, with its definition and what follows from that."""

    __slots__ = (
        *("awaits_reading", "definition", "dependents", "formulas", "has_bound_tags"),
        *("has_max_tags", "has_min_tags", "has_settled", "inputs", "is_compared", "is_derived"),
        *("is_plain", "is_whole", "parts", "rank", "starting_base", "tag", "told"),
    )

    def __init__(self, tag: GameplayTag, definition: Attribute) -> None:
        if (plan := definition._plan) is None:
            keep_plan(definition, plan := AttributePlan(definition))
        self.tag, self.definition = tag, definition
        self.formulas, self.inputs = plan.formulas, plan.inputs
        self.is_derived = plan.is_derived
        self.has_min_tags, self.has_max_tags = plan.has_tags
        self.fatal, self.is_whole = plan.fatal, plan.is_whole
        self.has_bound_tags = self.has_min_tags or self.has_max_tags or bool(plan.fatal)
        self.holds_min_tags = self.holds_max_tags = self.is_dead = False
        self.share, self.has_settled = -1.0, False
        """Whether the base has been computed against the current max, so ``follow_max`` applies."""
        self.is_compared = False
        """Whether a query has read it, and so may need to hear of its changes."""
        self.low, self.high = plan.low, plan.high
        self.base = self.value = self.starting_base = plan.base
        self.parts = NO_PARTS
        self.told: Numbers | None = None
        """On a replica, what the authority has worked out. During a load, what the save says."""
        self.awaits_reading = False
        """Whether its modifiers changed while nothing watched it, so it is recomputed when read."""
        self.is_plain = False
        """Whether it has neither modifiers nor formulas, so that its value is its base."""
        self.dependents: tuple[AttributeState, ...] = ()
        self.rank = 0
        """Its place in dependency order: after each attribute that it reads."""

    def work_out(
        self, base: float, others: Mapping[GameplayTag, Numbers], parts: Parts | None
    ) -> tuple[float, float, float, float]:
        """The base, value and bounds, given the actor's other attributes. It changes nothing."""
        if (told := self.told) is not None:
            return told.base, told.value, told.low, told.high
        low, high = self.low, self.high
        for field, (formula, tags) in self.formulas.items():
            try:
                result = formula.evaluate([others[tag].value for tag in tags])
            except RuleError as error:
                raise RuleError(f"Attribute {quote(self.tag.name)}: {error}") from None
            if field == "base":
                base = result
            elif field == "min":
                low = result
            else:
                high = result
        if self.is_whole:
            low, high = _ceiling(low), -_ceiling(-high)
        if high != self.high and self.has_settled and not self.is_dead:
            base = self._following(base, low, high)
        value = base = self.within(finite(base), low, high)
        if parts is not None and parts.count:
            value = self.within(parts.combine(base), low, high)
        return base, value, low, high

    def moved(self, amount: float) -> float:
        """The base plus an amount, with no residue and before any bound."""
        if not (base := self.base + amount) % 1.0:
            return base
        scale = abs(self.high if self.high != math.inf else self.starting_base) + abs(amount)
        return tidy(base, scale) if abs(base) < 1e15 else finite(base)

    def payable(self, cost: float) -> float:
        return toward_zero(cost) if self.is_whole else cost

    def spendable(self) -> float:
        """How much a cost can take from the base. Modifiers count only as far as that allows."""
        if self.is_plain and (self.low == 0.0 or self.low == _NO_FLOOR):
            return self.base
        if (floor := self.low) == _NO_FLOOR:
            floor, base = 0.0, self.parts.added(self.base)
        else:
            base = self.base
        if base > self.value or (self.parts.count and self.parts.override is not None):
            base = self.value
        return tidy(base - floor) if floor else base

    def is_only_bounded(self) -> bool:
        """Whether its value is its base, although a bound may be a formula."""
        return not (
            self.parts.count
            or self.told
            or self.is_derived
            or self.awaits_reading
            or self.share >= 0
        )

    def present_share(self, base: float) -> float:
        """The base as a fraction of the range between the bounds, or -1 if that range is empty."""
        floor = self.low if self.low != -math.inf else 0.0
        if self.share >= 0 or self.high <= floor:
            return self.share
        return (base - floor) / (self.high - floor)

    def take_over_from(self, old: AttributeState) -> None:
        """Go on from the attribute as it was before its definition was edited."""
        self.base, self.is_dead = old.base, old.is_dead and bool(self.fatal)
        if self.definition.follow_max == "clamp" or old.high == math.inf or self.is_dead:
            return
        high, self.high, self.share = self.high, old.high, old.share
        self.has_settled = "max" in self.formulas
        if not self.has_settled:
            self.base, self.high = self._following(self.base, self.low, high), high

    def note_plainness(self) -> None:
        self.is_plain = not self.parts.count and not self.formulas and self.told is None

    def within(self, number: float, low: float, high: float) -> float:
        if not number.is_integer():
            near = slack(abs(number))
            if self.is_whole:
                number = toward_zero(number)
            elif number > high - near or number < low + near:
                number = high if number > high - near else low
        if number > high:
            number = high
        return low if number < low else number  # noqa: FURB136

    def _following(self, base: float, low: float, high: float) -> float:
        """The base, now that the maximum has moved."""
        floor = low if low != -math.inf else 0.0
        if self.definition.follow_max == "shift":
            return tidy(base + (high - self.high), abs(self.high))
        if self.definition.follow_max == "clamp" or (share := self.present_share(base)) < 0:
            return base
        scaled = tidy(floor + share * (high - floor))
        return max(scaled, floor + 1) if self.is_whole and share else scaled

    def check_is_not_derived(self) -> None:
        if self.is_derived:
            raise RuleError(
                f"The base of {quote(self.tag.name)} follows the formula "
                f"{quote(str(self.definition.base))}, so it cannot be changed. Use a modifier."
            )


def _ceiling(bound: float) -> float:
    return float(math.ceil(bound)) if math.isfinite(bound) else bound
