"""Gameplay tags for Panda3D: call ``install(base)``, then ``tags_of(node_path)``."""

from panda_integration.editor import enable_editor

from .abilities import abilities_of, ability_system
from .actors import (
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
from .bridges import TagInterval, added_event, removed_event, send_events, wait_for
from .host import baked_tags
from .plugin import LOADED_EVENT, Plugin, install
from .search import find_actors, watch_actors
from .state import current_plugin

__all__ = [
    "LOADED_EVENT",
    "Plugin",
    "TagInterval",
    "abilities_of",
    "ability_system",
    "added_event",
    "adopt",
    "baked_tags",
    "current_plugin",
    "enable_editor",
    "find_actors",
    "install",
    "nearest_tagged",
    "on_release",
    "owner_of",
    "persistent_tags",
    "release",
    "removed_event",
    "reset",
    "send_events",
    "set_persistent_tags",
    "tags_of",
    "try_get_tags",
    "wait_for",
    "watch_actors",
]
