"""Attributes: their modifiers' arithmetic, their formulas, and amounts."""

from gameplay_tags.abilities.numbers.arithmetic import (
    Part,
    Parts,
    finite,
    part_of,
    percent_factor,
    total_of,
)
from gameplay_tags.abilities.numbers.attribute_set import AttributeChange, AttributeSet
from gameplay_tags.abilities.numbers.attribute_state import (
    NUMBERS,
    AttributePlan,
    AttributeState,
    Numbers,
)
from gameplay_tags.abilities.numbers.attributes import Attributes
from gameplay_tags.abilities.numbers.evaluation import (
    ALWAYS_KNOWN,
    NO_VALUES,
    at_rank,
    check_inputs,
    evaluate,
    has_inputs,
    period_from,
    read_values,
    with_numbers,
)
from gameplay_tags.abilities.numbers.held_modifier import HeldModifier
