"""Abilities, effects and attributes as immutable definitions."""

from .ability import Ability, AbilityGroup
from .amounts import (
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
from .attribute import Attribute, OwnAmount, in_order_of_need
from .base import Definition, FieldError, Record
from .effect import Cooldown, Effect, Hook, Refresh, cooldown
from .fields import Field, compared_in, why_not_compared
from .formulas import Formula, Input, names_in_formula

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
