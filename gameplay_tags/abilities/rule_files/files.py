"""Reading rule files: for a game, or for a tool that lists what is wrong with one."""

from __future__ import annotations

import tomllib
from os import PathLike
from typing import NamedTuple

from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.abilities.rule_files.reader import Hooks, Mention, RuleReader
from gameplay_tags.abilities.rule_files.rules import Rules
from gameplay_tags.errors import Problem, RegistryError
from gameplay_tags.formats import check_size, decode, has_endless_key, lines_of, read_bytes
from gameplay_tags.limits import MAX_PROBLEMS
from gameplay_tags.registry import current_registry
from gameplay_tags.tag import try_request

_SUGGESTIONS = 8


class RuleReport(NamedTuple):
    """What ``inspect_rules`` finds."""

    problems: list[Problem]
    """Each mistake."""
    mentions: list[Mention]
    """Each piece of text that names tags."""
    paths: list[tuple[str | int, ...]]
    """For each problem, the keys that lead to it. Empty if the file could not be parsed at all."""


def load_rules(
    path: str | PathLike[str], hooks: Hooks | None = None, *, check_tags: bool = True
) -> Rules:
    """Read abilities, effects and attributes from a TOML file.

    Args:
        path: The file.
        hooks: The functions that its hook fields name.
        check_tags: Whether to check tag names now. If not, they are checked at first use, so
            that they may load later.

    Raises:
        RuleError: The file cannot be read, or has mistakes. It lists each with its entry and field.
    """
    try:
        data = read_bytes(path, str(path))
    except RegistryError as error:
        raise RuleError(str(error)) from error
    return parse_rules(data, hooks, source=str(path), check_tags=check_tags)


def parse_rules(
    text: str | bytes, hooks: Hooks | None = None, *, source: str = "rules", check_tags: bool = True
) -> Rules:
    """``load_rules`` for the ``text`` of a file, which messages call ``source``.

    ``hooks``, ``check_tags`` and the errors are the same.
    """
    try:
        reader = RuleReader(_parse(text, source), hooks or {})
    except RegistryError as error:
        raise RuleError(str(error)) from None
    rules = reader.read()
    messages = [mistake.message for mistake in reader.mistakes]
    if check_tags:
        named = [(one.place, name) for one in reader.mentions for name, _ in one.names]
        unknown = [(place, name) for place, name in dict.fromkeys(named) if not try_request(name)]
        why = current_registry().snapshot.why_unknown
        messages += [
            f"{place}: {why(name, suggest=number < _SUGGESTIONS)}"
            for number, (place, name) in enumerate(unknown[:MAX_PROBLEMS])
            if not any(message.startswith(place + ":") for message in messages[:MAX_PROBLEMS])
        ]
    if messages:
        raise RuleError("\n".join(f"{source}: {message}" for message in messages[:MAX_PROBLEMS]))
    return rules


def inspect_rules(text: str | bytes, source: str = "rules") -> RuleReport:
    """For tools: the tags that a rule file mentions, and each mistake that needs no hook or tag.

    Args:
        text: The file's contents.
        source: What the problems call it.
    """
    try:
        reader = RuleReader(_parse(text, source), None)
    except RegistryError as error:
        return RuleReport(list(error.problems), [], [])
    reader.read()
    problems = [Problem(source, 0, mistake.message) for mistake in reader.mistakes]
    return RuleReport(problems, reader.mentions, [mistake.path for mistake in reader.mistakes])


def _parse(text: str | bytes, source: str) -> dict[str, object]:
    check_size(len(text), source)
    text = text if isinstance(text, str) else decode(text, source)
    if any(map(has_endless_key, lines_of(text))):
        raise RegistryError.at(source, 0, "A key is nested too deeply.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise RegistryError.at(source, 0, f"This is not valid TOML: {error}") from None
