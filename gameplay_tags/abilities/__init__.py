"""Attributes, effects, abilities and cues, ruled by tags. No engine: the game passes in time."""

from gameplay_tags.abilities.auras import AuraStacks
from gameplay_tags.abilities.casts import Cast, GameplayEvent, Status, Wait
from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.definitions import (
    ENDLESS,
    HOOKS,
    LINKS,
    OCCASIONS,
    Ability,
    AbilityGroup,
    ActorKind,
    Amount,
    Attribute,
    Cooldown,
    Effect,
    Formula,
    Modifier,
    Operation,
    Reaction,
    Refresh,
    Tune,
    absorb,
    add,
    cooldown,
    field_table,
    fields_in_use,
    multiply,
    names_in_description,
    names_in_formula,
    override,
    percent,
    title_of,
    tune,
)
from gameplay_tags.abilities.effects import ActiveEffect
from gameplay_tags.abilities.errors import (
    MissingAttributeError,
    ReplicaError,
    RuleError,
    RuleLoopError,
)
from gameplay_tags.abilities.hits import Hit, Occasion
from gameplay_tags.abilities.numbers import AttributeChange, Attributes, HeldModifier
from gameplay_tags.abilities.previews import Preview
from gameplay_tags.abilities.records import shapes
from gameplay_tags.abilities.refusals import Reason, Refusal
from gameplay_tags.abilities.reloading import LiveRules
from gameplay_tags.abilities.rule_files import (
    Hooks,
    Mention,
    RuleReport,
    Rules,
    inspect_rules,
    is_rule_file_name,
    load_rules,
    parse_rules,
    rule_schema,
)
from gameplay_tags.abilities.state import UPDATE_SHAPE, Definitions, Mirror, Recorder, Update
from gameplay_tags.abilities.system import AbilitySystem
from gameplay_tags.abilities.world import TICKS_A_SECOND, Cue

__all__ = [
    "ENDLESS",
    "Ability",
    "AbilityComponent",
    "AbilityGroup",
    "AbilitySystem",
    "ActiveEffect",
    "ActorKind",
    "Amount",
    "Attribute",
    "AttributeChange",
    "Attributes",
    "AuraStacks",
    "Cast",
    "Cooldown",
    "Cue",
    "Definitions",
    "Effect",
    "Formula",
    "GameplayEvent",
    "HeldModifier",
    "Hit",
    "Hooks",
    "LiveRules",
    "Mention",
    "Mirror",
    "MissingAttributeError",
    "Modifier",
    "Occasion",
    "Operation",
    "Preview",
    "Reaction",
    "Reason",
    "Recorder",
    "Refresh",
    "Refusal",
    "ReplicaError",
    "RuleError",
    "RuleLoopError",
    "RuleReport",
    "Rules",
    "Status",
    "Tune",
    "Update",
    "Wait",
    "absorb",
    "add",
    "cooldown",
    "inspect_rules",
    "is_rule_file_name",
    "load_rules",
    "multiply",
    "names_in_formula",
    "override",
    "parse_rules",
    "percent",
    "rule_schema",
    "tune",
]
