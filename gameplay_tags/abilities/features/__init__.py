"""The things that an effect can do, each a small unit on one lifecycle."""

from .abilities import (
    Blocks,
    GivesAbilities,
    cancel_casts,
    cancel_if_taken,
    every_ability,
    find_ability,
)
from .comparisons import check_compares_no_attribute
from .cues import Cues
from .immunity import Immunity
from .modifiers import Modifiers
from .plans import plan_effect, plan_of
from .removal import Labels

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
