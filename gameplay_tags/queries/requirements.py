"""Required tags, blocked tags and a query, tested together."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from gameplay_tags.containers import NamedTags, ReadableTags, summed
from gameplay_tags.errors import QueryError
from gameplay_tags.queries.compiler import refuse
from gameplay_tags.queries.explain import Explanation
from gameplay_tags.queries.nodes import ALWAYS
from gameplay_tags.queries.query import QueryLike, TagQuery, all_of, any_of, as_query, none_of
from gameplay_tags.tag import TagsLike, request_all, try_request


class TagRequirements:
    """The tags that an ability or effect requires and blocks. Immutable, and compared by value.

    >>> rule = TagRequirements(required="Class.Mage", blocked="State.CrowdControl")
    >>> rule.matches(TagContainer(["Class.Mage"]), TagContainer(["State.CrowdControl.Stunned"]))
    False
    """

    __slots__ = ("_blocked", "_combined", "_query", "_required")

    def __init__(
        self, required: TagsLike = (), blocked: TagsLike = (), query: QueryLike | None = None
    ) -> None:
        needs, bans = all_of(NamedTags(required).names), none_of(NamedTags(blocked).names)
        self._required, self._blocked = tuple(sorted(needs.names)), tuple(sorted(bans.names))
        self._query = None if query is None else as_query(query)
        parts = [part for part in (needs, bans, self._query) if part and part.tree != ALWAYS]
        self._combined: TagQuery = reduce(TagQuery.__and__, parts) if parts else all_of()

    @property
    def required(self) -> tuple[str, ...]:
        """The names that must all be held."""
        return self._required

    @property
    def blocked(self) -> tuple[str, ...]:
        """The names of which none may be held."""
        return self._blocked

    @property
    def query(self) -> TagQuery | None:
        """A further condition that must hold, if there is one."""
        return self._query

    def to_query(self) -> TagQuery:
        """All three parts as one query."""
        return self._combined

    def matches(self, owned: ReadableTags, *more: ReadableTags) -> bool:
        """Whether ``owned`` meets the requirements.

        The tags of ``more`` containers are added to it.
        """
        return self._combined.matches(_merged(owned, more) if more else owned)

    def explain(self, owned: ReadableTags, *more: ReadableTags) -> Explanation:
        """Which requirements ``owned`` fails. The tags of ``more`` containers are added to it."""
        return self._combined.explain(_merged(owned, more) if more else owned)

    def to_json(self) -> dict[str, Any]:
        """A value to save."""
        query = None if self._query is None else self._query.to_json()
        return {"required": list(self._required), "blocked": list(self._blocked), "query": query}

    @classmethod
    def from_json(
        cls, saved: Mapping[str, Any], *, on_unknown: Callable[[list[str]], object] | None = None
    ) -> TagRequirements:
        """Load saved requirements and check their names now.

        An unknown name raises ``UnknownTagError``. If ``on_unknown`` is given, it is called with
        the unknown names instead. They count as never held, so requirements that need one never
        match.
        """
        if not isinstance(saved, Mapping) or saved.keys() - {"required", "blocked", "query"}:
            raise QueryError('Saved requirements have only "required", "blocked" and "query".')
        loaded = cls(**saved)
        unknown = [name for name in loaded._combined.names if not try_request(name)]
        if not unknown or on_unknown is None:
            request_all(loaded._combined.names)
            return loaded
        on_unknown(unknown)
        required = [name for name in loaded.required if try_request(name)]
        query = loaded.query and TagQuery.from_json(str(loaded.query), on_unknown=len)
        if len(required) < len(loaded.required):
            query = any_of()
        return cls(required, [name for name in loaded.blocked if try_request(name)], query)

    def __bool__(self) -> bool:
        """False if there are no requirements."""
        return self._combined.tree != ALWAYS

    def __eq__(self, other: object) -> bool:
        return (
            self._parts() == other._parts()
            if isinstance(other, TagRequirements)
            else NotImplemented
        )

    def __hash__(self) -> int:
        return hash(self._parts())

    def __repr__(self) -> str:
        return "TagRequirements(required={}, blocked={}, query={!r})".format(*self._parts())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._parts()

    def _parts(self) -> tuple[tuple[str, ...], tuple[str, ...], TagQuery | None]:
        return self._required, self._blocked, self._query


def _merged(first: ReadableTags, more: tuple[ReadableTags, ...]) -> ReadableTags:
    for container in (first, *more):
        if not isinstance(container, ReadableTags):
            refuse(container)
    return summed((first, *more))
