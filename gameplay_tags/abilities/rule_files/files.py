"""Reading rule files: for a game, or for a tool that lists what is wrong with one."""

from __future__ import annotations

import tomllib
from collections.abc import Collection, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.rule_files.fields import Hooks
from gameplay_tags.abilities.rule_files.mentions import Mention, Mistake
from gameplay_tags.abilities.rule_files.reader import RuleReader
from gameplay_tags.abilities.rule_files.review import Review
from gameplay_tags.abilities.rule_files.rules import Rules
from gameplay_tags.abilities.rule_files.tables import Table
from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats import check_size, decode, has_endless_key, lines_of, read_bytes
from gameplay_tags.limits import MAX_PROBLEMS
from gameplay_tags.registry import current_registry
from gameplay_tags.tag import try_request

Texts: TypeAlias = str | bytes | Mapping[str, str | bytes]
_SUGGESTIONS = 8


class RuleReport(NamedTuple):
    """What ``inspect_rules`` finds."""

    problems: list[Problem]
    """Each mistake."""
    mentions: list[Mention]
    """Each piece of text that names tags."""
    paths: list[tuple[str | int, ...]]
    """For each problem, the keys that lead to it. Empty if its file could not be parsed."""


def is_rule_file_name(name: str) -> bool:
    """Whether a file with this ``name`` is read as a rule file when its folder is loaded."""
    return name.lower().endswith((".toml", ".csv")) and not name.startswith((".", "~$"))


def load_rules(
    path: str | PathLike[str] | Iterable[str | PathLike[str]],
    hooks: Hooks | None = None,
    *,
    check_tags: bool = True,
) -> Rules:
    """Read abilities, effects, actors and attributes from TOML and CSV files, as one set.

    Args:
        path: A file, a folder with its subfolders, or a list of those.
        hooks: The functions that their hook fields name.
        check_tags: Whether to check tag names now. If not, they are checked at first use, so
            that they may load later.

    Raises:
        RuleError: A file cannot be read, or has mistakes. It lists each with its entry and field.
    """
    files: dict[Path, Path] = {}
    for one in map(Path, [path] if isinstance(path, (str, PathLike)) else path):
        inside = [file for file in one.rglob("*") if is_rule_file_name(file.name)]
        if one.is_dir() and not inside:
            raise RuleError(f"{one}: The folder has no .toml or .csv file.")
        for file in sorted(inside, key=lambda file: file.parts) or [one]:
            files.setdefault(file.resolve(), file)
    try:
        texts = {str(file): read_bytes(file, str(file)) for file in files.values()}
    except RegistryError as error:
        raise RuleError(str(error)) from error
    return parse_rules(texts, hooks, check_tags=check_tags)


def parse_rules(
    text: Texts, hooks: Hooks | None = None, *, source: str = "rules", check_tags: bool = True
) -> Rules:
    """``load_rules`` for the ``text`` of a file, which messages call ``source``.

    For several files, pass a mapping from name to text. A name that ends in ".csv" is read as CSV.
    ``hooks``, ``check_tags`` and the errors are as for ``load_rules``.
    """
    files = _Files(text, source)
    if files.unparsed:
        raise RuleError(str(RegistryError.of(files.unparsed)))
    reader = RuleReader(files.documents, hooks or {})
    rules, mistakes = reader.read(), reader.mistakes
    if check_tags:
        named = {(one.place, name): one for one in reader.mentions for name, _ in one.names}
        unknown = [(name, one) for (_, name), one in named.items() if not try_request(name)]
        why, known = current_registry().snapshot.why_unknown, mistakes[:MAX_PROBLEMS]
        for number, (name, one) in enumerate(unknown[:MAX_PROBLEMS]):
            if not any(mistake.message.startswith(one.place + ":") for mistake in known):
                message = f"{one.place}: {why(name, suggest=number < _SUGGESTIONS)}"
                mistakes.append(Mistake(one.path, message, one.source))
    if problems := list(map(files.problem_of, dict.fromkeys(mistakes[:MAX_PROBLEMS]))):
        raise RuleError("\n".join(f"{one.source}: {one.message}" for one in problems))
    return rules


def inspect_rules(
    text: Texts, source: str = "rules", elsewhere: Collection[str] = ()
) -> RuleReport:
    """For tools: the tags that rule files mention, their mistakes, and the rules that cannot work.

    Args:
        text: A file's contents, or a mapping from file name to contents.
        source: The file name to show in problems, for a single file.
        elsewhere: The tags that the game's other files name. Rules that depend on these are not
            reported, since code may supply them.
    """
    files = _Files(text, source)
    reader = RuleReader(files.documents, None)
    rules, mistakes = reader.read(), reader.mistakes
    if not mistakes and not files.unparsed:
        seen = set()
        for noun, name, field, message in Review(rules, elsewhere).doubts():
            seen.add((noun, name, field, message))
            if (noun, reader.parents.get((noun, name)), field, message) not in seen:
                whole = f"{noun} {quote(name)}, field {quote(field)}: {message}"
                mistakes.append(Mistake((noun, name, field), whole, reader.sources[noun, name]))
    mistakes = list(dict.fromkeys(mistakes))
    return RuleReport(
        [*files.unparsed, *map(files.problem_of, mistakes)],
        list(map(files.with_cell, reader.mentions)),
        [*[()] * len(files.unparsed), *[mistake.path for mistake in mistakes]],
    )


class _Files:
    """The documents of a set of files, and where in those a path leads."""

    def __init__(self, text: Texts, source: str) -> None:
        self.documents: dict[str, dict[str, Any]] = {}
        self.unparsed: list[Problem] = []
        self._tables: dict[str, Table] = {}
        for name, contents in text.items() if isinstance(text, Mapping) else [(source, text)]:
            try:
                self.documents[name] = self._parse(contents, name)
            except RegistryError as error:
                self.unparsed += error.problems

    def problem_of(self, mistake: Mistake) -> Problem:
        table = self._tables.get(mistake.source)
        if table is None or (cell := table.cell_of(mistake.path)) is None:
            return Problem(mistake.source, 0, mistake.message)
        return Problem(mistake.source, cell.row.line, f"{cell}: {mistake.message}")

    def with_cell(self, mention: Mention) -> Mention:
        table = self._tables.get(mention.source)
        if table is None or (cell := table.cell_of(mention.path)) is None:
            return mention
        row = table.header if mention.is_key and mention.text in cell.title else cell.row
        return mention._replace(cell=(row.line, cell.column))

    def _parse(self, text: str | bytes, source: str) -> dict[str, Any]:
        check_size(len(text), source)
        text = text.removeprefix("\ufeff") if isinstance(text, str) else decode(text, source)
        if source.lower().endswith(".csv"):
            self._tables[source] = Table(text, source)
            return self._tables[source].document
        if any(map(has_endless_key, lines_of(text))):
            raise RegistryError.at(source, 0, "A key is nested too deeply.")
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise RegistryError.at(source, 0, f"This is not valid TOML: {error}") from None
