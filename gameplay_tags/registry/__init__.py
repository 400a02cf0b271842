"""The registry: sources in, validated snapshots out."""

from .candidate import details_fault, too_many_tags
from .current import current_registry, declare, reference, use_host, use_registry
from .declarations import declared_tags
from .host import BakedTags, HostPlatform
from .registry import TagRegistry
from .snapshot import TagSnapshot
from .stats import RegistryStats

__all__ = [
    "BakedTags",
    "HostPlatform",
    "RegistryStats",
    "TagRegistry",
    "TagSnapshot",
    "current_registry",
    "declare",
    "declared_tags",
    "details_fault",
    "reference",
    "too_many_tags",
    "use_host",
    "use_registry",
]
