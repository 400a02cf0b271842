"""Hierarchical gameplay tags: a registry, containers, queries and an index. No engine needed."""

from .containers import FrozenTagContainer, ReadableTags, TagContainer
from .counts import TagCountContainer
from .definitions import TagCatalog, TagDefinition, TagFlags, TagRedirect, TagReference
from .errors import (
    BakedDataError,
    GameplayTagError,
    InvalidTagNameError,
    Problem,
    QueryError,
    ReentrancyError,
    RegistryError,
    TagCountError,
    UnknownTagError,
    WireError,
)
from .events import Subscription, defer
from .formats.catalogs import FileCatalog, folder_catalogs
from .grants import Grant
from .host import BakedTags, HostPlatform
from .index import TagIndex
from .listeners import TagEvent
from .queries.explain import Explanation, FailedCondition
from .queries.query import QueryLike, TagQuery, all_of, any_of, count_of, exact, none_of
from .queries.requirements import TagRequirements
from .registry.current import current_registry, declare, reference, use_host, use_registry
from .registry.registry import TagRegistry
from .registry.snapshot import TagSnapshot
from .registry.stats import RegistryStats
from .tag import GameplayTag, TagLike, TagsLike, request, request_by_id, try_request

__version__ = "0.1.0"

__all__ = [
    "BakedDataError",
    "BakedTags",
    "Explanation",
    "FailedCondition",
    "FileCatalog",
    "FrozenTagContainer",
    "GameplayTag",
    "GameplayTagError",
    "Grant",
    "HostPlatform",
    "InvalidTagNameError",
    "Problem",
    "QueryError",
    "QueryLike",
    "ReadableTags",
    "ReentrancyError",
    "RegistryError",
    "RegistryStats",
    "Subscription",
    "TagCatalog",
    "TagContainer",
    "TagCountContainer",
    "TagCountError",
    "TagDefinition",
    "TagEvent",
    "TagFlags",
    "TagIndex",
    "TagLike",
    "TagQuery",
    "TagRedirect",
    "TagReference",
    "TagRegistry",
    "TagRequirements",
    "TagSnapshot",
    "TagsLike",
    "UnknownTagError",
    "WireError",
    "all_of",
    "any_of",
    "count_of",
    "current_registry",
    "declare",
    "defer",
    "exact",
    "folder_catalogs",
    "none_of",
    "reference",
    "request",
    "request_by_id",
    "try_request",
    "use_host",
    "use_registry",
]
