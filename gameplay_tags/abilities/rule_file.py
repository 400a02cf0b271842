"""Abilities and effects from TOML: ``[ability.fireball]`` and ``[effect.burning]`` tables."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Mapping
from os import PathLike
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from ..errors import GameplayTagError, quote
from ..formats import check_size, decode, has_endless_key, lines_of, read_bytes
from ..queries import TagRequirements
from ..tag import did_you_mean, request_all
from .definitions import Ability, Definition, Effect, cooldown
from .errors import RuleError

_Defined = TypeVar("_Defined", bound=Definition)
Hooks = Mapping[str, Callable[[Any], object]]
_LONGEST_CHAIN = 32


class Rules(NamedTuple):
    """The definitions of one file, by name."""

    abilities: Mapping[str, Ability]
    effects: Mapping[str, Effect]


def load_rules(
    path: str | PathLike[str], hooks: Hooks | None = None, *, check_tags: bool = True
) -> Rules:
    """Read a TOML file. Hook fields name entries of ``hooks``.

    Tag names are checked now; with ``check_tags=False``, at first use, so that they may load later.
    """
    return parse_rules(read_bytes(path, str(path)), hooks, source=str(path), check_tags=check_tags)


def parse_rules(
    text: str | bytes, hooks: Hooks | None = None, *, source: str = "rules", check_tags: bool = True
) -> Rules:
    """``load_rules`` for a file that has been read already, as from a virtual file system."""
    check_size(len(text), source)
    text = text if isinstance(text, str) else decode(text, source)
    if any(map(has_endless_key, lines_of(text))):
        raise RuleError(f"{source}: A key is nested too deeply.")
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise RuleError(f"{source}: This is not valid TOML: {error}") from None
    try:
        return _Reader(document, hooks or {}, check_tags).read()
    except RuleError as error:
        raise RuleError(f"{source}: {error}") from None


class _PlacedError(RuleError):
    """A mistake whose message already names its entry and field."""


class _Reader:
    def __init__(self, document: dict[str, Any], hooks: Hooks, check_tags: bool) -> None:
        for key, section in document.items():
            if key not in ("ability", "effect") or not isinstance(section, dict):
                raise RuleError(
                    f"Unknown section {quote(key)}. Use [ability.NAME] or [effect.NAME]."
                )
        self.ability_tables = document.get("ability", {})
        self.effect_tables = document.get("effect", {})
        self.hooks, self.check_tags = hooks, check_tags
        self.effects: dict[str, Effect] = {}
        self.open_effects: list[str] = []

    def read(self) -> Rules:
        effects = {name: self.effect(name) for name in self.effect_tables}
        abilities = {
            name: self.build(Ability, name, table) for name, table in self.ability_tables.items()
        }
        return Rules(MappingProxyType(abilities), MappingProxyType(effects))

    def effect(self, name: object) -> Effect:
        name = _choose(name, self.effect_tables, "effect")
        if name not in self.effects:
            if name in self.open_effects or len(self.open_effects) > _LONGEST_CHAIN:
                chain = " -> ".join([*self.open_effects, name])
                raise RuleError(
                    f"Effects apply each other in a circle, or too long a chain: {chain}."
                )
            self.open_effects.append(name)
            self.effects[name] = self.build(Effect, name, self.effect_tables[name])
            self.open_effects.pop()
        return self.effects[name]

    def build(self, kind: type[_Defined], name: str, table: object) -> _Defined:
        entry = f"{kind.__name__.lower()} {quote(name)}"
        if not isinstance(table, dict):
            raise _PlacedError(f"{entry}: Expected a table of fields.")
        kinds, values, key = kind.field_kinds(), dict[str, Any](), ""
        try:
            for key, value in table.items():
                values[key] = self.convert(kinds[_choose(key, kinds, "field")], value)
            try:
                definition = kind(name, **values)
            except RuleError as error:
                raise _PlacedError(str(error)) from None
            for key, names in definition.names_by_field().items():  # noqa: B007 (for the message)
                self.check(names)
        except _PlacedError:
            raise
        except (GameplayTagError, TypeError) as error:
            raise _PlacedError(f"{entry}, field {quote(key)}: {error}") from None
        return definition

    def check(self, names: tuple[str, ...]) -> None:
        if self.check_tags:
            request_all(names)

    def convert(self, kind: str, value: Any) -> object:
        match kind, value:
            case "hook", _:
                return self.hooks[_choose(value, self.hooks, "hook")]
            case "effects", _:
                return [
                    self.effect(name) for name in (value if isinstance(value, list) else [value])
                ]
            case "cooldown", {"tag": tag, "seconds": seconds} if len(value) == 2:
                made = cooldown(tag, seconds)
                self.check(made.tag_names)
                return made
            case "cooldown", str():
                return self.effect(value)
            case "cooldown", _:
                raise RuleError("Expected an effect's name, or { tag = ..., seconds = ... }.")
            case "condition", dict():
                for key in value:
                    _choose(key, dict.fromkeys(["required", "blocked", "query"]), "key")
                return TagRequirements(**value)
            case "tags", dict():
                raise RuleError("Expected a tag name or a list of them.")
            case "seconds", "endless":
                return float("inf")
        return value


def _choose(name: object, known: Mapping[str, object], what: str) -> str:
    if not isinstance(name, str) or name not in known:
        raise RuleError(f"Unknown {what} {quote(str(name))}.{did_you_mean(str(name), known)}")
    return name
