"""One attribute of one actor."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final

from gameplay_tags.abilities.definitions import Attribute, Formula, fields_in_use, keep_plan
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.numbers.arithmetic import Parts, finite
from gameplay_tags.abilities.records import Layout, kept, kinds
from gameplay_tags.errors import quote
from gameplay_tags.tag import GameplayTag, request_all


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


NUMBERS: Final = Layout(Numbers)


class AttributeState(Numbers):
    """An attribute's numbers, with its definition and what follows from that."""

    __slots__ = (
        *("awaits_reading", "definition", "dependents", "formulas", "has_bound_tags"),
        *("has_max_tags", "has_min_tags", "inputs", "is_derived", "is_plain", "parts", "rank"),
        *("starting_base", "tag", "told"),
    )

    def __init__(self, tag: GameplayTag, definition: Attribute) -> None:
        if (plan := definition._plan) is None:
            keep_plan(definition, plan := AttributePlan(definition))
        self.tag, self.definition = tag, definition
        self.formulas, self.inputs = plan.formulas, plan.inputs
        self.is_derived = "base" in plan.formulas
        self.has_min_tags, self.has_max_tags = plan.has_tags
        self.has_bound_tags = self.has_min_tags or self.has_max_tags
        self.holds_min_tags = self.holds_max_tags = False
        self.low, self.high = plan.low, plan.high
        self.base = self.value = self.starting_base = plan.base
        self.parts = Parts()
        self.told: Numbers | None = None
        """On a replica, what the authority has worked out."""
        self.awaits_reading = False
        """Whether its modifiers have changed with nothing following it, so that it can wait."""
        self.is_plain = False
        """Whether it has neither modifiers nor formulas, so that its value is its base."""
        self.dependents: tuple[AttributeState, ...] = ()
        self.rank = 0
        """Greater than that of each attribute which it reads."""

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
        base = finite(base)
        if base > high:
            base = high
        if base < low:
            base = low
        value = base
        if parts is not None:
            value = parts.combine(base)
            if value > high:
                value = high
            if value < low:
                value = low
        return base, value, low, high

    def check_is_not_derived(self) -> None:
        if self.is_derived:
            raise RuleError(
                f"The base of {quote(self.tag.name)} follows the formula "
                f"{quote(str(self.definition.base))}, so it cannot be changed. Use a modifier."
            )
