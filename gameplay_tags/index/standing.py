"""Cached query results, so that a change retests a few rows instead of searching them all."""

from __future__ import annotations

from collections.abc import Collection
from operator import attrgetter
from typing import Generic

from gameplay_tags.index.table import Key, Row, Table
from gameplay_tags.queries import TagQuery, is_plain, leaves
from gameplay_tags.tag import GameplayTag

_by_number = attrgetter("number")
# Above this many rows, searching the whole table is faster than retesting each row. A search that
# compares counts must read the containers, so it is slower and has a higher limit.
_MOST_RETESTS = 16
_MOST_RETESTS_WITH_COUNTS = 512
# Above this many insertions and deletions, rebuilding the list of keys is faster.
_MOST_EDITS = 48


class Standing(Generic[Key]):
    """A query whose result is kept up to date as the table changes."""

    __slots__ = ("doubtful", "query", "table", "tags")

    def __init__(self, query: TagQuery, table: Table[Key]) -> None:
        self.query, self.table = query, table
        self.tags: set[GameplayTag] | None = None
        """The tags whose changes concern it, or None until its names are resolved."""
        self.doubtful: set[Row[Key]] | None = None
        """The rows to test again, or None if it must search the whole table."""

    def doubt(self, rows: Collection[Row[Key]]) -> None:
        """Mark rows for retesting, because they may have started or stopped matching."""
        if self.doubtful is not None:
            self.doubtful.update(rows)

    def drop(self, row: Row[Key]) -> None:
        """Note a row that is about to leave the table."""
        if self.doubtful:
            self.doubtful.discard(row)


class Answer(Standing[Key]):
    """The rows that match a query: as a mask, and from the second ``find`` as a list of keys."""

    __slots__ = ("_finds", "_keeps_keys", "_keys", "_mask", "_most_retests", "_retests", "_stamp")

    def __init__(self, query: TagQuery, table: Table[Key]) -> None:
        super().__init__(query, table)
        self._mask = 0
        self._keys: list[Key] | None = None
        self._finds = 0
        """How often it has been found since its matches last changed wholesale."""
        self._keeps_keys = False
        """Whether it was found twice before that. If not, keeping a list would be wasted."""
        self._stamp = object(), 0
        """The latest stamp, and the mask that it stands for."""
        plain = all(map(is_plain, leaves(query.tree)))
        self._most_retests = _MOST_RETESTS if plain else _MOST_RETESTS_WITH_COUNTS
        self._retests = 0
        """How many rows have changed or been removed since the result was last read."""

    def find(self) -> list[Key]:
        if self._retests or self.doubtful is None:
            self._settle()
        self._finds += 1
        if self._keys is None:
            keys = self.table.keys_in(self._mask, self.query.tree)
            if self._finds == 1 and not self._keeps_keys:
                return keys
            self._keys = keys
        return self._keys.copy()

    def count(self) -> int:
        self._settle()
        return self._mask.bit_count()

    def stamp(self) -> object:
        self._settle()
        if self._stamp[1] != self._mask:
            self._stamp = object(), self._mask
        return self._stamp[0]

    def doubt(self, rows: Collection[Row[Key]]) -> None:
        self._retests += len(rows)
        if self._retests > self._most_retests:
            self.doubtful = None
        elif self.doubtful is not None:
            self.doubtful.update(rows)

    def drop(self, row: Row[Key]) -> None:
        # Drop the key now, so that a result which is never read again does not keep it alive.
        self._retests += 1
        if self._retests > self._most_retests:
            self.doubtful = self._keys = None
            return
        super().drop(row)
        if self._mask >> row.slot & 1:
            self._flip(row)

    def _settle(self) -> None:
        if self.doubtful is None:
            mask = self.table.select(self.query.tree)
            if (mask ^ self._mask).bit_count() > _MOST_EDITS:
                self._mask, self._keys = mask, None
                self._keeps_keys, self._finds = self._finds > 1, 0
            elif self._keys is None:
                self._mask = mask
            else:
                for row in self.table.rows_in(mask ^ self._mask):
                    self._flip(row)
            self.doubtful = set()
        for row in self.doubtful:
            if self.query.matches(row.container) != self._mask >> row.slot & 1:
                self._flip(row)
        self.doubtful.clear()
        self._retests = 0

    def _flip(self, row: Row[Key]) -> None:
        """Take the row out if it is in, and otherwise put it in."""
        if (keys := self._keys) is not None:
            from_here = self._mask >> row.slot
            at = len(keys) - from_here.bit_count()
            if from_here & 1:
                del keys[at]
            else:
                keys.insert(at, row.key)
        self._mask ^= 1 << row.slot


class Watcher(Standing[Key]):
    """The rows that a watcher was last told match its query."""

    __slots__ = ("_inside", "_removed")

    def __init__(self, query: TagQuery, table: Table[Key]) -> None:
        super().__init__(query, table)
        self._inside: set[Row[Key]] = set()
        self._removed: list[Row[Key]] = []

    def drop(self, row: Row[Key]) -> None:
        super().drop(row)
        if row in self._inside:
            self._inside.remove(row)
            self._removed.append(row)

    def take_news(self) -> list[tuple[Key, bool]]:
        """The changes since the last call: ``(key, False)`` for exits, then ``(key, True)``."""
        inside = self._inside
        if self.doubtful is None:
            flips = inside.symmetric_difference(
                self.table.rows_in(self.table.select(self.query.tree))
            )
        elif self.doubtful or self._removed:
            matches = self.query.matches
            flips = {row for row in self.doubtful if matches(row.container) != (row in inside)}
        else:
            return []
        left = sorted([*self._removed, *(flips & inside)], key=_by_number)
        entered = sorted(flips - inside, key=_by_number)
        inside ^= flips
        self.doubtful, self._removed = set(), []
        return [(row.key, False) for row in left] + [(row.key, True) for row in entered]
