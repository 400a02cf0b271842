"""Rule files, read by the game's own reader: their mistakes, and each tag that they mention."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from gameplay_tags.authoring.scanning.data_uses import located, uses_in_values
from gameplay_tags.authoring.scanning.text_file import TextFile
from gameplay_tags.authoring.scanning.uses import Certainty, Findings, Use
from gameplay_tags.authoring.scanning.values import KeyPath, Value, delimited_values, toml_values
from gameplay_tags.errors import Problem
from gameplay_tags.tag import name_fault

if TYPE_CHECKING:
    from gameplay_tags.abilities import Mention

RULE_PREFIX = r"(?i:source|target|attributes|cost)\."
RULE_SUFFIX = r"\.(?:base|min|max|at_min|at_max|fatal|whole|follow_max)"
"""Patterns for what a formula or a CSV header can put before and after a tag."""
_BEFORE_A_NAME = rf"(?<![\w.])(?:{RULE_PREFIX})?"
_AFTER_A_NAME = rf"(?=(?:{RULE_SUFFIX})?(?![\w.]))"


def scan_rules(
    files: Mapping[Path, tuple[bytes, str]], elsewhere: Collection[str]
) -> dict[Path, Findings]:
    """A project's rule files as one set, each given as its data and what messages call it."""
    from gameplay_tags.abilities import inspect_rules  # Here, so that other commands start sooner.

    report = inspect_rules({source: data for data, source in files.values()}, elsewhere=elsewhere)
    problems: dict[str, list[tuple[Problem, KeyPath]]] = defaultdict(list)
    mentions: dict[str, list[Mention]] = defaultdict(list)
    for problem, at in zip(report.problems, report.paths, strict=True):
        problems[problem.source].append((problem, at))
    for mention in report.mentions:
        mentions[mention.source].append(mention)
    found = {}
    for path, (data, source) in files.items():
        if unparsed := [problem for problem, at in problems[source] if not at]:
            found[path] = Findings(unscanned=unparsed)  # Its formulas would go unseen.
        else:
            scan = _scan_table if source.lower().endswith(".csv") else _scan_toml
            found[path] = scan(
                TextFile(data, source), problems[source], mentions[source], path, source
            )
    return found


def _scan_table(
    file: TextFile,
    placed: list[tuple[Problem, KeyPath]],
    mentions: list[Mention],
    path: Path,
    source: str,
) -> Findings:
    cells: dict[tuple[int, int], Value] = {}
    for row in delimited_values(file.text):
        line = file.line_at(min(value.span[0] for value in row.values()))
        cells |= {(line, column): value for column, value in row.items()}
    named: dict[tuple[int, int], dict[str, str]] = defaultdict(dict)
    for mention in mentions:
        names = [name for name, _ in mention.names if not name_fault(name)]
        named[mention.cell or (0, 0)] |= dict.fromkeys(names, mention.place)
    found = Findings(problems=[problem for problem, _ in placed])
    for cell, places in named.items():
        value = cells.pop(cell, None)
        for name, place in places.items():
            pattern = _BEFORE_A_NAME + f"({re.escape(name)})" + _AFTER_A_NAME
            hits = [
                (name, one.start(1)) for one in re.finditer(pattern, value.text if value else "")
            ]
            uses = [Use(name, path, source, cell[0], Certainty.CERTAIN)]
            if value is not None and hits:
                uses = [
                    *located(file, value, [(hit, Certainty.CERTAIN) for hit in hits], path, source)
                ]
            found.uses += [use._replace(entry=place) for use in uses]
    found.uses += uses_in_values(file, cells.values(), path, source)
    return found


def _scan_toml(
    file: TextFile,
    placed: list[tuple[Problem, KeyPath]],
    mentions: list[Mention],
    path: Path,
    source: str,
) -> Findings:
    """What the rules do not explain, such as a ``data`` table, is scanned as any TOML is."""
    values = list(toml_values(file.text))
    lines = {value.path: file.line_at(value.span[0]) for value in reversed(values)}
    found = Findings(problems=[_with_line(problem, at, lines) for problem, at in placed])
    strings = {one.path: one for one in mentions if not one.is_key}
    keys = {one.path: one for one in mentions if one.is_key}
    on_the_way = {at[:length] for at in keys for length in range(len(at) + 1)}
    others = []
    for value in values:
        if not value.is_key and (mention := strings.get(value.path)):
            hits = [(hit, Certainty.CERTAIN) for hit in mention.names if not name_fault(hit[0])]
            uses = located(file, value, hits, path, source)
            found.uses += [use._replace(entry=mention.place) for use in uses]
        elif not value.is_key or on_the_way.isdisjoint((value.path, value.path[:-1])):
            others.append(value)
    for mention, spelt in _spelt_keys(file, values, keys, on_the_way):
        found.uses.append(_key_use(file, mention, spelt, path, source))
    found.uses += uses_in_values(file, others, path, source)
    return found


def _spelt_keys(
    file: TextFile, values: list[Value], keys: dict[KeyPath, Mention], on_the_way: set[KeyPath]
) -> Iterator[tuple[Mention, list[Value]]]:
    """Each place where a tag is a key, with the parts of the dotted key up to its end."""
    runs: list[list[Value]] = []
    for value in filter(lambda value: value.is_key, values):
        end = runs[-1][-1].span[1] if runs else 0
        if runs and file.text[end : value.span[0]].strip(" \t") == ".":
            runs[-1].append(value)
        elif value.span[0] >= end:  # Not the whole of a dotted key, which follows its parts.
            runs.append([value])
    for run in runs:
        leading = [part for part in run if part.path in on_the_way]
        if leading and (mention := keys.get(leading[-1].path)) and not name_fault(mention.text):
            yield mention, leading


def _key_use(file: TextFile, mention: Mention, parts: list[Value], path: Path, source: str) -> Use:
    end, line = parts[-1].span[1], file.line_at(parts[-1].span[0])
    use = Use(mention.text, path, source, line, Certainty.CERTAIN, entry=mention.place)
    use = use._replace(ignored=line in file.ignored_lines)
    if any(file.text[part.span[0] : end] == mention.text for part in parts):
        return use._replace(span=(end - len(mention.text), end), bare_key=True)
    if parts[-1].text == mention.text:
        return use._replace(span=file.spans(mention.text, [(mention.text, 0)], parts[-1].span)[0])
    return use  # It is spread over a table's title and a key.


def _with_line(problem: Problem, at: KeyPath, lines: dict[KeyPath, int]) -> Problem:
    """The line of its field or, failing that, of its entry."""
    found = (lines.get(at[:length]) for length in range(len(at), 0, -1))
    return problem._replace(line=next(filter(None, found), 0))
