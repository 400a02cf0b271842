"""A registry's figures, for overlays and logs."""

from __future__ import annotations

from typing import NamedTuple

from .. import limits
from .snapshot import TagSnapshot


class RegistryStats(NamedTuple):
    """Counts, limits and hashes. The hashes are computed on first use, once for each snapshot."""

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
        return self.snapshot.registry_manifest_hash

    @property
    def manifest_hash(self) -> int:
        return self.snapshot.manifest_hash
