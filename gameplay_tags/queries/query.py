"""Queries as immutable values, and the functions that build them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, Protocol, TypeAlias, runtime_checkable

from gameplay_tags.containers import ReadableTags, check_count
from gameplay_tags.errors import ArgumentTypeError, QueryError
from gameplay_tags.queries.compiler import CompiledTest
from gameplay_tags.queries.explain import Explanation, explain_tree
from gameplay_tags.queries.nodes import (
    ALWAYS,
    COMPARISONS,
    NEVER,
    Kind,
    Leaf,
    Node,
    Sized,
    combine,
    leaves,
    rewrite,
)
from gameplay_tags.queries.text import parse, to_text
from gameplay_tags.tag import (
    GameplayTag,
    TagLike,
    check_name,
    name_fault,
    name_of,
    request_all,
    try_request,
)


class TagQuery:
    """A condition on a container. Build it with ``parse``, ``all_of``, ``any_of`` or ``none_of``.

    ``&``, ``|`` and ``~`` combine queries. A query may name tags that load later: names are checked
    at first use, and again after a reload.

    >>> can_cast = TagQuery.parse("(Class.Mage | Class.Cleric) & !State.CrowdControl")
    >>> can_cast.matches(TagContainer(["Class.Mage"]))
    True
    >>> print(can_cast.explain(TagContainer(["State.CrowdControl.Stunned"])))
    Needs Class.Mage or Class.Cleric; blocked by State.CrowdControl.Stunned.
    """

    __slots__ = ("__weakref__", "_compiled", "_hash", "_tree", "matches")

    def __init__(self, tree: Sized) -> None:
        if not isinstance(tree, Sized):
            raise ArgumentTypeError(
                "Build a query with TagQuery.parse(), all_of(), any_of() or none_of()."
            )
        self._tree = tree
        self._hash = hash(tree.node)
        self._compiled: Callable[[ReadableTags], bool] | None = None
        # An attribute, because a method around the compiled function would double the cost.
        self.matches: Callable[[ReadableTags], bool] = self._compile_and_match
        """``matches(container)``: whether the container meets the condition."""

    @staticmethod
    def parse(text: str) -> TagQuery:
        """Read the text form. A ``QueryError`` points at the column of a mistake."""
        if not isinstance(text, str):
            raise ArgumentTypeError(f"Expected query text, not {type(text).__name__}.")
        return _parse_short(text) if len(text) <= 1024 else TagQuery(parse(text).tree)

    def _compile_and_match(self, owned: ReadableTags) -> bool:
        if self._compiled is None:
            self.matches = self._compiled = CompiledTest(self._tree.node).matches
        return self._compiled(owned)

    @property
    def tree(self) -> Node:
        """Its conditions as nested tuples, for code that evaluates queries in its own way."""
        return self._tree.node

    def explain(self, owned: ReadableTags) -> Explanation:
        """Which conditions the ``owned`` tags fail."""
        return Explanation(()) if self.matches(owned) else explain_tree(self._tree.node, owned)

    @property
    def names(self) -> tuple[str, ...]:
        """Each tag name in it, as written."""
        return tuple(dict.fromkeys(leaf.name for leaf in leaves(self._tree.node)))

    def to_json(self) -> str:
        """A value to save. It is the text form."""
        return str(self)

    @staticmethod
    def from_json(
        saved: str, *, on_unknown: Callable[[list[str]], object] | None = None
    ) -> TagQuery:
        """Load a saved query and check its names now.

        An unknown name raises ``UnknownTagError``. If ``on_unknown`` is given, it is called with
        the unknown names instead, and they count as never held.
        """
        query = TagQuery.parse(saved)
        unknown = dict.fromkeys(name for name in query.names if not try_request(name))
        if not unknown or on_unknown is None:
            request_all(query.names)
            return query
        on_unknown(list(unknown))

        def settle(leaf: Leaf) -> Node:
            return (
                leaf
                if leaf.name not in unknown
                else ALWAYS
                if leaf.accepts_nothing_held()
                else NEVER
            )

        return TagQuery(rewrite(query._tree.node, settle))

    def __and__(self, other: QueryLike) -> TagQuery:
        return _build("all", (self, other), as_written=False)

    def __or__(self, other: QueryLike) -> TagQuery:
        return _build("any", (self, other), as_written=False)

    def __rand__(self, other: QueryLike) -> TagQuery:
        return _build("all", (other, self), as_written=False)

    def __ror__(self, other: QueryLike) -> TagQuery:
        return _build("any", (other, self), as_written=False)

    def __invert__(self) -> TagQuery:
        return _build("none", (self,), as_written=False)

    def __eq__(self, other: object) -> bool:
        return (
            self._tree.node == other._tree.node if isinstance(other, TagQuery) else NotImplemented
        )

    def __hash__(self) -> int:
        return self._hash

    def __str__(self) -> str:
        return to_text(self._tree.node)

    def __repr__(self) -> str:
        return f"TagQuery.parse({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return as_query, (str(self),)


@runtime_checkable
class HasQuery(Protocol):
    """Anything that stands for a query, as ``TagRequirements`` does."""

    def to_query(self) -> TagQuery: ...


QueryLike: TypeAlias = TagQuery | TagLike | HasQuery
"""A query, query text, a tag, or requirements."""

Operand: TypeAlias = QueryLike | Iterable[QueryLike]


@lru_cache(maxsize=512)
def _parse_short(text: str) -> TagQuery:
    return TagQuery(parse(text).tree)


def as_query(query: QueryLike) -> TagQuery:
    """Convert query text, a tag or requirements to a ``TagQuery``. A query is returned as it is."""
    if isinstance(query, TagQuery):
        return query
    if isinstance(query, (str, GameplayTag)):
        return TagQuery.parse(name_of(query))
    if isinstance(query, HasQuery):
        return query.to_query()
    raise ArgumentTypeError(
        f"Expected a query, its text, a tag or requirements, not {type(query).__name__}."
    )


def all_of(*operands: Operand) -> TagQuery:
    """A query that matches when all the operands (tags or queries) do.

    With none, it always does.
    """
    return _build("all", operands, as_written=True)


def any_of(*operands: Operand) -> TagQuery:
    """A query that matches when any of the operands (tags or queries) does.

    With none, it never does.
    """
    return _build("any", operands, as_written=True)


def none_of(*operands: Operand) -> TagQuery:
    """A query that matches when none of the operands (tags or queries) does.

    With none, it always does.
    """
    return _build("none", operands, as_written=True)


def exact(tag: TagLike) -> TagQuery:
    """A query that matches when the tag itself is held. A tag below it does not count."""
    return TagQuery(Sized(Leaf(check_name(name_of(tag)), exact=True)))


def count_of(tag: TagLike, comparison: str, number: int, *, exact: bool = False) -> TagQuery:
    """A query that compares a tag's count with a number. Tags below it count too, unless ``exact``.

    >>> count_of("Effect.Chill", ">=", 3)
    TagQuery.parse('Effect.Chill >= 3')

    Raises:
        QueryError: The comparison is not ``>``, ``>=``, ``<``, ``<=``, ``==`` or ``!=``.
    """
    if comparison not in COMPARISONS:
        raise QueryError(f"Unknown comparison {comparison!r}. Use one of {' '.join(COMPARISONS)}.")
    name = check_name(name_of(tag))
    return TagQuery(Sized(Leaf(name, bool(exact), str(comparison), int(check_count(tag, number)))))


def _build(kind: Kind, operands: Iterable[Operand], *, as_written: bool) -> TagQuery:
    return TagQuery(combine(kind, _trees(operands), as_written=as_written))


def _trees(operands: Iterable[Operand], *, nested: bool = False) -> Iterator[Sized]:
    for operand in operands:
        if isinstance(operand, GameplayTag):
            yield Sized(Leaf(operand.name))
        elif isinstance(operand, str) and name_fault(operand) is None:
            yield Sized(Leaf(check_name(operand)))
        elif isinstance(operand, Iterable) and not isinstance(operand, str) and not nested:
            yield from _trees(operand, nested=True)
        else:
            yield as_query(operand)._tree  # type: ignore[arg-type]
