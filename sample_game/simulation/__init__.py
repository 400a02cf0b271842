"""The game itself: actors on the scene graph, with nothing drawn."""

from sample_game.simulation.arena import STEP, Arena
from sample_game.simulation.brains import ENEMIES, aim, play_as_bot
from sample_game.simulation.fighter import Fighter
from sample_game.simulation.saves import load_match, save_match
from sample_game.simulation.setup import Setup

__all__ = [
    "ENEMIES",
    "STEP",
    "Arena",
    "Fighter",
    "Setup",
    "aim",
    "load_match",
    "play_as_bot",
    "save_match",
]
