"""Abilities and effects, ruled by tags. The game passes in time, and keeps its own numbers."""

from .casts import Cast
from .component import AbilityComponent, GameplayEvent
from .definitions import ENDLESS, Ability, Effect, Refresh, cooldown
from .effects import ActiveEffect
from .errors import RuleError, RuleLoopError
from .refusals import Reason, Refusal
from .rule_file import Rules, load_rules, parse_rules
from .system import AbilitySystem

__all__ = [
    "ENDLESS",
    "Ability",
    "AbilityComponent",
    "AbilitySystem",
    "ActiveEffect",
    "Cast",
    "Effect",
    "GameplayEvent",
    "Reason",
    "Refresh",
    "Refusal",
    "RuleError",
    "RuleLoopError",
    "Rules",
    "cooldown",
    "load_rules",
    "parse_rules",
]
