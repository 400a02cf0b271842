"""The things that an effect can do, each a small unit on one lifecycle."""

from .abilities import Blocks, cancel_casts, cancel_if_taken, every_ability, find_ability
from .immunity import Immunity
from .plans import plan_of
from .removal import Labels

__all__ = [
    "Blocks",
    "Immunity",
    "Labels",
    "cancel_casts",
    "cancel_if_taken",
    "every_ability",
    "find_ability",
    "plan_of",
]
