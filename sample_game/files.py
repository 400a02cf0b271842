"""Where the game's files are."""

import sys
from pathlib import Path

from panda3d.core import ExecutionEnvironment

FROZEN: bool = getattr(sys, "frozen", False)
_MAIN_DIR = ExecutionEnvironment.get_environment_variable("MAIN_DIR")
ROOT = Path(_MAIN_DIR) if FROZEN else Path(__file__).parent  # Frozen, __file__ leads nowhere.
DATA = ROOT / "data"
