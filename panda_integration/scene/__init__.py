"""A scene's actors: their table, adoption and lifetime, the engine's hooks, and search."""

from .bridges import TagInterval, added_event, removed_event, send_events, wait_for
from .current import current_scene, make_current
from .graph import AnyPath, NodeLike, PathFinder, below_any, path_of
from .holds import Hold
from .hooks import patch_engine
from .model_files import (
    encode_bam,
    forget_cached,
    is_egg,
    is_gltf,
    load_afresh,
    read_file,
    stored_names,
    why_gltf_tags_are_lost,
)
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
from .origins import Address, Origin, addresses
from .persistent import tagged_paths
from .scene import Scene
from .search import every_place, find_actors
from .table import Rota, TaggedActor
from .watchers import Visit, watch_anywhere

__all__ = [
    "Address",
    "AnyPath",
    "Hold",
    "NodeLike",
    "Origin",
    "PathFinder",
    "Rota",
    "Scene",
    "TagInterval",
    "TaggedActor",
    "Visit",
    "actor_of",
    "added_event",
    "addresses",
    "adopt",
    "below_any",
    "current_scene",
    "encode_bam",
    "every_place",
    "find_actors",
    "forget_cached",
    "is_egg",
    "is_gltf",
    "load_afresh",
    "make_current",
    "nearest_tagged",
    "on_release",
    "owner_of",
    "patch_engine",
    "path_of",
    "persistent_tags",
    "read_file",
    "release",
    "removed_event",
    "reset",
    "send_events",
    "set_persistent_tags",
    "stored_names",
    "tagged_paths",
    "tags_of",
    "try_get_tags",
    "wait_for",
    "watch_anywhere",
    "why_gltf_tags_are_lost",
]
