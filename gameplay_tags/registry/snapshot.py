"""Immutable views of a registry."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from types import MappingProxyType

from gameplay_tags.errors import UnknownTagError, quote
from gameplay_tags.registry.redirects import RedirectMap
from gameplay_tags.tag import (
    GameplayTag,
    Row,
    TagDefinition,
    TagFlags,
    TagLike,
    TagRedirect,
    Vocabulary,
    by_name,
    did_you_mean,
    hash_ids,
    name_fault,
    name_of,
    stable_id_of,
)


class Table:
    """Append-only storage, shared by a snapshot and those that only add to it.

    A snapshot ignores positions past its own size and rows from later generations, so registering
    a tag copies nothing.
    """

    __slots__ = ("by_id", "first_rows", "later_rows", "positions", "tags")

    def __init__(self) -> None:
        self.tags: list[GameplayTag] = []
        self.positions: dict[str, int] = {}
        self.by_id: dict[int, str] = {}
        self.first_rows: dict[str, Row] = {}
        """The definition that each tag arrived with. An implied parent has none."""
        self.later_rows: dict[str, dict[Row, int]] = {}
        """Further definitions, each with the generation that added it."""

    def holds(self, row: Row) -> bool:
        """Whether an identical definition, with the same source and line, is stored."""
        return self.first_rows.get(row[0]) == row or row in self.later_rows.get(row[0], ())


class TagSnapshot(Vocabulary):
    """An immutable view of a registry's tags and redirects.

    It iterates in index order, and is safe to read on any thread.
    """

    def __init__(self, table: Table, redirects: RedirectMap, generation: int, epoch: int) -> None:
        self._table = table
        self._size = len(table.tags)
        self._redirects = redirects
        self._generation = generation
        self._epoch = epoch
        # Filled on first use. functools.cached_property would take a lock on Python 3.11.
        self._sorted: tuple[GameplayTag, ...] | None = None
        self._children: dict[GameplayTag | None, list[GameplayTag]] | None = None
        self._by_id: dict[int, GameplayTag] = {}
        self._hashes: tuple[int, int] | None = None

    @property
    def generation(self) -> int:
        """A number that increases each time the registry changes."""
        return self._generation

    @property
    def epoch(self) -> int:
        """A number that increases whenever runtime indices may have changed."""
        return self._epoch

    @property
    def redirects(self) -> Mapping[str, str]:
        """Each old name and its final target."""
        return MappingProxyType(self._redirects.targets)

    @property
    def redirect_entries(self) -> Mapping[str, TagRedirect]:
        """Each old name and its redirect as it was written, with the source and line."""
        return MappingProxyType(self._redirects.entries)

    @property
    def registry_manifest_hash(self) -> int:
        """A hash of the set of names."""
        return self._manifest()[0]

    @property
    def manifest_hash(self) -> int:
        """A hash of the names and the redirects. Two builds that share it agree on every tag."""
        return self._manifest()[1]

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[GameplayTag]:
        return islice(self._table.tags, self._size)

    def __contains__(self, tag: TagLike) -> bool:
        return self._table.positions.get(name_of(tag), self._size) < self._size

    def __repr__(self) -> str:
        return f"<TagSnapshot of {self._size} tags, generation {self._generation}>"

    def in_name_order(self) -> tuple[GameplayTag, ...]:
        """Every tag, parents before their children."""
        if self._sorted is None:
            self._sorted = tuple(sorted(self, key=by_name))
        return self._sorted

    def find(self, name: str) -> GameplayTag | None:
        """The tag with this name, through redirects."""
        position = self._table.positions.get(self._redirects.targets.get(name, name), self._size)
        return self._table.tags[position] if position < self._size else None

    def find_by_id(self, stable_id: int) -> GameplayTag | None:
        """The tag with this ``stable_id``, through redirects, or None."""
        if (tag := self._by_id.get(stable_id)) is None:
            name = self._redirects.by_id.get(stable_id) or self._table.by_id.get(stable_id)
            if name is not None and (tag := self.find(name)) is not None:
                self._by_id[stable_id] = tag
        return tag

    def index_of(self, tag: TagLike) -> int:
        """The tag's runtime index, from 1."""
        return self._table.positions[self._require(tag).name] + 1

    def tag_at(self, index: int) -> GameplayTag:
        """The tag with this runtime index."""
        if not 1 <= index <= self._size:
            raise UnknownTagError(f"No tag has the index {index}: they run from 1 to {self._size}.")
        return self._table.tags[index - 1]

    def children(self, tag: TagLike | None = None) -> tuple[GameplayTag, ...]:
        """The tags directly below a tag, or the roots, in name order."""
        if self._children is None:
            children: dict[GameplayTag | None, list[GameplayTag]] = {}
            for child in self.in_name_order():
                children.setdefault(child.parent, []).append(child)
            self._children = children
        if tag is not None and not isinstance(tag, GameplayTag):
            tag = self._require(tag)
        return tuple(self._children.get(tag, ()))

    def definitions(self, tag: TagLike) -> tuple[TagDefinition, ...]:
        """Each place that defines the tag, in order. An implied parent has none."""
        return tuple(
            TagDefinition(name, description, TagFlags(flags), source, line)
            for name, description, flags, source, line in self._rows(tag)
        )

    def description(self, tag: TagLike) -> str:
        """The tag's first description that is not empty."""
        for row in self._rows(tag):
            if row[1]:
                return row[1]
        return ""

    def flags(self, tag: TagLike) -> TagFlags:
        """The flags of the tag's first definition."""
        rows = self._rows(tag)
        return TagFlags(rows[0][2]) if rows and rows[0][2] else TagFlags.NONE

    def rows(self) -> list[tuple[str, str, int]]:
        """The name, description and flags of every tag, in name order."""
        first, later = self._table.first_rows, self._table.later_rows
        return [
            (name, self.description(name), self.flags(name))
            if name in later
            else first[name][:3]
            if name in first
            else (name, "", 0)
            for name in map(by_name, self.in_name_order())
        ]

    def why_unknown(self, name: str, *, suggest: bool = True) -> str:
        """The error message for an unknown name. With ``suggest``, it offers the nearest name."""
        start = f"Unknown gameplay tag {quote(name)}."
        if target := self._redirects.targets.get(name):
            rest = "so request it again by name" if target in self else "which is not defined"
            return f"{start} It is redirected to {quote(target)}, {rest}."
        if not self._size:
            return super().why_unknown(name)
        hint = did_you_mean(name, list(map(by_name, self))) if suggest else ""
        return (name_fault(name) or start) + hint

    def _require(self, tag: TagLike) -> GameplayTag:
        found = self.find(name_of(tag))
        if found is None:
            raise self.unknown([name_of(tag)])
        return found

    def _rows(self, tag: TagLike) -> list[Row]:
        name = (tag if isinstance(tag, GameplayTag) else self._require(tag)).name
        table = self._table
        if table.positions.get(name, self._size) >= self._size:
            return []
        rows = [table.first_rows[name]] if name in table.first_rows else []
        if later := table.later_rows.get(name):
            # Copied first, because a writer on another thread may be adding to it.
            rows += [row for row, since in later.copy().items() if since <= self._generation]
        return rows

    def _manifest(self) -> tuple[int, int]:
        if self._hashes is None:
            names = both = hash_ids([tag.stable_id for tag in self.in_name_order()])
            if pairs := sorted(self._redirects.targets.items()):
                redirects = hash_ids([stable_id_of(name) for pair in pairs for name in pair])
                both = hash_ids([redirects], names)
            self._hashes = names, both
        return self._hashes
