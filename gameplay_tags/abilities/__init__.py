"""Attributes, effects, abilities and cues, ruled by tags. No engine: the game passes in time."""

from .attributes import Attributes, HeldModifier
from .casts import Cast
from .catalog import Definitions
from .component import AbilityComponent
from .cues import Cue
from .definitions import (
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
from .effects import ActiveEffect
from .errors import MissingAttributeError, ReplicaError, RuleError, RuleLoopError
from .events import GameplayEvent
from .mirror import Mirror
from .recording import Recorder
from .refusals import Reason, Refusal
from .reloading import LiveRules
from .rule_files import (
    Mention,
    RuleReport,
    Rules,
    inspect_rules,
    load_rules,
    parse_rules,
    rule_schema,
)
from .sheet import AttributeChange
from .status import Status
from .system import AbilitySystem
from .updates import Update
from .waits import Wait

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
