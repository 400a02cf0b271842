"""Definitions from TOML tables, with every mistake and every tag that they mention."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from gameplay_tags.abilities.definitions import (
    ENDLESS,
    OCCASIONS,
    Ability,
    AbilityGroup,
    Attribute,
    Effect,
    FieldError,
    Formula,
    Modifier,
    Operation,
    Reaction,
    Record,
    cooldown,
    field_table,
    in_order_of_need,
    modifier,
    names_in_formula,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.rule_files.rules import ByName, Rules, rules_of
from gameplay_tags.errors import GameplayTagError, QueryError, quote
from gameplay_tags.limits import MAX_SEGMENTS
from gameplay_tags.queries import TagRequirements, parse
from gameplay_tags.tag import did_you_mean

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import Cast
    from gameplay_tags.abilities.effects import ActiveEffect

Hooks: TypeAlias = Mapping[str, Callable[["ActiveEffect"], object] | Callable[["Cast"], object]]
"""The functions that a rule file may name."""
Path: TypeAlias = tuple[str | int, ...]

SECTIONS = ("ability", "effect", "group", "attributes")
MODIFIER_OPTIONS = {
    **dict.fromkeys(("when", "against", "versus"), "condition"),
    **dict.fromkeys(("marks", "strongest_of", "spends"), "tags"),
    "chance": "chance",
}
COOLDOWN_KEYS = ("tag", "seconds", "charges", "starts")
_LONGEST_CHAIN = 32


class Mention(NamedTuple):
    """Text in a rule file that names tags."""

    path: Path
    """The keys and list positions that lead to it."""
    text: str
    kind: Literal["tag", "query", "formula"]
    """How to read the text."""
    place: str
    """Its entry and field, as messages give them."""
    is_key: bool = False
    """Whether it is the end of the path itself: one quoted key, or several dotted ones."""
    is_own: bool = False
    """Whether it is an attribute's formula, in which every name is a tag."""

    @property
    def names(self) -> list[tuple[str, int]]:
        """Each tag name in the text, and its offset. None for a query that is malformed."""
        if self.kind == "formula":
            return names_in_formula(self.text, own=self.is_own)
        try:
            return parse(self.text).names if self.kind == "query" else [(self.text, 0)]
        except QueryError:
            return []


class Mistake(NamedTuple):
    path: Path
    message: str


class _AlreadyReportedError(RuleError):
    """An entry needs another whose mistake has been noted."""


class RuleReader:
    """Reads one document. With no ``hooks``, any hook's name will do."""

    def __init__(self, document: dict[str, Any], hooks: Hooks | None) -> None:
        self.mistakes: list[Mistake] = []
        self.mentions: list[Mention] = []
        self._hooks = hooks
        self._tables: dict[str, dict[str, Any]] = {section: {} for section in SECTIONS}
        self._built: dict[tuple[str, str], Any] = {}
        self._open: list[tuple[str, str]] = []
        self._reactions: list[tuple[Reaction, dict[str, tuple[str, list[str]]]]] = []
        self._groups: list[AbilityGroup] = []
        for key, section in document.items():
            if key in SECTIONS and isinstance(section, dict):
                self._tables[key] = section
            else:
                usage = "Use [ability.NAME], [effect.NAME], [group.TAG] or [attributes.NAME]."
                self.mistakes.append(Mistake((key,), f"Unknown section {quote(key)}. {usage}"))

    def read(self) -> Rules:
        """What could be read. It is whole only if there are no ``mistakes``."""
        for path, tag, table in _by_tag(("group",), self._tables["group"], AbilityGroup):
            title = f"group {quote(tag)}"
            self.mentions.append(Mention(path, tag, "tag", title, is_key=True))
            if group := self._build(AbilityGroup, (tag,), title, path, table):
                self._groups.append(group)
        found = {
            noun: {name: one for name in self._tables[noun] if (one := self._entry(noun, name))}
            for noun in ("effect", "ability")
        }
        sheets = {name: self._sheet(name, one) for name, one in self._tables["attributes"].items()}
        self._link_reactions()
        return rules_of(ByName(found["ability"]), ByName(found["effect"]), ByName(sheets))

    def _link_reactions(self) -> None:
        """Last, since a reaction may lead back to its own effect, as a plague that spreads does."""
        for reaction, links in self._reactions:
            for field, (noun, names) in links.items():
                built = [self._built.get((noun, name)) for name in names]
                object.__setattr__(reaction, field, tuple(filter(None, built)))

    def _sheet(self, name: str, table: object) -> Mapping[str, Attribute]:
        path, sheet = ("attributes", name), {}
        if not isinstance(table, dict):
            message = f"attributes {quote(name)}: Expected a table. Write [attributes.NAME]."
            self.mistakes.append(Mistake(path, message))
            return {}
        for at, tag, given in _by_tag(path, table, Attribute):
            title = f"attributes {quote(name)}, attribute {quote(tag)}"
            self.mentions.append(Mention(at, tag, "tag", title, is_key=True))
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
            self.mistakes.append(Mistake(path, f"attributes {quote(name)}: {error}"))
        return MappingProxyType(sheet)

    def _entry(self, noun: str, name: str) -> Any:
        """An ability or effect, built at its first use. None if it has a mistake."""
        key = noun, name
        if key not in self._built:
            if key in self._open or len(self._open) > _LONGEST_CHAIN:
                chain = " -> ".join([name for _, name in (*self._open, key)])
                raise RuleError(
                    f"Effects lead to each other in a circle, or too long a chain: {chain}."
                )
            self._open.append(key)
            kind = Ability if noun == "ability" else Effect
            built = self._build(
                kind, (name,), f"{noun} {quote(name)}", key, self._tables[noun][name]
            )
            for group in self._groups if built and kind is Ability else ():
                built = group.extend(built)
            self._built[self._open.pop()] = built
        return self._built[key]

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
            self.mistakes.append(Mistake(path, f"{title}: Expected a table of fields."))
            return None
        fields, values = field_table(kind), {}
        for key, value in table.items():
            place, at = f"{title}, field {quote(key)}", path if is_bare else (*path, key)
            try:
                about = fields[_choose(key, fields, "field")]
                values[key] = about.convert(self._convert(about.kind, value, at, place))
            except _AlreadyReportedError:
                pass
            except GameplayTagError as error:
                self.mistakes.append(Mistake(at, f"{place}: {error}"))
        try:
            return kind(*arguments, **values) if len(values) == len(table) else None
        except FieldError as error:
            message = f"{title}, field {quote(error.field)}: {error.cause}"
            self.mistakes.append(Mistake((*path, error.field), message))
        except GameplayTagError as error:
            self.mistakes.append(Mistake(path, f"{title}: {error}"))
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
            case "occasion", str() if value not in OCCASIONS and not value.islower():
                self.mentions.append(Mention(path, value, "tag", place))
            case "numbers", dict():
                return {
                    name: [
                        self._convert("amount", one, at, place)
                        for at, one in _items((*path, name), amounts)
                    ]
                    for name, amounts in value.items()
                }
            case "costs", dict():
                costs = list(_by_tag(path, value, None))
                self.mentions += [
                    Mention(at, tag, "tag", place, is_key=True) for at, tag, _ in costs
                ]
                return {tag: self._convert("amount", cost, at, place) for at, tag, cost in costs}
            case "condition", dict():
                for key, part in value.items():
                    _choose(key, ["required", "blocked", "query"], "key")
                    self._convert(
                        "condition" if key == "query" else "tags", part, (*path, key), place
                    )
                return TagRequirements(**value)
            case "condition", str():
                self.mentions.append(Mention(path, value, "query", place))
            case "tags", dict():
                raise RuleError("Expected a tag name or a list of them.")
            case "tags", _:
                listed = [(at, name) for at, name in _items(path, value) if isinstance(name, str)]
                self.mentions += [Mention(at, name, "tag", place) for at, name in listed]
            case "duration", "endless":
                return ENDLESS
            case "amount" | "chance" | "duration", {"hook": name} if len(value) == 1:
                return self._hook(name)
            case "amount" | "chance" | "duration" | "level", str():
                self.mentions.append(Mention(path, value, "formula", place, is_own=kind == "level"))
        return value

    def _hook(self, name: object) -> object:
        if self._hooks is None and isinstance(name, str):
            return str
        return (self._hooks or {})[_choose(name, self._hooks or (), "hook")]

    def _linked(self, noun: str, name: object) -> object:
        if built := self._entry(noun, _choose(name, self._tables[noun], noun)):
            return built
        raise _AlreadyReportedError

    def _reaction(self, given: Any, path: Path, place: str) -> object:
        if not isinstance(given, dict):
            raise RuleError('Expected a table, such as { on = "taken", apply = "prick" }.')
        links = {
            field: (
                noun,
                [_choose(n, self._tables[noun], noun) for _, n in _items(path, given[field])],
            )
            for field, noun in (("apply", "effect"), ("activate", "ability"))
            if field in given
        }
        fields = {key: value for key, value in given.items() if key not in links}
        if (reaction := self._build(Reaction, (), place, path, fields)) is None:
            raise _AlreadyReportedError
        self._reactions.append((reaction, links))
        return reaction

    def _cooldown(self, given: Any, path: Path, place: str) -> object:
        if isinstance(given, str):
            return self._linked("effect", given)
        for key in given if isinstance(given, dict) else ():
            _choose(key, COOLDOWN_KEYS, "key")
        if not isinstance(given, dict) or not {"tag", "seconds"} <= given.keys():
            raise RuleError("Expected an effect's name, or { tag = ..., seconds = ... }.")
        self._convert("tags", given["tag"], (*path, "tag"), place)
        seconds: Any = self._convert("duration", given["seconds"], (*path, "seconds"), place)
        try:
            return cooldown(**given | {"seconds": seconds})
        except FieldError as error:
            raise RuleError(error.cause if seconds else "A cooldown needs some seconds.") from None

    def _modifier(self, given: Any, path: Path, place: str) -> Modifier:
        keys = ["attribute", *map(str, Operation), *MODIFIER_OPTIONS]
        chosen = [_choose(key, keys, "key") for key in given] if isinstance(given, dict) else []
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


def _by_tag(
    path: Path, table: dict[str, Any], kind: type[Record] | None, above: str = ""
) -> Iterator[tuple[Path, str, Any]]:
    """A table whose keys are tags. Without quotes, ``Stat.Health`` is a table inside a table."""
    fields = field_table(kind) if kind else ["hook"]
    for key, value in table.items():
        at, name = (*path, key), above + key
        if not isinstance(value, dict) or not value or name.count(".") >= MAX_SEGMENTS:
            yield at, name, value
            continue
        # A field is in lower case. One that is misspelt must not pass for part of a tag.
        is_own = {
            k: k in fields or (k.islower() and not isinstance(v, dict)) for k, v in value.items()
        }
        if kind is not AbilityGroup and not any(k in fields for k in value) and "." not in key:
            is_own = dict.fromkeys(value, False)
        if own := {k: v for k, v in value.items() if is_own[k]}:
            yield at, name, own
        yield from _by_tag(at, {k: v for k, v in value.items() if not is_own[k]}, kind, name + ".")


def _choose(name: object, known: Collection[str], what: str) -> str:
    if not isinstance(name, str) or name not in known:
        raise RuleError(f"Unknown {what} {quote(str(name))}.{did_you_mean(str(name), known)}")
    return name
