"""The scene of the installed plugin, on which the free functions work."""

from __future__ import annotations

import gameplay_tags as gt
from panda_integration.scene.scene import Scene

scene: Scene | None = None


def current_scene() -> Scene:
    """The installed plugin's scene. Raises ``GameplayTagError`` if there is none."""
    if scene is None:
        raise gt.GameplayTagError(
            "The gameplay tags plugin is not installed. Call panda_integration.install(base) first."
        )
    return scene


def make_current(new: Scene | None) -> None:
    global scene
    scene = new
