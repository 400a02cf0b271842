"""The shape of what an authority tells its replicas."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

from ..errors import quote
from .errors import RuleError
from .save_format import CAST_FIELDS, EFFECT_FIELDS, is_number

Update: TypeAlias = dict[str, Any]
"""Plain data for ``Mirror.apply``. docs/networking.md gives its shape."""

UNSENT = {"next_tick": None, "timer": 0, "payload": None, "released": False, "held": False}
"""The fields of a saved effect or cast that an update leaves out, and what stands in for them."""


_TABLE_KEYS = {"tags": str, "attributes": str, "effects": int, "casts": int}


def check_update(update: Any) -> None:
    def is_row(row: Any, *tests: Callable[[Any], bool]) -> bool:
        is_sized = isinstance(row, list) and len(row) == len(tests)
        return is_sized and all(test(one) for test, one in zip(tests, row, strict=True))

    def is_names(names: object) -> bool:
        return isinstance(names, list) and all(type(name) is str for name in names)

    def is_bound(number: object) -> bool:
        return number is None or is_number(number)

    def is_running(fields: Mapping[str, Any], number: int, entry: Any) -> bool:
        if not isinstance(entry, dict):
            return entry is None
        whole = UNSENT | entry
        is_valid = all(key in whole and test(whole[key]) for key, test in fields.items())
        return is_valid and entry["id"] == number

    is_flag, is_actor = EFFECT_FIELDS["on"], EFFECT_FIELDS["source"]
    cast_fields = CAST_FIELDS | {"ended": is_flag, "interrupted_by": is_names}
    entry_tests: dict[str, Callable[[Any, Any], bool]] = {
        "tags": lambda _, count: count is None or type(count) is int,
        "attributes": lambda _, row: (
            row is None or is_row(row, is_number, is_number, is_bound, is_bound)
        ),
        "effects": partial(is_running, EFFECT_FIELDS),
        "casts": partial(is_running, cast_fields),
    }
    if not isinstance(update, dict) or not CAST_FIELDS["started"](update.get("time")):
        raise RuleError('The update is damaged: it has no valid "time".')
    for key, value in update.items():
        if key in _TABLE_KEYS:
            is_valid = isinstance(value, dict) and all(
                type(name) is _TABLE_KEYS[key] and entry_tests[key](name, one)
                for name, one in value.items()
            )
        elif key == "bursts":
            is_valid = isinstance(value, list) and all(
                is_row(row, EFFECT_FIELDS["name"], is_number, is_actor, is_actor) for row in value
            )
        elif key == "abilities":
            is_valid = is_names(value)
        else:
            is_valid = key == "time" or (key in ("whole", "closed") and is_flag(value))
        if not is_valid:
            raise RuleError(f"The update is damaged: it has no valid {quote(str(key))}.")
