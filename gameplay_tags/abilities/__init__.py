"""Attributes, effects, abilities and cues, ruled by tags. No engine: the game passes in time."""

from gameplay_tags.abilities.attributes import Attributes, HeldModifier
from gameplay_tags.abilities.casts import Cast
from gameplay_tags.abilities.catalog import Definitions
from gameplay_tags.abilities.component import AbilityComponent
from gameplay_tags.abilities.cues import Cue
from gameplay_tags.abilities.definitions import (
    ENDLESS,
    Ability,
    AbilityGroup,
    Amount,
    Attribute,
    Cooldown,
    Effect,
    Formula,
    Modifier,
    Operation,
    Refresh,
    absorb,
    add,
    cooldown,
    multiply,
    names_in_formula,
    override,
    percent,
)
from gameplay_tags.abilities.effects import ActiveEffect
from gameplay_tags.abilities.errors import (
    MissingAttributeError,
    ReplicaError,
    RuleError,
    RuleLoopError,
)
from gameplay_tags.abilities.events import GameplayEvent
from gameplay_tags.abilities.mirror import Mirror
from gameplay_tags.abilities.recording import Recorder
from gameplay_tags.abilities.refusals import Reason, Refusal
from gameplay_tags.abilities.reloading import LiveRules
from gameplay_tags.abilities.rule_files import (
    Mention,
    RuleReport,
    Rules,
    inspect_rules,
    load_rules,
    parse_rules,
    rule_schema,
)
from gameplay_tags.abilities.sheet import AttributeChange
from gameplay_tags.abilities.status import Status
from gameplay_tags.abilities.system import AbilitySystem
from gameplay_tags.abilities.updates import Update
from gameplay_tags.abilities.waits import Wait

__all__ = [
    "ENDLESS",
    "Ability",
    "AbilityComponent",
    "AbilityGroup",
    "AbilitySystem",
    "ActiveEffect",
    "Amount",
    "Attribute",
    "AttributeChange",
    "Attributes",
    "Cast",
    "Cooldown",
    "Cue",
    "Definitions",
    "Effect",
    "Formula",
    "GameplayEvent",
    "HeldModifier",
    "LiveRules",
    "Mention",
    "Mirror",
    "MissingAttributeError",
    "Modifier",
    "Operation",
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
    "Update",
    "Wait",
    "absorb",
    "add",
    "cooldown",
    "inspect_rules",
    "load_rules",
    "multiply",
    "names_in_formula",
    "override",
    "parse_rules",
    "percent",
    "rule_schema",
]
