"""Definitions in TOML."""

from gameplay_tags.abilities.rule_files.fields import Hooks
from gameplay_tags.abilities.rule_files.files import (
    RuleReport,
    inspect_rules,
    is_rule_file_name,
    load_rules,
    parse_rules,
)
from gameplay_tags.abilities.rule_files.mentions import Mention
from gameplay_tags.abilities.rule_files.rules import ByName, Rules, rules_of
from gameplay_tags.abilities.rule_files.schema import rule_schema
