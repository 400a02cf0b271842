"""Abilities, effects and attributes as immutable definitions."""

from gameplay_tags.abilities.definitions.ability import Ability, AbilityGroup
from gameplay_tags.abilities.definitions.amounts import (
    ENDLESS,
    SHORTEST,
    Amount,
    Modifier,
    Operation,
    StoredAmount,
    absorb,
    add,
    as_duration,
    as_number,
    modifier,
    multiply,
    override,
    percent,
)
from gameplay_tags.abilities.definitions.attribute import Attribute, OwnAmount, in_order_of_need
from gameplay_tags.abilities.definitions.base import (
    HOOKS,
    LINKS,
    Definition,
    FieldError,
    Record,
    compared_names,
    field_table,
    fields_in_use,
    is_alike,
    keep_plan,
    supersede,
    title_of,
    variant_of,
)
from gameplay_tags.abilities.definitions.effect import (
    Cooldown,
    Effect,
    Refresh,
    cooldown,
    every_modifier,
)
from gameplay_tags.abilities.definitions.fields import Field, compared_in, why_not_compared
from gameplay_tags.abilities.definitions.formulas import Formula, Input, names_in_formula
