"""Installing the plugin: the registry's host, the frame task, live reload and mods."""

from .host import PandaHost, baked_tags
from .live_reload import SourceWatcher, open_project, stamp_of
from .mods import TagPack, mount_tags
from .plugin import FROZEN_FILE, Plugin, current_plugin, install, is_installed
from .startup import LOADED_EVENT

__all__ = [
    "FROZEN_FILE",
    "LOADED_EVENT",
    "PandaHost",
    "Plugin",
    "SourceWatcher",
    "TagPack",
    "baked_tags",
    "current_plugin",
    "install",
    "is_installed",
    "mount_tags",
    "open_project",
    "stamp_of",
]
