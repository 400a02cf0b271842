"""Search and watchers over many containers."""

from gameplay_tags.index.index import TagIndex

__all__ = [
    "TagIndex",
]
