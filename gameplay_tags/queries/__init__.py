"""Queries: their values, text form, compiled tests and explanations."""

from .explain import Explanation, FailedCondition
from .nodes import Leaf, Node, is_plain, leaves
from .query import QueryLike, TagQuery, all_of, any_of, as_query, count_of, exact, none_of
from .requirements import TagRequirements
from .text import parse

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
    "count_of",
    "exact",
    "is_plain",
    "leaves",
    "none_of",
    "parse",
]
