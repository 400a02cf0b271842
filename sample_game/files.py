"""Where the game's files are."""

import sys
from pathlib import Path

from panda3d.core import ExecutionEnvironment

FROZEN: bool = getattr(sys, "frozen", False)
# In a frozen game, __file__ leads nowhere.
ROOT = (
    Path(ExecutionEnvironment.get_environment_variable("MAIN_DIR"))
    if FROZEN
    else Path(__file__).parent
)
DATA = ROOT / "data"
