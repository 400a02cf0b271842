"""Points that are kept sorted, for searches by distance."""

from gameplay_tags.space.crowd import Crowd
from gameplay_tags.space.strips import Point, Strips

__all__ = ["Crowd", "Point", "Strips"]
