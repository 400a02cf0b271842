"""The ``gameplay-tags`` command. Its logic lives in ``gameplay_tags.authoring``."""
