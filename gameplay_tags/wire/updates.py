"""The byte form of what a ``Recorder`` gives. docs/networking.md gives the layout."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeAlias

from gameplay_tags.abilities import TICKS_A_SECOND, UPDATE_SHAPE, Update, shapes
from gameplay_tags.errors import WireError, quote
from gameplay_tags.limits import MAX_PACKET_BYTES
from gameplay_tags.wire.builds import Build
from gameplay_tags.wire.parts import Reader, Writer, reading

_UPDATE: Final = b"\x08"
_Coder: TypeAlias = tuple[Callable[[Writer, Any], object], Callable[[Reader], Any]]


class UpdateCodec:
    """Turns updates into packets and back, between two ends that have the same ``Build``.

    Numbers are exact. Times are rounded to the millisecond and sent relative to the update's own
    time, so a decoded update has a ``time`` of 0.

    Args:
        build: The sender's build. Names are sent as their indices in it.
    """

    def __init__(self, build: Build) -> None:
        tags, abilities, effects = map(build.names, ("tags", "abilities", "effects"))
        redirects = dict(line.partition(" -> ")[::2] for line in build.names("redirects"))
        # cooldown() names an effect after its tag, so that name follows the tag's redirect.
        self._known = {
            "tag": {*tags, *redirects},
            "ability": set(abilities),
            "effect": {*effects} | {old for old, new in redirects.items() if new in effects},
        }
        self._namesakes = set(build.names("namesakes"))
        self._scalars: dict[str, _Coder] = {
            "flag": (lambda out, flag: out.count(int(flag)), lambda read: bool(read.count())),
            "count": (Writer.count, Reader.count),
            "number": (Writer.number, Reader.number),
            "moment": (_write_moment, lambda read: round((read.number() or 0) * TICKS_A_SECOND)),
            "actor": (Writer.actor, Reader.actor),
            "tag": _names(tags),
            "word": _names([*build.names("values"), *abilities, *effects]),
        }
        self._write, self._read = self._coder(UPDATE_SHAPE)

    def encode(
        self, update: Update, on_unknown: Callable[[str, str], object] | None = None
    ) -> bytes:
        """The packet for what ``Recorder.whole`` or ``Recorder.changes`` gave.

        Args:
            update: What the recorder gave.
            on_unknown: Called with a kind ("tag", "ability" or "effect") and a name, for each name
                that the build lacks. That entry is left out, because no replica could show it.

        Raises:
            WireError: The packet would pass 1 MiB, or a name is unknown with no ``on_unknown``.
        """

        def is_known(noun: str, name: str) -> bool:
            if name in self._known[noun]:
                return True
            if on_unknown is None:
                raise WireError(f"The update has the {noun} {quote(name)}, which the build lacks.")
            on_unknown(noun, name)
            return False

        def short(entry: Any) -> Any:
            """Drop the long ``variant`` field, unless two definitions share the name."""
            if entry is not None and entry["name"] not in self._namesakes:
                (entry := dict(entry)).pop("variant", None)
            if entry is not None and "interrupted_by" in entry:
                entry = entry | {
                    "interrupted_by": [n for n in entry["interrupted_by"] if is_known("tag", n)]
                }
            return entry

        def known_report(entry: dict[str, Any]) -> dict[str, Any] | None:
            """Replicas need no instant effect, so a report may name one that the build lacks."""
            entry = entry | {
                key: short(entry[key]) for key in ("effect", "ability") if key in entry
            }
            if "tags" in entry:
                entry["tags"] = [name for name in entry["tags"] if name in self._known["tag"]]
            return entry if is_known("tag", entry.get("tag") or entry["attribute"]) else None

        known = dict(update)
        for key, part in update.items():
            if key in ("tags", "attributes"):
                known[key] = {k: v for k, v in part.items() if v is None or is_known("tag", k)}
            elif key in ("effects", "casts", "missiles"):
                noun = "effect" if key == "effects" else "ability"
                known[key] = {
                    k: short(v) for k, v in part.items() if not v or is_known(noun, v["name"])
                }
            elif key == "abilities":
                known[key] = [short(one) for one in part if is_known("ability", one["name"])]
            elif key in ("bursts", "hits"):
                known[key] = [one for one in map(known_report, part) if one is not None]
        # Bursts refer to hits by number, and dropping a hit renumbers the rest.
        if len(known.get("hits", ())) < len(update.get("hits", ())):
            known["bursts"] = [one | {"hit": 0} for one in known.get("bursts", ())]
        self._write(out := Writer(_UPDATE, update["time"]), known)
        return out.finish("update", MAX_PACKET_BYTES)

    def decode(self, data: bytes) -> Update:
        """The update in a packet's ``data``, for ``Mirror.apply``, which checks what it says.

        Raises:
            WireError: The packet is malformed, or over 1 MiB.
        """
        with reading(data, _UPDATE, "an update", MAX_PACKET_BYTES) as read:
            return {"time": 0, **self._read(read)}

    def _coder(self, shape: shapes.Shape) -> _Coder:
        if isinstance(shape, shapes.Scalar):
            return self._scalars[shape.form]
        if isinstance(shape, shapes.ListOf):
            return _list_of(self._coder(shape.item))
        if isinstance(shape, shapes.TableOf):
            return _table_of(self._coder(shape.key), self._coder(shape.value), shape.may_go)
        assert isinstance(shape, shapes.Entry)
        sent = [key for key in shape.fields if key not in shape.unsent]
        return _entry_of({key: self._coder(shape.fields[key]) for key in sent})


def _write_moment(out: Writer, moment: int) -> None:
    out.number(round((moment - out.time) / TICKS_A_SECOND, 3))


def _names(names: list[str]) -> _Coder:
    positions = {name: place for place, name in enumerate(names, 1)}
    return lambda out, name: out.name(name, positions), lambda read: read.name(names)


def _list_of(item: _Coder) -> _Coder:
    write_item, read_item = item

    def write(out: Writer, items: list[Any]) -> None:
        out.count(len(items))
        for one in items:
            write_item(out, one)

    return write, lambda read: [read_item(read) for _ in read.each()]


def _table_of(key: _Coder, value: _Coder, may_go: bool) -> _Coder:
    """Codes a table's entries and then, if ``may_go``, the keys of the removed ones."""
    (write_key, read_key), (write_value, read_value) = key, value

    def write(out: Writer, table: dict[Any, Any]) -> None:
        gone = [name for name, one in table.items() if one is None] if may_go else []
        out.count(2 * (len(table) - len(gone)) + bool(gone))
        for name, one in table.items():
            if one is not None:
                write_key(out, name)
                write_value(out, one)
        if gone:
            _list_of(key)[0](out, gone)

    def read_table(read: Reader) -> dict[Any, Any]:
        size, has_gone = divmod(read.count(), 2)
        table = {read_key(read): read_value(read) for _ in range(size)}
        return table | {read_key(read): None for _ in read.each()} if has_gone else table

    return write, read_table


def _entry_of(fields: dict[str, _Coder]) -> _Coder:
    """Codes a bit mask of the fields that are present, and then each of those fields."""
    rows = [(1 << place, key, *coder) for place, (key, coder) in enumerate(fields.items())]
    bits = {key: bit for bit, key, _, _ in rows}
    present: dict[int, list[Any]] = {}

    def rows_of(flags: int) -> list[Any]:
        if flags >> len(rows):
            raise WireError("The packet has a flag that this release does not know.")
        found = [row[1:] for row in rows if row[0] & flags]
        return present.setdefault(flags, found) if len(present) < 256 else found

    def write(out: Writer, entry: dict[str, Any]) -> None:
        flags = 0
        for key in entry:
            flags |= bits.get(key, 0)
        out.count(flags)
        for key, write_field, _ in present.get(flags) or rows_of(flags):
            write_field(out, entry[key])

    def read_entry(read: Reader) -> dict[str, Any]:
        flags = read.count()
        return {
            key: read_field(read) for key, _, read_field in present.get(flags) or rows_of(flags)
        }

    return write, read_entry
