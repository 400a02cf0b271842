"""Search and watchers over many containers."""

from .index import TagIndex

__all__ = [
    "TagIndex",
]
