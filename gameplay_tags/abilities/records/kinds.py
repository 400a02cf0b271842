"""The kinds of field that a record can declare."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any, Final

from gameplay_tags.abilities.definitions import Ability, variant_of
from gameplay_tags.abilities.records import shapes
from gameplay_tags.abilities.records.layout import Kind, Layout, Reader, Twins, Writer
from gameplay_tags.abilities.records.payloads import copy_payload, read_payload, write_payload


def name_of(definition: Any, _: object = None) -> dict[str, str]:
    """How entries name an ability or an effect."""
    return {"name": definition.name, "variant": variant_of(definition.newest)}


def _read_given(entries: list[Mapping[str, str]], reader: Reader) -> dict[str, Ability]:
    found = [reader.find_ability(entry, True) for entry in entries]
    return {ability.name: ability for ability in found if ability is not None}


def _read_amounts(saved: list[float | None], _: Reader) -> tuple[float | None, ...]:
    return tuple([None if amount is None else float(amount) for amount in saved])


def records_of(make: Callable[[], object]) -> Kind:
    """The kind for a non-empty tuple of records of another dataclass."""
    layout = Layout(make)

    def write(records: tuple[object, ...], writer: Writer) -> object:
        return [layout.write(record, writer) for record in records]

    def read(entries: list[Mapping[str, Any]], reader: Reader) -> object:
        records = [make() for _ in entries]
        for entry, record in zip(entries, records, strict=True):
            layout.read(entry, record, reader)
        return tuple(records)

    def copy(originals: tuple[object, ...], twins: Twins) -> object:
        records = []
        for original in originals:
            layout.copy(original, record := make(), twins)
            records.append(record)
        return tuple(records)

    return Kind(shapes.ListOf(layout.shape, 1), write, read, copy)


FLAG: Final[Kind] = Kind(shapes.FLAG)
WORD: Final[Kind] = Kind(shapes.WORD)
SERIAL: Final[Kind] = Kind(shapes.SERIAL)
COUNT: Final[Kind] = Kind(shapes.COUNT)
NUMBER: Final[Kind] = Kind(shapes.NUMBER, None, lambda saved, _: float(saved))
SECONDS: Final[Kind] = Kind(
    shapes.SECONDS,
    lambda seconds, _: None if seconds == math.inf else seconds,
    lambda saved, _: math.inf if saved is None else float(saved),
)
MOMENT: Final[Kind] = Kind(shapes.MOMENT, None, lambda ticks, reader: ticks + reader.shift)
"""Ticks on the world's clock. Declare it with a default of ``NEVER`` or None."""
AMOUNTS: Final[Kind] = Kind(
    shapes.ListOf(shapes.NUMBER_OR_NONE), lambda one, _: list(one), _read_amounts
)
VALUES: Final[Kind] = Kind(
    shapes.TableOf(shapes.WORD, shapes.NUMBER),
    lambda values, _: dict(values),
    lambda saved, _: {name: float(number) for name, number in saved.items()},
    lambda values, _: dict(values),
)
POINT: Final[Kind] = Kind(
    shapes.ListOf(shapes.NUMBER, 3),
    lambda point, _: list(point),
    lambda saved, _: tuple(map(float, saved[:3])),
)
TAGS: Final[Kind] = Kind(
    shapes.ListOf(shapes.TAG),
    lambda tags, _: [tag.name for tag in tags],
    lambda names, reader: tuple(filter(None, map(reader.find_tag, names))),
)
ACTOR: Final[Kind] = Kind(
    shapes.ACTOR,
    lambda actor, writer: writer.name_actor(actor),
    lambda name, reader: None if name is None else reader.find_actor(name),
    lambda actor, twins: None if actor is None else twins.of(actor),
)
ACTORS: Final[Kind] = Kind(
    shapes.ListOf(shapes.ACTOR),
    lambda actors, writer: list(map(writer.name_actor, actors)),
    lambda names, reader: tuple(filter(None, map(reader.find_actor, names))),
    lambda actors, twins: tuple(map(twins.of, actors)),
)
PAYLOAD: Final[Kind] = Kind(shapes.ANYTHING, write_payload, read_payload, copy_payload)
ABILITY: Final[Kind] = Kind(
    shapes.NAMED, name_of, lambda entry, reader: reader.find_ability(entry, False)
)
ABILITIES_BY_NAME: Final[Kind] = Kind(
    shapes.ListOf(shapes.NAMED),
    lambda given, _: list(map(name_of, given.values())),
    _read_given,
)
