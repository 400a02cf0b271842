"""The ``gameplay-tags`` command. Its logic lives in ``gameplay_tags.authoring``."""

from .commands import main

__all__ = ["main"]
