"""Definitions in TOML."""

from .files import RuleReport, inspect_rules, load_rules, parse_rules
from .reader import Mention
from .rules import ByName, Rules, rules_of
from .schema import rule_schema

__all__ = [
    "ByName",
    "Mention",
    "RuleReport",
    "Rules",
    "inspect_rules",
    "load_rules",
    "parse_rules",
    "rule_schema",
    "rules_of",
]
