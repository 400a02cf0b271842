"""Definitions from the documents of a set of rule files, with every mistake and mention."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any, Final

from gameplay_tags.abilities.definitions import (
    Ability,
    AbilityGroup,
    ActorKind,
    Definition,
    Effect,
    field_table,
)
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.rule_files.extending import extended
from gameplay_tags.abilities.rule_files.fields import (
    AlreadyReportedError,
    FieldReader,
    Hooks,
    by_tag,
    choose,
)
from gameplay_tags.abilities.rule_files.mentions import Mention, Mistake, Path
from gameplay_tags.abilities.rule_files.rules import ByName, Rules, rules_of
from gameplay_tags.errors import GameplayTagError, quote

KINDS: Final[Mapping[str, type[Definition]]] = {
    "effect": Effect,
    "ability": Ability,
    "actor": ActorKind,
}
_SECTIONS = (*KINDS, "group", "attributes")
_USAGE = "Use [ability.NAME], [effect.NAME], [actor.NAME], [group.TAG] or [attributes.NAME]."
_LONGEST_CHAIN = 32


class RuleReader(FieldReader):
    """Reads some documents, each under the name of its file, as one set."""

    def __init__(self, documents: Mapping[str, dict[str, Any]], hooks: Hooks | None) -> None:
        super().__init__(hooks)
        self.sources: dict[tuple[str, str], str] = {}
        """The file of each entry, by its section and name."""
        self.parents: dict[tuple[str, str], str] = {}
        self._tables: dict[str, dict[str, Any]] = {section: {} for section in _SECTIONS}
        self._group_paths: dict[str, Path] = {}
        self._built: dict[tuple[str, str], Any] = {}
        self._whole_tables: dict[tuple[str, str], dict[str, Any]] = {}
        """Each entry's fields, with those that it inherits."""
        self._open: list[tuple[str, str]] = []
        self._groups: list[AbilityGroup] = []
        for source, document in documents.items():
            self._source = source
            for key, section in document.items():
                if key not in _SECTIONS or not isinstance(section, dict):
                    self._mistake((key,), f"Unknown section {quote(key)}. {_USAGE}")
                elif key == "group":
                    for path, tag, table in by_tag((key,), section, AbilityGroup):
                        self._group_paths.setdefault(tag, path)
                        self._add(key, tag, table, path)
                else:
                    for name, table in section.items():
                        self._add(key, name, table, (key, name))

    def read(self) -> Rules:
        """The rules that could be read. They are complete only if there are no ``mistakes``."""
        for tag, table in self._tables["group"].items():
            self._source, path = self.sources["group", tag], self._group_paths[tag]
            title = f"group {quote(tag)}"
            self._mention(Mention(path, tag, "tag", title, is_key=True))
            if group := self._build(AbilityGroup, (tag,), title, path, table):
                self._groups.append(group)
        sheets = ByName()
        for name, table in self._tables["attributes"].items():
            self._source = self.sources["attributes", name]
            sheets[name] = self._sheet(("attributes", name), f"attributes {quote(name)}", table)
        found = {
            noun: ByName(
                {name: one for name in self._tables[noun] if (one := self._entry(noun, name))}
            )
            for noun in KINDS
        }
        # Last, since a reaction may lead back to its own effect, as a plague that spreads does.
        for reaction, links in self._reactions:
            for field, (noun, names) in links.items():
                built = [self._built.get((noun, name)) for name in names]
                object.__setattr__(reaction, field, tuple(filter(None, built)))
        return rules_of(found["ability"], found["effect"], sheets, found["actor"])

    def _add(self, section: str, name: str, table: object, path: Path) -> None:
        if (section, name) in self.sources:
            first = self.sources[section, name]
            self._mistake(path, f"{section} {quote(name)} is already defined in {first}.")
        else:
            self.sources[section, name], self._tables[section][name] = self._source, table

    def _names_of(self, noun: str) -> Collection[str]:
        return self._tables[noun]

    def _linked(self, noun: str, name: object) -> object:
        if built := self._entry(noun, choose(name, self._tables[noun], noun)):
            return built
        raise AlreadyReportedError

    def _entry(self, noun: str, name: str) -> Any:
        """A definition, built at its first use. None if it has a mistake."""
        key = noun, name
        if key not in self._built:
            if key in self._open or len(self._open) > _LONGEST_CHAIN:
                chain = " -> ".join([name for _, name in (*self._open, key)])
                raise RuleError(
                    f"Entries lead to each other in a circle, or too long a chain: {chain}."
                )
            self._open.append(key)
            outer, self._source = self._source, self.sources[key]
            built = self._build_entry(noun, name)
            for group in self._groups if built and noun == "ability" else ():
                built = group.extend(built)
            self._built[self._open.pop()], self._source = built, outer
        return self._built[key]

    def _build_entry(self, noun: str, name: str) -> Any:
        key, table, title = (noun, name), self._tables[noun][name], f"{noun} {quote(name)}"
        if not isinstance(table, dict):
            return self._build(KINDS[noun], (name,), title, key, table)
        whole = self._whole_table(key, [])
        if whole is None or whole == table:
            return None if whole is None else self._build(KINDS[noun], (name,), title, key, table)
        # Find mistakes in the merged table, but take mentions only from the entry's own fields.
        count = len(self.mentions)
        built = self._build(KINDS[noun], (name,), title, key, whole)
        self.mentions[count:] = [one for one in self.mentions[count:] if one.path[:2] != key]
        count, fields = len(self.mistakes), field_table(KINDS[noun])
        for field in [field for field in table if field in fields]:
            with suppress(GameplayTagError):
                place = f"{title}, field {quote(field)}"
                self._convert(fields[field].kind, table[field], (*key, field), place)
        self.mistakes[count:] = [one for one in self.mistakes[count:] if one.path[:2] != key]
        return built

    def _whole_table(self, key: tuple[str, str], below: list[str]) -> dict[str, Any] | None:
        """An entry's fields with those that it inherits. On a mistake, note it and return None."""
        noun, name = key
        if key in self._whole_tables:
            return self._whole_tables[key]
        own, field = dict(self._tables[noun][name]), "attributes"
        try:
            if noun == "actor" and isinstance(sheet := own.get(field), str):
                own[field] = self._tables[field][
                    choose(sheet, self._tables[field], "[attributes] table")
                ]
            field = "extends"
            if field in own:
                parent = self.parents[key] = choose(own.pop(field), self._tables[noun], noun)
                if parent in (*below, name) or len(below) > _LONGEST_CHAIN:
                    chain = " -> ".join([*below, name, parent])
                    raise RuleError(f"These extend each other in a circle, or too far: {chain}.")
                is_table = isinstance(self._tables[noun][parent], dict)
                inherited = self._whole_table((noun, parent), [*below, name]) if is_table else None
                if inherited is None:
                    return None
                own = extended(KINDS[noun], inherited, own)
        except RuleError as error:
            message = f"{noun} {quote(name)}, field {quote(field)}: {error}"
            self.mistakes.append(Mistake((*key, field), message, self.sources[key]))
            return None
        self._whole_tables[key] = own
        return own
