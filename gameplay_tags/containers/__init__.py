"""The read methods that every container has, and the sets."""

from gameplay_tags.containers.named import NamedTags
from gameplay_tags.containers.readable import NumberSource, ReadableTags, SetAlgebra, explicit_below
from gameplay_tags.containers.sets import (
    FrozenTagContainer,
    TagContainer,
    summed,
)
from gameplay_tags.containers.tallies import (
    Counts,
    OnUnknown,
    Tally,
    add_counts,
    check_count,
    difference,
    read_counts,
    read_tags_or_counts,
    tally,
    totals_of,
)

__all__ = [
    "Counts",
    "FrozenTagContainer",
    "NamedTags",
    "NumberSource",
    "OnUnknown",
    "ReadableTags",
    "SetAlgebra",
    "TagContainer",
    "Tally",
    "add_counts",
    "check_count",
    "difference",
    "explicit_below",
    "read_counts",
    "read_tags_or_counts",
    "summed",
    "tally",
    "totals_of",
]
