"""The plugin's PRC variables. An argument to ``install`` overrides its variable."""

import sys

from panda3d.core import ConfigVariableBool, ConfigVariableFilename, ConfigVariableInt, Filename

baked_file = ConfigVariableFilename(
    "gameplay-tags-baked-file",
    Filename(),
    "The baked tags to load. Empty means the project's sources, or GameplayTags.bytes if frozen.",
)
project = ConfigVariableFilename(
    "gameplay-tags-project",
    Filename(),
    "The project folder in development mode. Empty means search up from the main script.",
)
live_reload = ConfigVariableBool(
    "gameplay-tags-live-reload", True, "In development mode, reload the tag sources when saved."
)
checks_per_frame = ConfigVariableInt(
    "gameplay-tags-checks-per-frame",
    64,
    "How many actors a frame checks for having been dropped, or having left a watcher's scene.",
)
editor_font = ConfigVariableFilename(
    "gameplay-tags-editor-font", Filename(), "A font for the editor, for names in other scripts."
)


def is_frozen() -> bool:
    """Whether the game runs as an executable that ``build_apps`` made."""
    return bool(getattr(sys, "frozen", False))
