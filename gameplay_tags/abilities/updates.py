"""The shape of what an authority tells its replicas."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.save_format import CAST_FIELDS, EFFECT_FIELDS, is_number
from gameplay_tags.errors import quote

Update: TypeAlias = dict[str, Any]
"""Plain data for ``Mirror.apply``. docs/networking.md gives its shape."""

UNSENT = {"next_tick": None, "timer": 0, "payload": None, "released": False, "held": False}
"""The fields of a saved effect or cast that an update leaves out, and what stands in for them."""

_Test: TypeAlias = Callable[[Any], bool]
_is_flag, _is_actor, _is_name = (EFFECT_FIELDS[key] for key in ("on", "source", "name"))


def _is_bound(number: object) -> bool:
    return number is None or is_number(number)


def _is_names(names: object) -> bool:
    return isinstance(names, list) and all(map(_is_name, names))


def _row_of(*tests: _Test) -> _Test:
    def is_row(row: Any) -> bool:
        is_sized = isinstance(row, list) and len(row) == len(tests)
        return is_sized and all(test(one) for test, one in zip(tests, row, strict=True))

    return is_row


def _table_of(kind: type, test: _Test) -> _Test:
    """In each table, None says that the entry has gone."""
    return lambda table: (
        isinstance(table, dict)
        and all(type(key) is kind and (one is None or test(one)) for key, one in table.items())
    )


def _table_by_id(fields: Mapping[str, _Test]) -> _Test:
    tests = {key: test for key, test in fields.items() if key not in UNSENT}

    def is_entry(entry: Any) -> bool:
        has_fields = isinstance(entry, dict) and entry.keys() == tests.keys()
        return has_fields and all(test(entry[key]) for key, test in tests.items())

    is_table = _table_of(int, is_entry)
    return lambda table: (
        is_table(table) and all(one is None or one["id"] == key for key, one in table.items())
    )


_is_burst = _row_of(_is_name, is_number, _is_actor, _is_actor)
_TESTS: dict[str, _Test] = {
    "time": CAST_FIELDS["started"],
    "whole": _is_flag,
    "closed": _is_flag,
    "tags": _table_of(str, lambda count: type(count) is int and count >= 0),
    "attributes": _table_of(str, _row_of(is_number, is_number, _is_bound, _is_bound)),
    "abilities": _is_names,
    "effects": _table_by_id(EFFECT_FIELDS),
    "casts": _table_by_id(CAST_FIELDS | {"ended": _is_flag, "interrupted_by": _is_names}),
    "bursts": lambda bursts: isinstance(bursts, list) and all(map(_is_burst, bursts)),
}


def check_update(update: Any) -> None:
    if not isinstance(update, dict) or "time" not in update:
        raise RuleError('The update is damaged: it has no valid "time".')
    for key, value in update.items():
        if key not in _TESTS or not _TESTS[key](value):
            raise RuleError(f"The update is damaged: it has no valid {quote(str(key))}.")
