"""The shapes of the plain data in saves and updates. They check it, and packets follow them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any, Final

from gameplay_tags.limits import MAX_COUNT

LATEST_TICK: Final = 2**90


class Shape:
    def fault(self, value: Any) -> str | None:
        """None if the value has this shape. Otherwise the path of keys to the bad part."""
        raise NotImplementedError


class Scalar(Shape):
    def __init__(self, form: str, test: Callable[[Any], bool]) -> None:
        self.form = form
        """How a packet holds it."""
        self.test = test

    def fault(self, value: Any) -> str | None:
        return None if self.test(value) else ""


class ListOf(Shape):
    def __init__(self, item: Shape, least: int = 0) -> None:
        self.item, self.least = item, least

    def fault(self, value: Any) -> str | None:
        if type(value) is not list or len(value) < self.least:
            return ""
        for number, item in enumerate(value):
            if (fault := self.item.fault(item)) is not None:
                return f" number {number + 1}{fault}"
        return None


class TableOf(Shape):
    """A dict. With ``may_go``, a value of None means that the entry was removed."""

    def __init__(self, key: Scalar, value: Shape, may_go: bool = False) -> None:
        self.key, self.value, self.may_go = key, value, may_go

    def fault(self, value: Any) -> str | None:
        if not isinstance(value, (dict, Mapping)):
            return ""
        for key, item in value.items():
            fault = None if item is None and self.may_go else self.value.fault(item)
            if fault is not None or not self.key.test(key):
                return f' "{key}"{fault or ""}'
        return None


class Entry(Shape):
    """A dict with known keys. Those that are not ``required`` may be left out."""

    def __init__(
        self, fields: Mapping[str, Shape], required: Collection[str], unsent: Collection[str] = ()
    ) -> None:
        self.fields, self.required, self.unsent = dict(fields), list(required), list(unsent)

    def plus(self, fields: Mapping[str, Shape], required: Collection[str] = ()) -> Entry:
        return Entry({**self.fields, **fields}, [*self.required, *required], self.unsent)

    def fault(self, value: Any) -> str | None:
        if not isinstance(value, (dict, Mapping)):
            return ""
        for key in self.required:
            if key not in value:
                return f' "{key}"'
        for key, item in value.items():
            if (fault := self.fields[key].fault(item) if key in self.fields else "") is not None:
                return f' "{key}"{fault}'
        return None


def is_number(value: Any) -> bool:
    return (type(value) is float or type(value) is int) and -1.7e308 < value < 1.7e308


def _is_ticks(value: Any) -> bool:
    return type(value) is int and bool(abs(value) < LATEST_TICK)


FLAG: Final = Scalar("flag", lambda value: type(value) is bool)
SERIAL: Final = Scalar("count", lambda value: type(value) is int and 0 <= value < 2**53)
COUNT: Final = Scalar("count", lambda value: type(value) is int and 0 <= value <= MAX_COUNT)
NUMBER: Final = Scalar("number", is_number)
NUMBER_OR_NONE: Final = Scalar("number", lambda value: value is None or is_number(value))
SECONDS: Final = Scalar("number", lambda value: value is None or (is_number(value) and value >= 0))
MOMENT: Final = Scalar("moment", _is_ticks)
WORD: Final = Scalar("word", lambda value: type(value) is str)
TAG: Final = Scalar("tag", WORD.test)
ACTOR: Final = Scalar("actor", lambda value: value is None or type(value) in (str, int))
ANYTHING: Final = Scalar("nothing", lambda _: True)
NAMED: Final = Entry({"name": WORD, "variant": WORD}, ["name"])
