"""The game itself: actors on the scene graph, with nothing drawn."""

from .arena import STEP, Arena
from .brains import aim, play_as_bot
from .fighter import Fighter
from .saves import load_match, save_match
from .setup import Setup

__all__ = ["STEP", "Arena", "Fighter", "Setup", "aim", "load_match", "play_as_bot", "save_match"]
