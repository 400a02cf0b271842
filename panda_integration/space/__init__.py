"""Who is near: searches by distance, watchers of a place, and auras."""

from panda_integration.space.auras import aura
from panda_integration.space.search import find_actors, nearest_actor
from panda_integration.space.snapshots import Located, locate
from panda_integration.space.watchers import watch_actors

__all__ = ["Located", "aura", "find_actors", "locate", "nearest_actor", "watch_actors"]
