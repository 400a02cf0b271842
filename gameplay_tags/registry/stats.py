"""A registry's figures, for overlays and logs."""

from __future__ import annotations

from typing import NamedTuple

from gameplay_tags import limits
from gameplay_tags.registry.snapshot import TagSnapshot


class RegistryStats(NamedTuple):
    """The size of a registry's ``snapshot``, beside the limits, for a debug overlay or a log.

    It has ``tag_count``, ``redirect_count``, ``generation``, ``epoch`` and ``sealed``. The limits
    are ``max_tags``, ``max_redirects``, ``max_query_depth``, ``max_query_nodes`` and
    ``max_query_tags``.
    """

    snapshot: TagSnapshot
    tag_count: int
    redirect_count: int
    generation: int
    epoch: int
    sealed: bool
    max_tags: int = limits.MAX_TAGS
    max_redirects: int = limits.MAX_REDIRECTS
    max_query_depth: int = limits.MAX_QUERY_DEPTH
    max_query_nodes: int = limits.MAX_QUERY_NODES
    max_query_tags: int = limits.MAX_QUERY_TAGS

    @property
    def registry_manifest_hash(self) -> int:
        """A hash of the set of names. It is worked out at first use, once for each snapshot."""
        return self.snapshot.registry_manifest_hash

    @property
    def manifest_hash(self) -> int:
        """A hash of the names and the redirects, computed at first use for each snapshot."""
        return self.snapshot.manifest_hash
