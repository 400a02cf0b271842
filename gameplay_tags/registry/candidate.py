"""Validating definitions before any of them is published."""

from __future__ import annotations

import reprlib
from collections.abc import Collection, Iterable, Mapping

from gameplay_tags.errors import (
    InvalidDefinitionError,
    InvalidTagNameError,
    Problem,
    RegistryError,
    UnknownReferenceError,
    place,
    quote,
)
from gameplay_tags.limits import (
    MAX_DESCRIPTION_UNITS,
    MAX_NAME_LENGTH,
    MAX_PROBLEMS,
    MAX_SEGMENTS,
    MAX_TAGS,
)
from gameplay_tags.registry.redirects import RedirectMap, same_id
from gameplay_tags.registry.snapshot import Table
from gameplay_tags.tag import (
    GameplayTag,
    Row,
    TagReference,
    check_name,
    did_you_mean,
    intern_all,
    interned,
    is_within,
    new_handle,
)


def details_fault(name: str, description: object, flags: object) -> str | None:
    """A sentence on why a description or flags cannot be stored, or None if they can."""
    if not isinstance(flags, int) or flags not in (0, 1):
        return f"{quote(name)} has the unknown flags {reprlib.repr(flags)}. Use 0, or 1 to hide it."
    if not isinstance(description, str):
        return f"The description of {quote(name)} must be text, not {type(description).__name__}."
    if description.isascii() and len(description) <= MAX_DESCRIPTION_UNITS:
        return None
    try:
        units = len(description.encode("utf-16")) // 2 - 1  # Less the byte-order mark.
    except UnicodeEncodeError:
        return f"The description of {quote(name)} holds half of a surrogate pair. Retype it."
    if units > MAX_DESCRIPTION_UNITS:
        return (
            f"The description of {quote(name)} is too long: {units:,} UTF-16 code units. "
            f"The limit is {MAX_DESCRIPTION_UNITS:,}."
        )
    return None


def too_many_tags(source: str, line: int) -> RegistryError:
    message = f"There are more than {MAX_TAGS:,} tags with their parents, which is the limit."
    return RegistryError.at(source, line, message)


class Candidate:
    """Tags being validated for a table. Nothing outside this object changes before ``commit``."""

    def __init__(self, table: Table, redirects: RedirectMap, *, is_current: bool) -> None:
        self.is_current = is_current
        """Whether this is for the current registry. Only that registry confirms handles."""
        self.table = table
        self.redirects = redirects
        self.added: dict[str, GameplayTag] = {}
        self._by_id: dict[int, str] = {}
        self._first_rows: dict[str, Row] = {}
        self._later_rows: list[Row] = []
        self._kept: set[str] = set()
        self._problems: list[Problem] = []
        self._kind: type[RegistryError] = RegistryError

    def define(self, rows: Iterable[Row]) -> None:
        """Add definitions and the parents that they imply."""
        added, positions, first_rows = self.added, self.table.positions, self._first_rows
        room = MAX_TAGS - len(positions)
        for row in rows:
            name, description, flags, source, line = row
            plain = description == "" and flags == 0 and type(flags) is not float
            if not plain and (fault := details_fault(name, description, flags)):
                self.report(source, line, fault)
            if name in added or name in positions:
                self._later_rows.append(row)
                continue
            try:
                self._admit(name)
            except InvalidTagNameError as error:
                self.report(source, line, str(error), InvalidDefinitionError)
                continue
            first_rows[name] = row
            if len(added) > room:
                self.report(*too_many_tags(source, line).problems[0])
                self.raise_problems()

    def keep(self, old: Table) -> None:
        """Carry over the tags that the sources have dropped, as a reload during play must."""
        dropped = [name for name in old.positions if name not in self.added]
        self._kept = set(dropped)
        self.define(old.first_rows.get(name, (name, "", 0, "earlier load", 0)) for name in dropped)

    def check_ids(self) -> None:
        """Refuse two names with one stable ID."""
        for name, tag in self.added.items():
            twin = self._by_id.setdefault(tag.stable_id, name)
            if twin is not name:
                self.report_tag(name, same_id(name, twin))
        for stable_id in self._by_id.keys() & self.table.by_id.keys():
            name = self._by_id[stable_id]
            self.report_tag(name, same_id(name, self.table.by_id[stable_id]))

    def check_redirects(self, references: Mapping[str, TagReference], *, changed: bool) -> None:
        """Refuse a name that would be both a tag and a redirect."""
        redirects = self.redirects
        ids = redirects.by_id if changed else sorted(self._by_id.keys() & redirects.by_id.keys())
        for stable_id in ids:
            old, new, source, line = redirects.entries[redirects.by_id[stable_id]]
            tag = self._by_id.get(stable_id) or self.table.by_id.get(stable_id)
            start = f"{quote(old)} is redirected to {quote(new)}, but"
            if tag is not None and tag != old:
                self.report(source, line, same_id(old, tag))
            elif old in self._kept:
                self.report(source, line, f"{start} the running game has it: restart to apply.")
            elif tag is not None:
                where = place(*self._origin(old))
                message = f"{start} it is also a tag or a parent ({where}). Remove one of the two."
                self.report(source, line, message)
            elif old in references:
                where = place(references[old].source, references[old].line)
                self.report(source, line, f"{start} {where} refers to it. Use the new name there.")

    def check_references(self, references: Iterable[TagReference]) -> None:
        """Refuse to load sources that lack a tag which the code refers to."""
        for name, source, line in references:
            if name not in self.added and name not in self.redirects.targets:
                hint = did_you_mean(name, self.added) if len(self._problems) < 8 else ""
                message = f"Unknown gameplay tag {quote(name)}: no source defines it.{hint}"
                self.report(source, line, message, UnknownReferenceError)

    def report(
        self, source: str, line: int, message: str, kind: type[RegistryError] = RegistryError
    ) -> None:
        """Note a bad entry. Validation goes on, up to the limit."""
        if self._kind is RegistryError:
            self._kind = kind
        self._problems.append(Problem(source, line, message))
        if len(self._problems) >= MAX_PROBLEMS:
            self.raise_problems()

    def report_tag(self, name: str, message: str) -> None:
        """Note a problem at the place that brought in this tag."""
        self.report(*self._origin(name), message)

    def raise_problems(self) -> None:
        if self._problems:
            raise self._kind.of(self._problems)

    def commit(self, generation: int, order: Collection[str] = ()) -> None:
        """Append to the table: first the names in ``order``, then the rest in name order."""
        table, added = self.table, self.added
        intern_all(added)
        names = [*order, *sorted(added.keys() - order if order else added)]
        start = len(table.tags)
        table.tags += map(added.__getitem__, names)
        table.positions.update(zip(names, range(start, len(table.tags)), strict=True))
        table.by_id.update(self._by_id)
        table.first_rows.update(self._first_rows)
        for row in self._later_rows:
            if not table.holds(row):
                table.later_rows.setdefault(row[0], {})[row] = generation

    def _admit(self, name: str) -> GameplayTag:
        head, _, label = name.rpartition(".")
        parent = self.added.get(head)
        # Below a parent that is known to be valid, a plain label is all that is left to check.
        if not (
            parent
            and label.isascii()
            and label.isidentifier()
            and parent.depth < MAX_SEGMENTS
            and len(name) <= MAX_NAME_LENGTH
        ):
            check_name(name)
            if head and not parent:
                parent = interned[head] if head in self.table.positions else self._admit(head)
        tag = self.added[name] = interned.get(name) or new_handle(
            name, parent, label, self.is_current
        )
        return tag

    def _origin(self, name: str) -> tuple[str, int]:
        row = self._first_rows.get(name) or self.table.first_rows.get(name)
        if row is None:  # An implied parent comes from the first tag below it.
            rows = (*self._first_rows.values(), *self.table.first_rows.values())
            row = next(row for row in rows if is_within(row[0], name))
        return row[3], row[4]
