"""Merging two branches' tags and redirects by what they mean, and not by their lines."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from gameplay_tags.errors import Problem, quote
from gameplay_tags.limits import MAX_NAME_LENGTH
from gameplay_tags.tag import TagFlags, lineage

Side: TypeAlias = Literal["ours", "theirs"]
_Part = TypeVar("_Part")


class Entry(NamedTuple):
    """One definition in one version of a tag file."""

    name: str
    description: str
    flags: TagFlags


@dataclass
class Version:
    """A project's own files on one branch."""

    files: dict[Path, list[Entry]] = field(default_factory=dict)
    redirects: dict[str, str] = field(default_factory=dict)


def renamed(name: str, redirects: Mapping[str, str]) -> str:
    """A name's final form, after its own redirects and those of its parents."""
    return _follow(name, redirects)[0]


def _follow(name: str, redirects: Mapping[str, str]) -> tuple[str, list[str]]:
    """A name's final form and, if its redirects loop, the old names in the cycle."""
    taken: dict[str, str] = {}
    while name not in taken and len(name) <= MAX_NAME_LENGTH:
        moved = next((part for part in lineage(name) if part in redirects), None)
        if moved is None:
            return name, []
        taken[name] = moved
        name = redirects[moved] + name[len(moved) :]
    steps = list(taken.values())
    if name in taken:
        return name, steps[list(taken).index(name) :]
    return name, [old for old in steps if steps.count(old) > 1]  # It grows on each round.


class Merge:
    """A three-way merge. Do not write the result if it has ``conflicts``.

    A tag is followed through its renames, so that one branch may rename it while the other
    describes it, or adds a child to it.

    Where git has already merged a file, the three versions are the same. ``committed`` gives our
    version (1) or theirs (2) from before the merge.
    """

    def __init__(
        self,
        base: Version,
        ours: Version,
        theirs: Version,
        prefer: Side | None,
        committed: Callable[[int], Version],
    ) -> None:
        self._versions, self._prefer, self._committed = (base, ours, theirs), prefer, committed
        self.conflicts: list[Problem] = []
        self.notes: list[Problem] = []
        self.redirects: dict[str, str] = {}
        self._merge_redirects()
        self._contested: set[str] = set()
        self._break_circles()
        self._refuse_collisions()
        paths = dict.fromkeys(path for version in self._versions for path in version.files)
        self._dropped: dict[str, tuple[Path, Entry]] = {}
        self.files = {path: self._merge_file(path) for path in paths}
        self._restore_contested()
        self._mend_lost_targets()

    def present_name(self, name: str) -> str:
        """What a name from any of the versions has become."""
        return renamed(name, self.redirects)

    def _merge_redirects(self) -> None:
        base, ours, theirs = (version.redirects for version in self._versions)
        rivals = []
        for old in {**base, **ours, **theirs}:
            was, mine, other = base.get(old), ours.get(old), theirs.get(old)
            if len({was, mine, other}) == 3:
                rivals.append((old, mine, other))
            elif new := (other if mine == was else mine):
                self.redirects[old] = new
        for old, mine, other in rivals:
            if not (mine and other and self.present_name(mine) == self.present_name(other)):
                ways = [f"leads to {quote(to)}" if to else "is no redirect" for to in (mine, other)]
                self._conflict(f"{quote(old)} {ways[0]} on our side, and {ways[1]} on theirs.")
            winner, loser = (other, mine) if self._prefer == "theirs" else (mine, other)
            if winner:
                self.redirects[old] = winner
                if loser and self.present_name(loser) != self.present_name(winner):
                    self.redirects.setdefault(loser, winner)  # Saves may hold that name too.

    @cached_property
    def _chosen(self) -> Version:
        return self._committed(2 if self._prefer == "theirs" else 1)

    def _break_circles(self) -> None:
        """Break redirect cycles, as when one side merged A into B and the other merged B into A."""
        for start in list(self.redirects):
            while circle := _follow(start, self.redirects)[1]:
                losers = [o for o in circle if self._chosen.redirects.get(o) != self.redirects[o]]
                winners = [old for old in circle if old not in losers]
                if not losers or not winners:
                    break  # It was not made by the merge, and loading the result reports it.
                ways = [
                    f"{quote(old)} was renamed to {quote(self.redirects[old])}"
                    for old in (winners[0], losers[0])
                ]
                mine, other = reversed(ways) if self._prefer == "theirs" else ways
                self._conflict(f"{mine} on our side, and {other} on theirs.")
                del self.redirects[losers[0]]
                self._contested |= {losers[0], self.present_name(start)}

    def _restore_contested(self) -> None:
        """Each side deleted one tag of a circle, so git may have left neither."""
        for path, entries in self._chosen.files.items() if self._contested else ():
            for entry in entries:
                if entry.name in self._contested:
                    now = self.present_name(entry.name)
                    self.files[path][now] = entry._replace(name=now)

    def _refuse_collisions(self) -> None:
        """One side may have given a tag the name that the other gave to a different tag."""
        base, *sides = (
            {entry.name for entries in version.files.values() for entry in entries}
            for version in self._versions
        )
        for names in sides:
            for name in sorted(names):
                if (now := self.present_name(name)) != name and now in names and now not in base:
                    self._conflict(
                        f"{quote(name)} was renamed to {quote(now)}, which is another tag on the "
                        "other side. Choosing a side makes them one tag."
                    )

    def _merge_file(self, path: Path) -> dict[str, Entry]:
        base, ours, theirs = (self._by_present_name(v.files.get(path, ())) for v in self._versions)
        merged = {}
        for name in {**ours, **theirs, **base}:
            was, mine, other = base.get(name), ours.get(name), theirs.get(name)
            if mine and other:
                was = was or Entry(name, "", TagFlags.NONE)
                entry: Entry | None = Entry(
                    name,
                    self._pick(
                        name, "description", was.description, mine.description, other.description
                    ),
                    self._pick(name, "flags", was.flags, mine.flags, other.flags),
                )
            elif was and (mine or other) not in (None, was):
                self._conflict(f"{quote(name)} was removed on one side, and edited on the other.")
                entry = other if self._prefer == "theirs" else mine
            else:
                entry = None if was else mine or other
            if entry:
                merged[name] = entry
            elif kept := mine or other:
                self._dropped[name] = path, kept
        for entry in (one for v in self._versions[1:] for one in v.files.get(path, ())):
            now = self.present_name(entry.name)
            if now != entry.name and entry.name not in self.redirects and now in merged:
                for part in lineage(entry.name):  # It was added below a parent that has moved.
                    if part in self.redirects:
                        break
                    self.redirects[part] = self.present_name(part)
                message = f"Moved {quote(entry.name)} to {quote(now)}, after its parent."
                self.notes.append(Problem("", 0, message))
        return merged

    def _by_present_name(self, entries: Sequence[Entry]) -> dict[str, Entry]:
        groups = defaultdict(list)
        for entry in entries:
            groups[self.present_name(entry.name)].append(entry)
        found = {}
        for name, group in groups.items():
            # Where one tag was merged into another, the target's entry wins.
            first, *repeats = [entry for entry in group if entry.name == name] or group[:1]
            for repeat in repeats:  # Git joined the lines of a tag that both sides added.
                first = Entry(
                    name,
                    self._pick(name, "description", "", first.description, repeat.description),
                    max(first.flags, repeat.flags),
                )
            found[name] = first._replace(name=name)
        return found

    def _mend_lost_targets(self) -> None:
        """One side may have removed a tag that the other renamed."""
        present = {part for file in self.files.values() for name in file for part in lineage(name)}
        winner = self._versions[2 if self._prefer == "theirs" else 1]
        kept = {entry.name for entries in winner.files.values() for entry in entries}
        ends = {old: self.present_name(old) for old in self.redirects}
        lost = {part for name in self._dropped for part in lineage(name)} - present
        for old, end in ends.items():
            if end in lost and end in self._dropped:
                self._conflict(
                    f"{quote(old)} was renamed to {quote(end)} on one side, "
                    "and removed on the other."
                )
                if end in kept:
                    path, entry = self._dropped[end]
                    self.files[path][end] = entry
                    lost -= set(lineage(end))
        self.redirects = {old: new for old, new in self.redirects.items() if ends[old] not in lost}

    def _pick(self, name: str, what: str, was: _Part, mine: _Part, other: _Part) -> _Part:
        if was not in (mine, other) and mine != other:
            self._conflict(
                f"The {what} of {quote(name)} is {quote(str(mine))} on our side, "
                f"and {quote(str(other))} on theirs."
            )
            return other if self._prefer == "theirs" else mine
        return other if mine == was else mine

    def _conflict(self, message: str) -> None:
        listed = self.notes if self._prefer else self.conflicts
        problem = Problem("", 0, f"{message} Took {self._prefer}." if self._prefer else message)
        if problem not in listed:
            listed.append(problem)
