"""What to offer at a cursor."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple

from gameplay_tags.authoring.check import Checker
from gameplay_tags.authoring.lsp.half_typed import certainty_in_data, certainty_in_python
from gameplay_tags.authoring.lsp.live import LiveProject
from gameplay_tags.authoring.lsp.rule_places import (
    Expected,
    entries_in,
    expected_in_table,
    expected_in_toml,
)
from gameplay_tags.authoring.scanning import RULE_PREFIX, Certainty
from gameplay_tags.errors import RegistryError
from gameplay_tags.limits import MAX_NAME_LENGTH

_MOST_TAGS = 100
_NAME_PART = re.compile(r"[\w.]*")
_FORMULA_SIDE = re.compile(f"(?:{RULE_PREFIX})?")
_JSON_KEY = re.compile(r'(?:^|[{,])\s*"$')


class Offer(NamedTuple):
    kind: Literal["tag", "field", "entry", "choice"]
    text: str
    description: str
    span: tuple[int, int]
    """What it replaces."""


def word_around(text: str, offset: int) -> tuple[int, int]:
    """The span of the letters, digits and dots at an offset."""
    behind = _NAME_PART.match(text[max(0, offset - 2 * MAX_NAME_LENGTH) : offset][::-1])
    ahead = _NAME_PART.match(text, offset)
    assert behind is not None
    assert ahead is not None
    return offset - behind.end(), ahead.end()


def offers_at(live: LiveProject, path: Path, text: str, offset: int) -> list[Offer]:
    start, end = word_around(text, offset)
    before, certainty = text[:start], Certainty.POSSIBLE
    offers: list[Offer] = []
    if live.project.is_rule_file(path):
        is_table = path.suffix.lower() == ".csv"

        def expected_at(at: int) -> Expected:
            head = text[:at]
            return expected_in_table(head, text[end:]) if is_table else expected_in_toml(head)

        expected = expected_at(start)
        certainty = Certainty.CERTAIN if expected.takes_tags else certainty
        offers += [Offer("choice", one, "", (start, end)) for one in expected.choices]
        offers += [Offer("entry", *one, (start, end)) for one in _entries(live, expected.sections)]
        last_part = max(start, text.rfind(".", start, offset) + 1)
        fields = (expected if last_part == start else expected_at(last_part)).fields
        offers += [Offer("field", *one, (last_part, end)) for one in fields.items()]
    elif path.suffix.lower() in (".py", ".pyw"):
        if (in_string := certainty_in_python(before, path)) is None:
            return []
        certainty = in_string
    elif live.project.is_editable(path):
        line = before[before.rfind("\n") + 1 :]
        is_name = _JSON_KEY.search(line) if path.suffix == ".json" else "#" not in line
        certainty = Certainty.CERTAIN if is_name else certainty
    else:
        certainty = certainty_in_data(before, path)
    if (side := _FORMULA_SIDE.match(text, start, offset)) and side[0][
        :-1
    ] not in live.checker.known:
        start = side.end()
    tags = _tags(live, text[start:offset], certainty)
    return offers + [Offer("tag", *one, (start, end)) for one in islice(tags, _MOST_TAGS)]


def _tags(live: LiveProject, typed: str, certainty: Certainty) -> Iterator[tuple[str, str]]:
    """Names that start with the typed text, then those that contain it.

    Where a tag is less likely, more must be typed first.
    """
    snapshot, folded = live.registry.snapshot, typed.lower()
    is_sure = certainty >= Certainty.NAMED
    if not (is_sure or "." in typed or (typed and certainty is Certainty.LIKELY)):
        return
    names = _shallowest_first(live.checker)
    starting = (name for lower, name in names if lower.startswith(folded))
    holding = (name for lower, name in names if is_sure and lower.find(folded) > 0)
    for name in chain(starting, holding):
        tag = snapshot.find(name)
        if tag is None or not any(map(snapshot.flags, tag.path)):
            yield name, snapshot.description(tag) if tag else ""


@lru_cache(maxsize=4)
def _shallowest_first(checker: Checker) -> list[tuple[str, str]]:
    names = sorted(sorted(checker.known), key=lambda name: name.count("."))
    return [(name.lower(), name) for name in names]


def _entries(live: LiveProject, sections: list[str]) -> Iterator[tuple[str, str]]:
    for path in live.rule_files() if sections else ():
        with suppress(RegistryError):
            source = live.project.label(path)
            for section, *name in entries_in(live.project.read(path), source):
                if name and section in sections:
                    yield str(name[0]), f"{section} in {source}"
