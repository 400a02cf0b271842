"""Everything that is drawn. It only reads, so it serves a host and a guest alike."""

from .hud import Hud
from .stage import Stage

__all__ = ["Hud", "Stage"]
