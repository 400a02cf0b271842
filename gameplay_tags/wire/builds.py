"""The tags and rules that a client and a server must share, and how two builds differ."""

from __future__ import annotations

import hashlib
import json
import zlib
from collections.abc import Iterator, Mapping, Set
from functools import cached_property
from typing import Any, Final, Self, TypeAlias

from gameplay_tags.abilities import (
    HOOKS,
    LINKS,
    Ability,
    Area,
    Attribute,
    Aura,
    Definitions,
    Effect,
    Formula,
    Mirror,
    Missile,
    Modifier,
    Reaction,
    Rules,
    Tune,
    field_table,
    fields_in_use,
    title_of,
)
from gameplay_tags.errors import WireError, printable, quote
from gameplay_tags.queries import TagQuery
from gameplay_tags.registry import TagSnapshot, current_registry
from gameplay_tags.tag import GameplayTag
from gameplay_tags.wire.packets import checked, manifest_lines, mismatch

_BUILD: Final = b"\x07"
_MOST_BYTES: Final = 32 * 2**20
_LISTS = ("tags", "redirects", "abilities", "effects", "values")
_Entries: TypeAlias = dict[str, dict[str, str]]
"""The fields of each definition as text, under what messages call it."""


class Build:
    """The tags and rules of one client or server, to compare with a peer's.

    Hooks and descriptions are left out.

    Args:
        rules: A ``Rules``, or abilities and effects. Those that they link to count too.
        snapshot: The tags. By default, the current registry's.
    """

    def __init__(self, rules: Definitions = (), snapshot: TagSnapshot | None = None) -> None:
        snapshot = current_registry().snapshot if snapshot is None else snapshot
        catalog = Mirror.catalog(rules)
        every = [one for found in catalog.namesakes.values() for one in found]
        entries = dict(_entries(every))
        for table, attributes in rules.attributes.items() if isinstance(rules, Rules) else ():
            for name, attribute in attributes.items():
                entries[f"attribute {quote(name)} of {quote(table)}"] = _fields(attribute.newest)
        for kind in rules.actors.values() if isinstance(rules, Rules) else ():
            entries[title_of(kind)] = _fields(kind.newest)
        lines = manifest_lines(snapshot)
        self._contents: dict[str, Any] = {
            "tags": [line for line in lines if " -> " not in line],
            "redirects": [line for line in lines if " -> " in line],
            "abilities": sorted(catalog.abilities),
            "effects": sorted(catalog.effects),
            "values": sorted(
                {name for one in every if isinstance(one, Ability) for name in one.values}
            ),
            "rules": entries,
        }
        if shared := {name for (_, name), found in catalog.namesakes.items() if len(found) > 1}:
            self._contents["namesakes"] = sorted(shared)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """The other end's build, from the ``data`` that its ``encode`` gave.

        Raises:
            WireError: The packet is damaged, or holds more than 32 MiB.
        """
        data, inflater = checked(data, _MOST_BYTES), zlib.decompressobj()
        try:
            contents = json.loads(inflater.decompress(data[1:], _MOST_BYTES))
        except (zlib.error, ValueError, RecursionError):
            contents = None
        is_whole = data.startswith(_BUILD) and inflater.eof and not inflater.unused_data
        if not is_whole or not _is_build(contents):
            raise WireError("The description of the build is damaged, or too large.")
        build = cls.__new__(cls)
        build._contents = contents  # noqa: SLF001
        return build

    def encode(self) -> bytes:
        """The whole build as bytes, so that the peer can report what differs."""
        return self._packet

    @cached_property
    def digest(self) -> bytes:
        """16 bytes that are the same for two builds only if they are equal."""
        return hashlib.blake2b(self._text, digest_size=16).digest()

    def names(self, kind: str) -> list[str]:
        """The names of one ``kind``.

        The kinds are "tags", "redirects", "abilities", "effects", "values", and "namesakes" for
        names that several definitions share.
        """
        return list(self._contents.get(kind, ()))

    def check(self, theirs: Build) -> None:
        """Make sure that ``theirs``, the other end's build, is the same.

        Raises:
            ManifestMismatchError: It is not. This names each tag, entry and field that differs.
        """
        if theirs.digest != self.digest:
            here, there = self._contents, theirs._contents
            raise mismatch(
                {*here["tags"], *here["redirects"]},
                {*there["tags"], *there["redirects"]},
                list(_differences(here["rules"], there["rules"])),
            )

    @cached_property
    def _text(self) -> bytes:
        return json.dumps(self._contents, sort_keys=True, separators=(",", ":")).encode()

    @cached_property
    def _packet(self) -> bytes:
        return _BUILD + zlib.compress(self._text)


def _is_build(contents: Any) -> bool:
    def is_table(table: Any) -> bool:
        return type(table) is dict and all(type(text) is str for text in table.values())

    return (
        type(contents) is dict
        and contents.keys() - {"namesakes"} == {*_LISTS, "rules"}
        and all(type(contents[kind]) is list for kind in contents.keys() - {"rules"})
        and all(
            type(name) is str for kind in contents.keys() - {"rules"} for name in contents[kind]
        )
        and type(contents["rules"]) is dict
        and all(map(is_table, contents["rules"].values()))
    )


def _differences(here: _Entries, there: _Entries) -> Iterator[str]:
    for title in sorted(here.keys() | there.keys()):
        if title not in here or title not in there:
            yield f"{printable(title)} is only {'here' if title in here else 'there'}"
            continue
        for field in sorted(here[title].keys() | there[title].keys()):
            ours, theirs = here[title].get(field), there[title].get(field)
            if ours != theirs:
                shown = [printable("not set" if one is None else one) for one in (ours, theirs)]
                yield f"{title}, field {quote(field)}, is {shown[0]} here and {shown[1]} there"


def _entries(named: list[Ability | Effect]) -> Iterator[tuple[str, dict[str, str]]]:
    # Sorted, so that file order does not decide which of two same-named definitions is kept.
    described = sorted([(title_of(one), _fields(one)) for one in named], key=str)
    by_title = dict(described)
    yield from by_title.items()
    for owner in named:
        # Two abilities can each have a cooldown of one name, and of different lengths.
        for linked in owner.linked:
            if (fields := _fields(linked.newest)) != by_title.get(title_of(linked)):
                yield f"{title_of(linked)} of {title_of(owner)}", fields


def _fields(record: Any) -> dict[str, str]:
    table = field_table(type(record))
    return {
        name: text
        for name, kind, value in fields_in_use(record)
        if kind not in (*HOOKS, "description")
        and (text := _field_text(kind, value)) != _field_text(kind, table[name].default)
    }


def _field_text(kind: str, value: Any) -> str:
    if kind == "tags":
        return _text(sorted(value.names))
    return _text([one.name for one in value] if kind in LINKS else value)


def _text(value: object) -> str:
    """Text for a value that is the same in every process: no addresses and no hash order."""
    if isinstance(value, (str, Formula, TagQuery, GameplayTag)):
        return f'"{value}"'
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if value is None or isinstance(value, int):
        return str(value)
    if isinstance(value, Modifier):
        set_options = [f"{key}={_text(one)}" for key, one in value.options.items()]
        arguments = [_text(value.attribute), _text(value.amount), *set_options]
        return f"{value.operation}({', '.join(arguments)})"
    if isinstance(value, Area):
        return f"{value.shape}{_text([value.size, value.spread, value.most])}"
    if isinstance(value, Tune):
        return (
            f"tune({value.number}, of={_text(value.of)}, {value.operation}={_text(value.amount)})"
        )
    if isinstance(value, Effect):
        return _text(value.name)
    if isinstance(value, (Reaction, Attribute, Missile, Aura)):
        return "{" + ", ".join(f"{name}={text}" for name, text in _fields(value).items()) + "}"
    if isinstance(value, Mapping):
        return "{" + ", ".join(sorted(f"{_text(k)}: {_text(v)}" for k, v in value.items())) + "}"
    if isinstance(value, Set):
        return "{" + ", ".join(sorted(map(_text, value))) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(_text, value)) + "]"
    return "a function" if callable(value) else f"a {type(value).__name__}"
