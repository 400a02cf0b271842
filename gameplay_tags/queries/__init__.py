"""Queries: their values, text form, compiled tests and explanations."""

from gameplay_tags.queries.explain import Explanation, FailedCondition
from gameplay_tags.queries.nodes import Leaf, Node, compares, is_plain, leaves
from gameplay_tags.queries.query import (
    QueryLike,
    TagQuery,
    all_of,
    any_of,
    as_query,
    count_of,
    exact,
    none_of,
)
from gameplay_tags.queries.requirements import TagRequirements
from gameplay_tags.queries.text import parse

__all__ = [
    "Explanation",
    "FailedCondition",
    "Leaf",
    "Node",
    "QueryLike",
    "TagQuery",
    "TagRequirements",
    "all_of",
    "any_of",
    "as_query",
    "compares",
    "count_of",
    "exact",
    "is_plain",
    "leaves",
    "none_of",
    "parse",
]
