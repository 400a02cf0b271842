"""The ability layer in a scene: components on nodes, auras, cues, intervals and rule files."""

from panda_integration.combat.auras import aura
from panda_integration.combat.components import abilities_of, ability_system, node_of
from panda_integration.combat.cues import show_burst, show_cue
from panda_integration.combat.intervals import play
from panda_integration.combat.rule_files import load_rules

__all__ = [
    "abilities_of",
    "ability_system",
    "aura",
    "load_rules",
    "node_of",
    "play",
    "show_burst",
    "show_cue",
]
