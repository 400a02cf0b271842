"""Installing the plugin: the registry's host, the frame task, live reload and mods."""

from panda_integration.plugin.host import PandaHost, baked_tags
from panda_integration.plugin.live_reload import SourceWatcher, open_project, stamp_of
from panda_integration.plugin.mods import TagPack, mount_tags
from panda_integration.plugin.plugin import (
    FROZEN_FILE,
    Plugin,
    current_plugin,
    install,
    is_installed,
    sources_of,
)
from panda_integration.plugin.startup import LOADED_EVENT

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
    "sources_of",
    "stamp_of",
]
