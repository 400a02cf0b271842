"""Definitions in TOML."""

from gameplay_tags.abilities.rule_files.files import (
    RuleReport,
    inspect_rules,
    load_rules,
    parse_rules,
)
from gameplay_tags.abilities.rule_files.reader import Hooks, Mention
from gameplay_tags.abilities.rule_files.rules import ByName, Rules, rules_of
from gameplay_tags.abilities.rule_files.schema import rule_schema
