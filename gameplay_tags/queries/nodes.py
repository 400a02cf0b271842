"""The tree inside a query, in a normal form that its text parses back to."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Final, Literal, NamedTuple, TypeAlias

from gameplay_tags.containers import ReadableTags
from gameplay_tags.errors import QueryError
from gameplay_tags.limits import MAX_QUERY_DEPTH, MAX_QUERY_NODES, MAX_QUERY_TAGS
from gameplay_tags.tag import GameplayTag

Kind: TypeAlias = Literal["all", "any", "none"]

COMPARISONS: Final[Mapping[str, Callable[[float, float], bool]]] = {
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
    "==": operator.eq,
    "!=": operator.ne,
}


class Leaf(NamedTuple):
    """A test of one tag. With no comparison, the tag must be held."""

    name: str
    exact: bool = False
    comparison: str = ""
    number: float = 0
    is_percent: bool = False

    def accepts(self, measure: float | None) -> bool:
        if measure is None:
            return False
        if self.comparison:
            return COMPARISONS[self.comparison](measure, self.number)
        return measure > 0

    def accepts_nothing_held(self) -> bool:
        """Whether the test passes for a container with neither the tag nor such an attribute."""
        return not self.is_percent and self.accepts(0)

    def attribute_in(self, owned: ReadableTags, tag: GameplayTag) -> float | None:
        """The value or percentage that it compares, if the container's actor has one."""
        if (numbers := owned.numbers) is None or self.exact or not self.comparison:
            return None
        return numbers.percent_of(tag) if self.is_percent else numbers.value_of(tag)

    def measure(self, owned: ReadableTags, tag: GameplayTag) -> float | None:
        """The attribute's value, or else the tag's count. None for a percentage with no maximum."""
        if (attribute := self.attribute_in(owned, tag)) is not None or self.is_percent:
            return attribute
        return (owned.exact_counts if self.exact else owned.total_counts).get(tag, 0)


class Group(NamedTuple):
    kind: Kind
    children: tuple[Node, ...]


Node: TypeAlias = Leaf | Group

ALWAYS: Final = Group("all", ())
NEVER: Final = Group("any", ())


class Sized(NamedTuple):
    """A node, with its depth and its numbers of groups and tags, to check against the limits."""

    node: Node
    levels: int = 0
    groups: int = 0
    tags: int = 1


def combine(kind: Kind, operands: Iterable[Sized], *, as_written: bool) -> Sized:
    """Join operands, flattening nested groups.

    With ``as_written``, groups that flattening removes still count towards the limits, as in
    ``all_of``, ``any_of`` and ``none_of``. With operators and text they do not, so ``a & b & c`` is
    one level.
    """
    children: list[Node] = []
    levels, groups, tags = 0, 1, 0
    absorbs = "all" if kind == "all" else "any"
    for node, its_levels, its_groups, its_tags in operands:
        free = 0
        if isinstance(node, Group) and node.kind == absorbs:
            children += node.children
            free = not as_written
        else:
            children.append(node)
        levels, groups, tags = (
            max(levels, its_levels - free),
            groups + its_groups - free,
            tags + its_tags,
        )
        if levels > MAX_QUERY_DEPTH:
            raise too_deep()
        if groups > MAX_QUERY_NODES:
            raise QueryError(f"The query has more than {MAX_QUERY_NODES:,} nodes. Split it.")
        if tags > MAX_QUERY_TAGS:
            raise too_many_tags()
    if kind == "none" and not children:
        return Sized(ALWAYS, levels + 1, groups, tags)
    lone = kind != "none" and len(children) == 1
    return Sized(children[0] if lone else Group(kind, tuple(children)), levels + 1, groups, tags)


def too_deep() -> QueryError:
    return QueryError(f"The query is nested more than {MAX_QUERY_DEPTH} levels deep. Flatten it.")


def too_many_tags() -> QueryError:
    return QueryError(f"The query names more than {MAX_QUERY_TAGS:,} tags. Use their parents.")


def leaves(node: Node) -> Iterator[Leaf]:
    """Every test of a tag, from left to right."""
    if isinstance(node, Leaf):
        yield node
    else:
        for child in node.children:
            yield from leaves(child)


def rewrite(node: Node, replace: Callable[[Leaf], Node]) -> Sized:
    """The tree with each leaf replaced."""
    if isinstance(node, Leaf):
        new = replace(node)
        return Sized(new) if isinstance(new, Leaf) else Sized(new, 1, 1, 0)
    return combine(
        node.kind, [rewrite(child, replace) for child in node.children], as_written=False
    )


def is_plain(node: Node) -> bool:
    """Whether the node only asks if a tag, or one below it, is held."""
    return isinstance(node, Leaf) and not node.exact and not node.comparison


def compares(node: Node) -> bool:
    """Whether the node has a comparison, which an attribute may decide."""
    return any(leaf.comparison and not leaf.exact for leaf in leaves(node))
