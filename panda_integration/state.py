"""The one installed plugin."""

from __future__ import annotations

from typing import TYPE_CHECKING

import gameplay_tags as gt

if TYPE_CHECKING:
    from .plugin import Plugin

installed: Plugin | None = None


def current_plugin() -> Plugin:
    """What ``install`` returned."""
    if installed is None:
        raise gt.GameplayTagError(
            "The gameplay tags plugin is not installed. Call panda_integration.install(base) first."
        )
    return installed
