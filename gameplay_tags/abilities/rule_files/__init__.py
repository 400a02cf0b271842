"""Definitions in TOML."""

from .files import RuleReport, inspect_rules, load_rules, parse_rules
from .reader import Mention
from .rules import Rules
from .schema import rule_schema

__all__ = [
    "Mention",
    "RuleReport",
    "Rules",
    "inspect_rules",
    "load_rules",
    "parse_rules",
    "rule_schema",
]
