"""The ``gameplay-tags`` command. Its logic lives in ``gameplay_tags.authoring``."""

from gameplay_tags.cli.commands import main

__all__ = ["main"]
