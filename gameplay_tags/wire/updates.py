"""The byte form of what a ``Recorder`` gives. docs/networking.md gives the layout."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from gameplay_tags.abilities import Operation, Update
from gameplay_tags.errors import WireError, quote
from gameplay_tags.limits import MAX_PACKET_BYTES
from gameplay_tags.wire.builds import Build
from gameplay_tags.wire.parts import Reader, Writer, reading

_UPDATE: Final = b"\x04"
_FLAGS = ("whole", "closed")
_SECTIONS = ("tags", "attributes", "abilities", "effects", "casts", "bursts")
_FIXED_WORDS = ("modifiers", "changes", "outgoing", "incoming", *map(str, Operation))


class UpdateCodec:
    """Turns updates into packets and back, between two ends that have the same ``Build``.

    Numbers are exact. Moments go to the millisecond, counted from the update's own time, so a
    decoded update has a ``time`` of 0.

    Args:
        build: The build of the end that encodes. Names go as their positions in it.
    """

    def __init__(self, build: Build) -> None:
        self._tags = build.names("tags")
        abilities, effects = build.names("abilities"), build.names("effects")
        self._words = [*_FIXED_WORDS, *build.names("values"), *abilities, *effects]
        self._tag_positions = {name: place for place, name in enumerate(self._tags, 1)}
        self._word_positions = {name: place for place, name in enumerate(self._words, 1)}
        redirects = dict(line.partition(" -> ")[::2] for line in build.names("redirects"))
        # cooldown() names an effect after its tag, so that name follows the tag's redirect.
        self._known = {
            "tag": {*self._tags, *redirects},
            "ability": set(abilities),
            "effect": {*effects} | {old for old, new in redirects.items() if new in effects},
        }

    def encode(
        self, update: Update, on_unknown: Callable[[str, str], object] | None = None
    ) -> bytes:
        """The packet for what ``Recorder.whole`` or ``Recorder.changes`` gave.

        Args:
            update: What the recorder gave.
            on_unknown: Gets "tag", "ability" or "effect", and the name, for each that the build
                lacks. It is then left out, because no replica could show it.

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

        out, tags, time = Writer(_UPDATE), self._tag_positions, update["time"]
        out.flags(*(key in update for key in _SECTIONS), *map(update.get, _FLAGS))

        def listed(items: list[Any]) -> list[Any]:
            out.count(len(items))
            return items

        def table(key: str, is_kept: Callable[[Any, Any], bool]) -> list[Any]:
            if key not in update:
                return []
            return listed([(k, v) for k, v in update[key].items() if v is None or is_kept(k, v)])

        for name, count in table("tags", lambda name, _: is_known("tag", name)):
            out.name(name, tags)
            out.count(count or 0)
        for name, numbers in table("attributes", lambda name, _: is_known("tag", name)):
            out.name(name, tags)
            for number in numbers or [None]:
                out.number(number)
        if "abilities" in update:
            for name in listed([one for one in update["abilities"] if is_known("ability", one)]):
                out.name(name, self._word_positions)
        for number, effect in table("effects", lambda _, one: is_known("effect", one["name"])):
            out.count(number)
            self._write_effect(out, effect, time)
        for number, cast in table("casts", lambda _, one: is_known("ability", one["name"])):
            out.count(number)
            self._write_cast(out, cast, time)
            if cast is not None:
                for name in listed([one for one in cast["interrupted_by"] if is_known("tag", one)]):
                    out.name(name, tags)
        if "bursts" in update:
            bursts = [burst for burst in update["bursts"] if is_known("tag", burst[0])]
            for name, amount, source, target in listed(bursts):
                out.name(name, tags)
                out.number(amount)
                out.actor(source)
                out.actor(target)
        return out.finish("update", MAX_PACKET_BYTES)

    def decode(self, data: bytes) -> Update:
        """The update in a packet's ``data``, for ``Mirror.apply``, which checks what it says.

        Raises:
            WireError: The packet is malformed, or over 1 MiB.
        """
        update: Update = {"time": 0.0}
        tags = self._tags
        with reading(data, _UPDATE, "an update", MAX_PACKET_BYTES) as read:
            keys = (*_SECTIONS, *_FLAGS)
            has = dict(zip(keys, read.flags(len(keys)), strict=True))
            if has["tags"]:
                update["tags"] = {read.name(tags): read.count() or None for _ in read.each()}
            if has["attributes"]:
                update["attributes"] = {read.name(tags): _read_numbers(read) for _ in read.each()}
            if has["abilities"]:
                update["abilities"] = [read.name(self._words) for _ in read.each()]
            if has["effects"]:
                update["effects"] = dict(self._read_effect(read) for _ in read.each())
            if has["casts"]:
                update["casts"] = dict(self._read_cast(read) for _ in read.each())
            if has["bursts"]:
                update["bursts"] = [
                    [read.name(tags), read.number(), read.actor(), read.actor()]
                    for _ in read.each()
                ]
        return update | {flag: True for flag in _FLAGS if has[flag]}

    def _write_running(self, out: Writer, entry: dict[str, Any], time: float) -> None:
        out.name(entry["name"], self._word_positions)
        out.number(entry["duration"])
        out.number(_from(time, entry["ends"]))
        out.actor(entry["source"])
        out.count(len(entry["values"]))
        for name, value in entry["values"].items():
            out.name(name, self._word_positions)
            out.number(value)

    def _read_running(self, read: Reader, number: int) -> dict[str, Any]:
        return {
            "id": number,
            "name": read.name(self._words),
            "duration": read.number(),
            "ends": read.number(),
            "source": read.actor(),
            "values": {read.name(self._words): read.number() for _ in read.each()},
        }

    def _write_effect(self, out: Writer, effect: dict[str, Any] | None, time: float) -> None:
        out.flags(effect, effect and effect["on"])
        if effect is None:
            return
        self._write_running(out, effect, time)
        out.number(_from(time, effect["paused_at"]))
        for key in ("stacks", "applied_as", "cast"):
            out.count(effect[key])
        out.count(len(effect["amounts"]))
        for field, attribute, operation, amount in effect["amounts"]:
            out.name(field, self._word_positions)
            out.name(attribute, self._tag_positions)
            out.name(operation, self._word_positions)
            out.number(amount)

    def _read_effect(self, read: Reader) -> tuple[int, dict[str, Any] | None]:
        number, (is_there, is_on), words = read.count(), read.flags(2), self._words
        if not is_there:
            return number, None
        return number, self._read_running(read, number) | {
            "on": is_on,
            "paused_at": read.number(),
            "stacks": read.count(),
            "applied_as": read.count(),
            "cast": read.count(),
            "amounts": [
                [read.name(words), read.name(self._tags), read.name(words), read.number()]
                for _ in read.each()
            ],
        }

    def _write_cast(self, out: Writer, cast: dict[str, Any] | None, time: float) -> None:
        if cast is None:
            out.flags(False)
            return
        out.flags(True, cast["executed"], cast["ended"], cast["cancelled"])
        self._write_running(out, cast, time)
        out.actor(cast["target"])
        out.number(_from(time, cast["started"]))
        out.number(cast["channel_time"])

    def _read_cast(self, read: Reader) -> tuple[int, dict[str, Any] | None]:
        number, (is_there, executed, ended, cancelled) = read.count(), read.flags(4)
        if not is_there:
            return number, None
        return number, self._read_running(read, number) | {
            "executed": executed,
            "ended": ended,
            "cancelled": cancelled,
            "target": read.actor(),
            "started": read.number(),
            "channel_time": read.number(),
            "interrupted_by": [read.name(self._tags) for _ in read.each()],
        }


def _from(time: float, moment: float | None) -> float | None:
    return None if moment is None else round(moment - time, 3)


def _read_numbers(read: Reader) -> list[float | None] | None:
    base = read.number()
    return None if base is None else [base, read.number(), read.number(), read.number()]
