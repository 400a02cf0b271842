"""Attributes: their modifiers' arithmetic, their formulas, and amounts."""

from gameplay_tags.abilities.numbers.arithmetic import Part, Parts, finite, part_of, total_of
from gameplay_tags.abilities.numbers.attribute_set import AttributeChange, AttributeSet
from gameplay_tags.abilities.numbers.attribute_state import (
    NUMBERS,
    AttributePlan,
    AttributeState,
    Numbers,
)
from gameplay_tags.abilities.numbers.attributes import Attributes, HeldModifier
from gameplay_tags.abilities.numbers.evaluation import (
    NO_VALUES,
    check_inputs,
    evaluate,
    has_inputs,
    read_values,
)
