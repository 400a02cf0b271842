"""The kinds of field that definitions have. Python, rule files and the schema all go by them."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import field
from functools import partial
from graphlib import CycleError, TopologicalSorter
from types import MappingProxyType
from typing import Any, Final, Generic, NamedTuple, TypeVar

from gameplay_tags.abilities.definitions.amounts import (
    ENDLESS,
    Modifier,
    StoredAmount,
    as_amount,
    as_chance,
    as_duration,
    as_number,
)
from gameplay_tags.abilities.definitions.areas import Area
from gameplay_tags.abilities.definitions.descriptions import as_description, names_in_description
from gameplay_tags.abilities.definitions.formulas import Formula
from gameplay_tags.abilities.definitions.tunes import Tune
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.callbacks import is_async
from gameplay_tags.containers import NamedTags
from gameplay_tags.errors import ArgumentTypeError, quote
from gameplay_tags.limits import MAX_STACKS
from gameplay_tags.queries import QueryLike, TagQuery, as_query
from gameplay_tags.tag import GameplayTag, check_name, did_you_mean, name_of

HIT_OCCASIONS: Final = ("dealt", "taken", "killed", "died")
OCCASIONS: Final = (*HIT_OCCASIONS, "cast", "immune", "expired")
"""What a reaction can be ``on``, besides an event."""
PARTS: Final = ("missile", "aura")
"""The kinds of field that hold one record with fields of its own."""

_Given = TypeVar("_Given")
_Kept = TypeVar("_Kept")


class Stored(Generic[_Given, _Kept]):
    """For type checkers: a field whose constructor takes one type, and which then holds another."""

    def __get__(self, instance: object, owner: object) -> _Kept:
        raise NotImplementedError

    def __set__(self, instance: object, value: _Given) -> None:
        raise NotImplementedError


class Field(NamedTuple):
    """The description of one declared field."""

    kind: str
    summary: str
    default: Any
    """The default, already converted to its stored form."""
    choices: tuple[str, ...]
    convert: Callable[[Any], Any]


def declare_field(kind: str, summary: str, default: Any = None, choices: Iterable[str] = ()) -> Any:
    """A dataclass field of one of the kinds below."""
    options = tuple(choices)
    convert = partial(_choice, options) if options else _CONVERTERS[kind]
    return field_for(Field(kind, summary, convert(default), options, convert))


def field_for(about: Field) -> Any:
    return field(default_factory=lambda: about.default, metadata={"about": about}, repr=False)


def names_in_field(kind: str, value: Any) -> tuple[str, ...]:
    """The tag names in a field's stored value, without those of linked definitions."""
    if kind == "costs":
        return (*value, *names_in_field("modifiers", value.values()))
    if kind == "numbers":
        return names_in_field("modifiers", [one for some in value.values() for one in some])
    if kind == "description":
        return tuple(name for name, _ in names_in_description(value))
    if kind == "sheet":
        return (*value, *names_in_field("reactions", value.values()))
    if kind in PARTS:
        return () if value is None else tuple(value.tag_names)
    if kind == "tag":
        return () if value is None else (value,)
    if kind == "reactions":
        return tuple(name for reaction in value for name in reaction.tag_names)
    if kind == "occasion":
        return () if value in OCCASIONS or value is None else (value,)
    parts = value if kind in ("modifiers", "tunes") else [value]
    return tuple(name for part in parts for name in getattr(part, "names", ()))


def _choice(options: tuple[str, ...], value: object) -> str:
    if value not in options:
        listed = " or ".join(map(quote, options))
        raise RuleError(f"Expected {listed}, not {reprlib.repr(value)}.")
    return options[options.index(value)]


def _condition(condition: QueryLike | None) -> TagQuery | None:
    return None if condition is None else as_query(condition)


def _count(value: object) -> object:
    if value is not None and (type(value) is not int or not 1 <= value <= MAX_STACKS):
        raise RuleError(
            f"Expected a whole number from 1 to {MAX_STACKS:,}, not {reprlib.repr(value)}."
        )
    return value


def as_rank(value: object) -> int:
    if type(value) is not int or not 1 <= value <= MAX_STACKS:
        raise RuleError(f"A rank is a whole number from 1 up, not {reprlib.repr(value)}.")
    return value


def _area(value: object) -> object:
    if value is not None and not isinstance(value, Area):
        raise ArgumentTypeError("Expected what circle(), cone(), line() or chain() gives.")
    return value


def _record(noun: str, value: object) -> object:
    if value is not None and getattr(value, "_noun", "") != noun:
        article = "an" if noun[0] in "ae" else "a"
        raise ArgumentTypeError(f"Expected {article} {noun.title()}, not {type(value).__name__}.")
    return value


def _distance(value: Any) -> StoredAmount | None:
    distance = value if value is None or value == ENDLESS else as_amount(value)
    if isinstance(distance, float) and distance < 0:
        raise RuleError(f"Expected a distance from 0 up, not {distance:g}.")
    return distance


def _seconds(value: object) -> float:
    if (seconds := as_number(value, "seconds as a number")) < 0:
        raise RuleError(f"Expected seconds from 0 up, not {seconds:g}.")
    return seconds


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ArgumentTypeError(f"Expected true or false, not {reprlib.repr(value)}.")
    return value


def _several(given: object, is_right: Callable[[Any], bool], expected: str) -> tuple[Any, ...]:
    listed = tuple(given) if isinstance(given, Iterable) else () if given is None else (given,)
    if not all(map(is_right, listed)):
        raise ArgumentTypeError(f"Expected {expected}.")
    return listed


def _definitions(noun: str, given: object) -> tuple[Any, ...]:
    return _several(
        given, lambda one: getattr(one, "_noun", "") == noun, f"{noun.title()} definitions"
    )


def _cooldowns(given: object) -> tuple[Any, ...]:
    effects = _definitions("effect", given)
    if not all(effect.grants for effect in effects):
        raise RuleError("A cooldown is an effect that grants a tag. See cooldown().")
    return effects


def _modifiers(given: object) -> tuple[Any, ...]:
    expected = "what add(), percent(), multiply() or override() gives"
    return _several(given, lambda one: isinstance(one, Modifier), expected)


def misspelt_occasion(word: str) -> str:
    """A sentence that suggests an occasion, if the word is more likely a typo than an event."""
    return did_you_mean(word, OCCASIONS) if word.islower() else ""


def _occasion(value: Any) -> str | None:
    if value is None or value in OCCASIONS:
        return value  # type: ignore[no-any-return]
    if isinstance(value, str) and (hint := misspelt_occasion(value)):
        raise RuleError(f"Expected {', '.join(OCCASIONS)} or an event's tag.{hint}")
    return check_name(name_of(value))


def _numbers(given: object) -> Mapping[str, tuple[StoredAmount, ...]]:
    """Each named number's amounts by rank, sorted so that it follows the numbers that it reads."""
    numbers, needs = {}, {}
    for name, amounts in _table(given).items():
        if not isinstance(name, str) or not name.isidentifier():
            raise RuleError(f"{name!r} cannot be written in a formula. Use letters, digits and _.")
        listed = amounts if isinstance(amounts, (list, tuple)) else [amounts]
        if not listed:
            raise RuleError(f"The list of {quote(name)} is empty.")
        numbers[name] = tuple(map(as_amount, listed))
        needs[name] = [one for one in values_read_by(numbers[name]) if one != name]
    try:
        order = list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise RuleError(
            f"These read each other in a cycle: {' -> '.join(error.args[1])}."
        ) from None
    return MappingProxyType({name: numbers[name] for name in order if name in numbers})


def values_read_by(amounts: Iterable[object]) -> list[str]:
    formulas = [amount for amount in amounts if isinstance(amount, Formula)]
    return [one.name for formula in formulas for one in formula.inputs if one.whose == "values"]


def _coroutine(function: object) -> object:
    if function is not None and not callable(function):
        raise ArgumentTypeError(f"Expected a function, not {type(function).__name__}.")
    return function


def _hook(function: object) -> object:
    if is_async(function):
        raise RuleError(
            'A hook cannot be async. To wait, give the function to an ability\'s "run".'
        )
    return _coroutine(function)


def _table(value: object) -> Mapping[Any, Any]:
    if not isinstance(value, Mapping):
        raise ArgumentTypeError(f"Expected a table, not {type(value).__name__}.")
    return value


def _costs(given: object) -> Mapping[str, StoredAmount]:
    costs = _table(given).items()
    return MappingProxyType({check_name(name_of(tag)): as_amount(cost) for tag, cost in costs})


def _ranges(given: object) -> Mapping[str, tuple[float, float]]:
    ranges = {}
    for name, bounds in _table(given).items():
        if not isinstance(name, str) or not isinstance(bounds, (tuple, list)) or len(bounds) != 2:
            raise RuleError(f"Expected a name with its lowest and highest value, for {name!r}.")
        low, high = ranges[name] = as_number(bounds[0]), as_number(bounds[1])
        if low > high:
            raise RuleError(f"The lowest value of {quote(name)} is above its highest.")
    return MappingProxyType(ranges)


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return tuple(map(_frozen, value)) if type(value) in (list, tuple) else value


def thawed(value: Any) -> Any:
    """A stored value in a form that pickles, and that its field takes again."""
    if isinstance(value, Mapping):
        return {key: thawed(item) for key, item in value.items()}
    if type(value) is tuple:
        return tuple(map(thawed, value))
    return value.names if isinstance(value, NamedTags) else value


def _level(value: object) -> float | Formula | None:
    if value is None:
        return None
    if isinstance(value, (str, Formula, GameplayTag)):
        return Formula(str(value), own=True)
    return as_number(value, "a number or a formula")


_CONVERTERS: Mapping[str, Callable[[Any], Any]] = {
    "tags": NamedTags,
    "condition": _condition,
    "duration": as_duration,
    "count": _count,
    "flag": _flag,
    "effects": partial(_definitions, "effect"),
    "abilities": partial(_definitions, "ability"),
    "cooldowns": _cooldowns,
    "modifiers": _modifiers,
    "reactions": partial(_definitions, "reaction"),
    "tunes": lambda given: _several(given, lambda one: isinstance(one, Tune), "what tune() gives"),
    "tag": lambda tag: None if tag is None else check_name(name_of(tag)),
    "ranks": lambda given: MappingProxyType({k: as_rank(n) for k, n in _table(given).items()}),
    "description": as_description,
    "area": _area,
    **{noun: partial(_record, noun) for noun in (*PARTS, "effect")},
    "distance": _distance,
    "seconds": _seconds,
    "occasion": _occasion,
    "amount": lambda value: None if value is None else as_amount(value),
    "chance": as_chance,
    "numbers": _numbers,
    "costs": _costs,
    "ranges": _ranges,
    "level": _level,
    "hook": _hook,
    "coroutine": _coroutine,
    "data": lambda value: _frozen(_table(value)),
}
