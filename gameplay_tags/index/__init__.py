"""Search and watchers over many containers."""

from gameplay_tags.index.index import TagIndex, stamp_of_matches

__all__ = [
    "TagIndex",
    "stamp_of_matches",
]
