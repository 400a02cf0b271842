"""A scene's actors: their table, adoption and lifetime, the engine's hooks, and search."""

from .abilities import abilities_of, ability_system
from .bridges import TagInterval, added_event, removed_event, send_events, wait_for
from .current import current_scene, make_current
from .graph import AnyPath
from .hooks import patch_engine
from .nodes import (
    actor_of,
    adopt,
    nearest_tagged,
    on_release,
    owner_of,
    persistent_tags,
    release,
    reset,
    set_persistent_tags,
    tags_of,
    try_get_tags,
)
from .persistent import tagged_paths
from .scene import Scene
from .search import find_actors, watch_actors
from .table import TaggedActor

__all__ = [
    "AnyPath",
    "Scene",
    "TagInterval",
    "TaggedActor",
    "abilities_of",
    "ability_system",
    "actor_of",
    "added_event",
    "adopt",
    "current_scene",
    "find_actors",
    "make_current",
    "nearest_tagged",
    "on_release",
    "owner_of",
    "patch_engine",
    "persistent_tags",
    "release",
    "removed_event",
    "reset",
    "send_events",
    "set_persistent_tags",
    "tagged_paths",
    "tags_of",
    "try_get_tags",
    "wait_for",
    "watch_actors",
]
