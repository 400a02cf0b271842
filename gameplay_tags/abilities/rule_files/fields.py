"""The values of a rule file, as the constructors of definitions take them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeAlias

from gameplay_tags.abilities.definitions import (
    ENDLESS,
    OCCASIONS,
    AbilityGroup,
    Attribute,
    Aura,
    FieldError,
    Formula,
    Missile,
    Modifier,
    Operation,
    Reaction,
    Record,
    chain,
    circle,
    cone,
    cooldown,
    field_table,
    in_order_of_need,
    line,
    misspelt_occasion,
    modifier,
    tune,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.rule_files.mentions import Mention, Mistake, Path
from gameplay_tags.errors import GameplayTagError, quote
from gameplay_tags.limits import MAX_SEGMENTS
from gameplay_tags.queries import TagRequirements
from gameplay_tags.tag import did_you_mean

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import Cast
    from gameplay_tags.abilities.effects import ActiveEffect

Hooks: TypeAlias = Mapping[str, Callable[["ActiveEffect"], object] | Callable[["Cast"], object]]
"""The functions that a rule file may name."""
MODIFIER_OPTIONS = {
    **dict.fromkeys(("when", "against", "versus"), "condition"),
    **dict.fromkeys(("marks", "strongest_of", "spends"), "tags"),
    "chance": "chance",
}
COOLDOWN_KEYS = {
    "tag": "tag",
    "seconds": "duration",
    "charges": "amount",
    "starts": "",
    "clock": "tag",
}
TUNE_KEYS = {"number": "", "of": "condition"} | dict.fromkeys(
    list(map(str, Operation))[:4], "amount"
)
_SHAPES: Mapping[str, tuple[Callable[..., object], list[str]]] = {
    "circle": (circle, []),
    "cone": (cone, ["degrees"]),
    "line": (line, ["width"]),
    "chain": (chain, ["leap"]),
}
AREA_KEYS = dict.fromkeys([*_SHAPES, "degrees", "width", "leap", "most"], "amount")


class AlreadyReportedError(RuleError):
    """An entry depends on another entry, whose mistake has already been reported."""


class FieldReader:
    """Reads the fields of one table at a time. If ``hooks`` is None, any hook name is accepted."""

    def __init__(self, hooks: Hooks | None) -> None:
        self.mistakes: list[Mistake] = []
        self.mentions: list[Mention] = []
        self._hooks = hooks
        self._source = ""
        self._reactions: list[tuple[Reaction, dict[str, tuple[str, list[str]]]]] = []
        """Reactions to link later, each with the section and names that each field refers to."""

    def _linked(self, noun: str, name: object) -> object:
        raise NotImplementedError

    def _names_of(self, noun: str) -> Collection[str]:
        raise NotImplementedError

    def _mention(self, mention: Mention) -> None:
        self.mentions.append(mention._replace(source=self._source))

    def _mistake(self, path: Path, message: str) -> None:
        self.mistakes.append(Mistake(path, message, self._source))

    def _sheet(self, path: Path, place: str, table: object) -> Mapping[str, Attribute]:
        sheet = {}
        if not isinstance(table, dict):
            message = f"{place}: Expected a table. Write [attributes.NAME]."
            self._mistake(path, message)
            return {}
        for at, tag, given in by_tag(path, table, Attribute):
            title = f"{place}, attribute {quote(tag)}"
            self._mention(Mention(at, tag, "tag", title, is_key=True))
            if isinstance(given, dict):
                sheet[tag] = self._build(Attribute, (), title, at, given)
            else:
                sheet[tag] = self._build(Attribute, (), title, at, {"base": given}, is_bare=True)
        levels = {tag: (one.base, one.min, one.max) for tag, one in sheet.items() if one}
        needs = {
            t: [n for f in some if isinstance(f, Formula) for n in f.names]
            for t, some in levels.items()
        }
        try:
            in_order_of_need(needs)
        except RuleError as error:
            self._mistake(path, f"{place}: {error}")
        return MappingProxyType(sheet)

    def _build(
        self,
        kind: type[Record],
        arguments: tuple[str, ...],
        title: str,
        path: Path,
        table: object,
        *,
        is_bare: bool = False,
    ) -> Any:
        if not isinstance(table, dict):
            self._mistake(path, f"{title}: Expected a table of fields.")
            return None
        fields, values = field_table(kind), {}
        for key, value in table.items():
            place, at = f"{title}, field {quote(key)}", path if is_bare else (*path, key)
            try:
                about = fields[choose(key, fields, "field")]
                values[key] = about.convert(self._convert(about.kind, value, at, place))
            except AlreadyReportedError:
                pass
            except GameplayTagError as error:
                self._mistake(at, f"{place}: {error}")
        try:
            return kind(*arguments, **values) if len(values) == len(table) else None
        except FieldError as error:
            message = f"{title}, field {quote(error.field)}: {error.cause}"
            self._mistake((*path, error.field), message)
        except GameplayTagError as error:
            self._mistake(path, f"{title}: {error}")
        return None

    def _convert(self, kind: str, value: Any, path: Path, place: str) -> object:
        """A TOML value as the constructor takes it."""
        match kind, value:
            case "hook" | "coroutine", _:
                return self._hook(value)
            case "effects", _:
                return [self._linked("effect", name) for _, name in _items(path, value)]
            case "abilities", _:
                return [self._linked("ability", name) for _, name in _items(path, value)]
            case "cooldowns", _:
                return [self._cooldown(one, at, place) for at, one in _items(path, value)]
            case "modifiers", _:
                return [self._modifier(one, at, place) for at, one in _items(path, value)]
            case "reactions", _:
                return [self._reaction(one, at, place) for at, one in _items(path, value)]
            case "occasion", str() if value not in OCCASIONS and not misspelt_occasion(value):
                self._mention(Mention(path, value, "tag", place))
            case "numbers", dict():
                return {
                    name: [
                        self._convert("amount", one, at, place)
                        for at, one in _items((*path, name), amounts)
                    ]
                    for name, amounts in value.items()
                }
            case "costs", dict():
                costs = list(by_tag(path, value, None))
                for at, tag, _ in costs:
                    self._mention(Mention(at, tag, "tag", place, is_key=True))
                return {tag: self._convert("amount", cost, at, place) for at, tag, cost in costs}
            case "condition", dict():
                for key, part in value.items():
                    choose(key, ["required", "blocked", "query"], "key")
                    self._convert(
                        "condition" if key == "query" else "tags", part, (*path, key), place
                    )
                return TagRequirements(**value)
            case "condition", str():
                self._mention(Mention(path, value, "query", place))
            case "tags", dict():
                raise RuleError("Expected a tag name or a list of them.")
            case "tags" | "tag", _:
                for at, name in _items(path, value):
                    if isinstance(name, str):
                        self._mention(Mention(at, name, "tag", place))
            case "description", str():
                self._mention(Mention(path, value, "description", place))
            case "area", _:
                return self._area(value, path, place)
            case "missile" | "aura", _:
                record = self._build(Aura if kind == "aura" else Missile, (), place, path, value)
                if record is None:
                    raise AlreadyReportedError
                return record
            case "effect", _:
                return self._linked("effect", value)
            case "tunes", _:
                return [self._tune(one, at, place) for at, one in _items(path, value)]
            case "sheet", _:
                count, sheet = len(self.mistakes), self._sheet(path, place, value)
                if len(self.mistakes) > count:
                    raise AlreadyReportedError
                return sheet
            case "duration" | "distance", "endless":
                return ENDLESS
            case "amount" | "chance" | "distance" | "duration", {"hook": name} if len(value) == 1:
                return self._hook(name)
            case "amount" | "chance" | "distance" | "duration" | "level", str():
                self._mention(Mention(path, value, "formula", place, is_own=kind == "level"))
        return value

    def _hook(self, name: object) -> object:
        if self._hooks is None and isinstance(name, str):
            return str
        return (self._hooks or {})[choose(name, self._hooks or (), "hook")]

    def _reaction(self, given: Any, path: Path, place: str) -> object:
        if not isinstance(given, dict):
            raise RuleError('Expected a table, such as { on = "taken", apply = "prick" }.')
        links = {
            field: (
                noun,
                [choose(n, self._names_of(noun), noun) for _, n in _items(path, given[field])],
            )
            for field, noun in (("apply", "effect"), ("activate", "ability"))
            if field in given
        }
        fields = {key: value for key, value in given.items() if key not in links}
        if (reaction := self._build(Reaction, (), place, path, fields)) is None:
            raise AlreadyReportedError
        self._reactions.append((reaction, links))
        return reaction

    def _cooldown(self, given: Any, path: Path, place: str) -> object:
        if isinstance(given, str):
            return self._linked("effect", given)
        parts = self._parts(given, COOLDOWN_KEYS, path, place)
        if not {"tag", "seconds"} <= parts.keys():
            raise RuleError("Expected an effect's name, or { tag = ..., seconds = ... }.")
        try:
            return cooldown(**parts)
        except FieldError as error:
            cause = error.cause if parts["seconds"] else "A cooldown needs some seconds."
            raise RuleError(cause) from None

    def _area(self, given: Any, path: Path, place: str) -> object:
        parts = self._parts(given, AREA_KEYS, path, place)
        for shape, (make, spread) in _SHAPES.items():
            if parts.keys() - {"most"} == {shape, *spread}:
                return make(parts.pop(shape), **parts)
        raise RuleError(
            "Expected { circle = 3 }, { cone = 4, degrees = 110 }, { line = 12, width = 2 } or "
            "{ chain = 5, leap = 7 }."
        )

    def _tune(self, given: Any, path: Path, place: str) -> object:
        if "number" not in (parts := self._parts(given, TUNE_KEYS, path, place)):
            raise RuleError(
                'Expected { number = "cooldown", of = "Ability.Spell", percent = -15 }.'
            )
        return tune(**parts)

    def _parts(
        self, given: Any, kinds: Mapping[str, str], path: Path, place: str
    ) -> dict[str, Any]:
        return {
            key: self._convert(kinds[choose(key, kinds, "key")], part, (*path, key), place)
            for key, part in (given.items() if isinstance(given, dict) else ())
        }

    def _modifier(self, given: Any, path: Path, place: str) -> Modifier:
        keys = ["attribute", *map(str, Operation), *MODIFIER_OPTIONS]
        chosen = [choose(key, keys, "key") for key in given] if isinstance(given, dict) else []
        operations = [operation for operation in Operation if operation in chosen]
        if "spends" in chosen and not operations:
            given, operations = given | {"absorb": "endless"}, [Operation.ABSORB]
        if "attribute" not in chosen or len(operations) != 1:
            raise RuleError(
                'Expected { attribute = "Stat.Speed", percent = 30 }, with one of '
                f"{', '.join(Operation)}."
            )
        kinds = {
            "attribute": "tags",
            operations[0]: "amount",
            "absorb": "duration",
            **MODIFIER_OPTIONS,
        }
        parts: dict[str, Any] = {
            key: self._convert(kinds[key], part, (*path, key), place) for key, part in given.items()
        }
        return modifier(operations[0], amount=parts.pop(operations[0]), **parts)


def _items(path: Path, value: object) -> list[tuple[Path, Any]]:
    """The items of a list with their paths. Anything else is a list of one."""
    if isinstance(value, list):
        return [((*path, position), item) for position, item in enumerate(value)]
    return [(path, value)]


def by_tag(
    path: Path, table: dict[str, Any], kind: type[Record] | None, above: str = ""
) -> Iterator[tuple[Path, str, Any]]:
    """Each path, tag and value of a table keyed by tag. TOML nests an unquoted ``Stat.Health``."""
    fields = field_table(kind) if kind else ["hook"]
    for key, value in table.items():
        at, name = (*path, key), above + key
        if not isinstance(value, dict) or not value or name.count(".") >= MAX_SEGMENTS:
            yield at, name, value
            continue
        # Field names are lower case, so that a misspelt field is not taken for part of a tag.
        is_own = {
            k: k in fields or (k.islower() and not isinstance(v, dict)) for k, v in value.items()
        }
        if kind is not AbilityGroup and not any(k in fields for k in value) and "." not in key:
            is_own = dict.fromkeys(value, False)
        if own := {k: v for k, v in value.items() if is_own[k]}:
            yield at, name, own
        yield from by_tag(at, {k: v for k, v in value.items() if not is_own[k]}, kind, name + ".")


def choose(name: object, known: Collection[str], what: str) -> str:
    if not isinstance(name, str) or name not in known:
        hint = did_you_mean(str(name), known)
        if name == "turns" and "clock" in known:
            hint = ' To count turns, add clock = "Event.TurnEnd" to "duration" or "seconds".'
        raise RuleError(f"Unknown {what} {quote(str(name))}.{hint}")
    return name
