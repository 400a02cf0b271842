"""The things that an effect can do, each a small unit on one lifecycle."""

from gameplay_tags.abilities.features.abilities import (
    Blocks,
    GivesAbilities,
    cancel_casts,
    cancel_if_taken,
    every_ability,
    find_ability,
)
from gameplay_tags.abilities.features.comparisons import check_compares_no_attribute
from gameplay_tags.abilities.features.cues import Cues
from gameplay_tags.abilities.features.immunity import Immunity
from gameplay_tags.abilities.features.modifiers import Modifiers
from gameplay_tags.abilities.features.plans import plan_effect, plan_of
from gameplay_tags.abilities.features.removal import Labels

__all__ = [
    "Blocks",
    "Cues",
    "GivesAbilities",
    "Immunity",
    "Labels",
    "Modifiers",
    "cancel_casts",
    "cancel_if_taken",
    "check_compares_no_attribute",
    "every_ability",
    "find_ability",
    "plan_effect",
    "plan_of",
]
