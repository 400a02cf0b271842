"""Everything that is drawn. It only reads, so it serves a host and a guest alike."""

from sample_game.view.hud import Hud
from sample_game.view.stage import Stage

__all__ = ["Hud", "Stage"]
