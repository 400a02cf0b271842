"""The registry: sources in, validated snapshots out."""

from gameplay_tags.registry.candidate import details_fault, too_many_tags
from gameplay_tags.registry.current import (
    current_registry,
    declare,
    reference,
    use_host,
    use_registry,
)
from gameplay_tags.registry.declarations import declared_tags
from gameplay_tags.registry.host import BakedTags, HostPlatform
from gameplay_tags.registry.registry import TagRegistry
from gameplay_tags.registry.snapshot import TagSnapshot
from gameplay_tags.registry.stats import RegistryStats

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
