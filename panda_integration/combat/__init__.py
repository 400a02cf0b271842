"""The ability layer in a scene: components on nodes, cues, intervals and rule files."""

from .components import abilities_of, ability_system, node_of
from .cues import show_burst, show_cue
from .intervals import play
from .rule_files import load_rules

__all__ = [
    "abilities_of",
    "ability_system",
    "load_rules",
    "node_of",
    "play",
    "show_burst",
    "show_cue",
]
