"""A scene's actors: their table, adoption and lifetime, the engine's hooks, and search."""

from panda_integration.scene.actors import (
    NOWHERE,
    Address,
    Origin,
    RoundRobin,
    TaggedActor,
    addresses,
    stored_text,
    tagged_paths,
)
from panda_integration.scene.bridges import (
    TagInterval,
    added_event,
    removed_event,
    send_events,
    wait_for,
)
from panda_integration.scene.current import current_scene, make_current
from panda_integration.scene.graph import (
    AnyPath,
    NodeLike,
    PathFinder,
    below_any,
    name_bytes,
    name_of,
    path_of,
)
from panda_integration.scene.hooks import patch_engine
from panda_integration.scene.members import members_of
from panda_integration.scene.model_files import (
    encode_bam,
    forget_cached,
    is_egg,
    is_gltf,
    load_afresh,
    read_file,
    stored_names,
    why_gltf_tags_are_lost,
)
from panda_integration.scene.nodes import (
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
from panda_integration.scene.scene import Scene
from panda_integration.scene.search import Locator, find_actors
from panda_integration.scene.watchers import Visit, watch_anywhere

__all__ = [
    "NOWHERE",
    "Address",
    "AnyPath",
    "Locator",
    "NodeLike",
    "Origin",
    "PathFinder",
    "RoundRobin",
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
    "find_actors",
    "forget_cached",
    "is_egg",
    "is_gltf",
    "load_afresh",
    "make_current",
    "members_of",
    "name_bytes",
    "name_of",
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
    "stored_text",
    "tagged_paths",
    "tags_of",
    "try_get_tags",
    "wait_for",
    "watch_anywhere",
    "why_gltf_tags_are_lost",
]
