"""Names, handles, stable IDs, and what a name means now."""

from gameplay_tags.tag.definitions import (
    Row,
    TagCatalog,
    TagDefinition,
    TagFlags,
    TagRedirect,
    TagReference,
)
from gameplay_tags.tag.handle import (
    GameplayTag,
    TagLike,
    TagsLike,
    by_name,
    each,
    handle_of,
    name_of,
    request,
    request_all,
    request_by_id,
    try_request,
)
from gameplay_tags.tag.hashing import START, hash_bytes, hash_ids, stable_id_of
from gameplay_tags.tag.interning import intern_unconfirmed, interned, new_handle, with_offspring
from gameplay_tags.tag.names import (
    check_name,
    did_you_mean,
    is_name_character,
    is_within,
    lineage,
    name_fault,
)
from gameplay_tags.tag.vocabulary import Resolved, Vocabulary, VocabularySource, meanings, resolved

__all__ = [
    "START",
    "GameplayTag",
    "Resolved",
    "Row",
    "TagCatalog",
    "TagDefinition",
    "TagFlags",
    "TagLike",
    "TagRedirect",
    "TagReference",
    "TagsLike",
    "Vocabulary",
    "VocabularySource",
    "by_name",
    "check_name",
    "did_you_mean",
    "each",
    "handle_of",
    "hash_bytes",
    "hash_ids",
    "intern_unconfirmed",
    "interned",
    "is_name_character",
    "is_within",
    "lineage",
    "meanings",
    "name_fault",
    "name_of",
    "new_handle",
    "request",
    "request_all",
    "request_by_id",
    "resolved",
    "stable_id_of",
    "try_request",
    "with_offspring",
]
