"""What may stand at a cursor in a rule file, as the rules' JSON Schema says."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, TypeAlias

from gameplay_tags.abilities import rule_schema
from gameplay_tags.authoring.lsp.half_typed import PROBE, unfinished
from gameplay_tags.authoring.scanning import KeyPath, TextFile, delimited_values, toml_values

_Schema: TypeAlias = dict[str, Any]
_NOUNS = ("ability", "effect", "actor")


@dataclass
class Expected:
    takes_tags: bool = False
    fields: dict[str, str] = field(default_factory=dict)
    """Each with its description."""
    choices: list[str] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    """The sections, such as "effect", whose entries may be named here."""


def expected_in_toml(before: str) -> Expected:
    """``before`` ends where the word at the cursor begins."""
    earlier, _, line = before.rpartition("\n")
    if (here := unfinished(line)) is None:
        return Expected()
    ending = "]" if line.lstrip().startswith("[") and "=" not in line else "=0"
    probe = PROBE.replace(".", "")
    text = f"{earlier}\n{here.head}{probe}{here.quote}{ending}"
    for value in toml_values(text):
        if value.text == probe:
            return _keys_in(value.path[:-1]) if value.is_key else _values_at(value.path)
    return Expected()


def expected_in_table(before: str, after: str) -> Expected:
    """``after`` starts where the word at the cursor ends."""
    rows = delimited_values(before + PROBE + after)
    header = next((row for row in rows if row[min(row)].text.lower() in _NOUNS), None)
    for row in rows if header else ():
        for column in [column for column, cell in row.items() if PROBE in cell.text]:
            assert header is not None
            entry, typed = (header[min(header)].text.lower(), ""), row[column].text.split(PROBE)[0]
            if row is header:
                return _keys_in((*entry, *_keys_of(typed)))
            if column in header and column != min(header):
                expected = _values_at((*entry, *_keys_of(header[column].text)))
                expected.takes_tags |= "{" in typed  # An inline table of TOML.
                return expected
    return Expected()


@lru_cache(maxsize=256)
def entries_in(data: bytes, source: str) -> list[KeyPath]:
    """The section and the name of each entry in a rule file, even in a broken one."""
    text = TextFile(data, source).text
    if not source.lower().endswith(".csv"):
        return list(dict.fromkeys(value.path[:2] for value in toml_values(text) if value.is_key))
    firsts = [row[min(row)].text for row in delimited_values(text)]
    start = next((n for n, first in enumerate(firsts) if first.lower() in _NOUNS), len(firsts))
    return [(firsts[start].lower(), name) for name in firsts[start + 1 :]]


def _keys_of(title: str) -> list[str]:
    first, _, rest = title.strip().partition(".")
    return list(filter(None, [first.lower().replace(" ", "_"), rest]))


def _keys_in(path: KeyPath) -> Expected:
    expected = Expected()
    for _, shape in _shapes_at(path):
        expected.takes_tags |= "propertyNames" in shape
        for name, inner in shape.get("properties", {}).items():
            expected.fields[name] = inner.get("description", "")
    return expected


def _values_at(path: KeyPath) -> Expected:
    expected = Expected()
    for name, shape in _shapes_at(path):
        expected.takes_tags |= name in ("tag", "formula")
        expected.choices += [shape["const"]] if "const" in shape else shape.get("enum", [])
        if name.endswith("_name"):
            expected.sections.append(name.removesuffix("_name"))
    return expected


def _shapes_at(path: KeyPath) -> list[tuple[str, _Schema]]:
    """Each shape that is allowed there, with the name of its definition, if it has one."""
    shapes = list(_alternatives([_schema()]))
    for step in path:
        if isinstance(step, int):
            inner = [shape.get("items") for _, shape in shapes]
        else:
            inner = [
                shape.get("properties", {}).get(step) or shape.get("additionalProperties")
                for _, shape in shapes
            ]
        shapes = list(_alternatives({id(one): one for one in inner if one}.values()))
    return shapes


def _alternatives(shapes: Iterable[_Schema], name: str = "") -> Iterator[tuple[str, _Schema]]:
    for shape in shapes:
        if "$ref" in shape:
            named = shape["$ref"].rpartition("/")[2]
            yield from _alternatives([_schema()["definitions"][named]], named)
        elif "anyOf" in shape:
            yield from _alternatives(shape["anyOf"])
        else:
            yield name, shape


@cache
def _schema() -> _Schema:
    return rule_schema([])
