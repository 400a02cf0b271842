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
from gameplay_tags.abilities.definitions.base import Definition, FieldError, Record
from gameplay_tags.abilities.definitions.effect import Cooldown, Effect, Hook, Refresh, cooldown
from gameplay_tags.abilities.definitions.fields import Field, compared_in, why_not_compared
from gameplay_tags.abilities.definitions.formulas import Formula, Input, names_in_formula

__all__ = [
    "ENDLESS",
    "SHORTEST",
    "Ability",
    "AbilityGroup",
    "Amount",
    "Attribute",
    "Cooldown",
    "Definition",
    "Effect",
    "Field",
    "FieldError",
    "Formula",
    "Hook",
    "Input",
    "Modifier",
    "Operation",
    "OwnAmount",
    "Record",
    "Refresh",
    "StoredAmount",
    "absorb",
    "add",
    "as_duration",
    "as_number",
    "compared_in",
    "cooldown",
    "in_order_of_need",
    "modifier",
    "multiply",
    "names_in_formula",
    "override",
    "percent",
    "why_not_compared",
]
