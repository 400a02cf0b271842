"""Auras: who is within each one's reach, and the stacks that it keeps on them."""

from gameplay_tags.abilities.auras.aura import AuraPlan, AuraState, work_out_reach
from gameplay_tags.abilities.auras.board import Auras, auras_of
