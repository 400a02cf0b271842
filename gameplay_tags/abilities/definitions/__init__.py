"""Abilities, effects and attributes as immutable definitions."""

from gameplay_tags.abilities.definitions.ability import Ability, AbilityGroup
from gameplay_tags.abilities.definitions.actor_kind import ActorKind
from gameplay_tags.abilities.definitions.amounts import (
    ENDLESS,
    SHORTEST,
    Amount,
    Modifier,
    Operation,
    StoredAmount,
    absorb,
    add,
    as_amount,
    as_duration,
    as_number,
    modifier,
    multiply,
    override,
    percent,
    reads_hit,
    show_amount,
    strength_of,
)
from gameplay_tags.abilities.definitions.areas import Area, chain, circle, cone, line
from gameplay_tags.abilities.definitions.attribute import (
    Attribute,
    GivenSheet,
    OwnAmount,
    in_order_of_need,
    read_sheet,
)
from gameplay_tags.abilities.definitions.aura import Aura
from gameplay_tags.abilities.definitions.base import (
    HOOKS,
    LINKS,
    Definition,
    FieldError,
    Record,
    field_table,
    fields_in_use,
    is_alike,
    keep_plan,
    supersede,
    title_of,
    variant_of,
)
from gameplay_tags.abilities.definitions.descriptions import (
    filled,
    formulas_in_description,
    names_in_description,
)
from gameplay_tags.abilities.definitions.effect import (
    Cooldown,
    Effect,
    Refresh,
    cooldown,
    every_modifier,
)
from gameplay_tags.abilities.definitions.fields import (
    HIT_OCCASIONS,
    OCCASIONS,
    PARTS,
    Field,
    as_rank,
    misspelt_occasion,
    thawed,
    values_read_by,
)
from gameplay_tags.abilities.definitions.formulas import (
    HIT_NUMBERS,
    Formula,
    Input,
    names_in_formula,
)
from gameplay_tags.abilities.definitions.functions import entry_at
from gameplay_tags.abilities.definitions.missile import Missile
from gameplay_tags.abilities.definitions.reaction import Reaction, StoredNumbers
from gameplay_tags.abilities.definitions.residue import slack, tidy, toward_zero
from gameplay_tags.abilities.definitions.tunes import TUNED_FIELDS, Tune, tune
