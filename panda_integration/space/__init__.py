"""Who is near: searches by distance, watchers of a place, and auras."""

from .auras import aura
from .search import find_actors, nearest_actor
from .snapshots import Located, locate
from .watchers import watch_actors

__all__ = ["Located", "aura", "find_actors", "locate", "nearest_actor", "watch_actors"]
