"""Installing the plugin: the registry's host, the frame task and live reload."""

from .host import PandaHost, baked_tags
from .live_reload import SourceWatcher, open_project
from .plugin import FROZEN_FILE, Plugin, current_plugin, install
from .startup import LOADED_EVENT

__all__ = [
    "FROZEN_FILE",
    "LOADED_EVENT",
    "PandaHost",
    "Plugin",
    "SourceWatcher",
    "baked_tags",
    "current_plugin",
    "install",
    "open_project",
]
