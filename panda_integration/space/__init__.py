"""Who is near: searches by distance, and watchers of a place."""

from panda_integration.space.places import read_radius
from panda_integration.space.search import find_actors, nearest_actor
from panda_integration.space.snapshots import Located, locate
from panda_integration.space.surveys import Survey, actor_at
from panda_integration.space.watchers import watch_actors

__all__ = [
    "Located",
    "Survey",
    "actor_at",
    "find_actors",
    "locate",
    "nearest_actor",
    "read_radius",
    "watch_actors",
]
