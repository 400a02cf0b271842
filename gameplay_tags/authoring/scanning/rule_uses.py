"""Rule files, read by the game's own reader: their mistakes, and each tag that they mention."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gameplay_tags.authoring.scanning.data_uses import located, uses_in_values
from gameplay_tags.authoring.scanning.text_file import TextFile
from gameplay_tags.authoring.scanning.uses import Certainty, Findings, Use
from gameplay_tags.authoring.scanning.values import KeyPath, Value, toml_values
from gameplay_tags.errors import Problem, RegistryError
from gameplay_tags.tag import name_fault

if TYPE_CHECKING:
    from gameplay_tags.abilities import Mention


def scan_rules(data: bytes, path: Path, source: str) -> Findings:
    """What the rules do not explain, such as a ``data`` table, is scanned as any TOML is."""
    from gameplay_tags.abilities import (
        inspect_rules,  # Here, so that the other commands start sooner.
    )

    file = TextFile(data, source)
    report, values = inspect_rules(file.text, source), list(toml_values(file.text))
    if report.problems and not report.paths:
        raise RegistryError.of(report.problems)  # Its formulas would go unseen.
    lines = {value.path: file.line_at(value.span[0]) for value in reversed(values)}
    placed = zip(report.problems, report.paths, strict=True)
    found = Findings(problems=[_with_line(problem, at, lines) for problem, at in placed])
    strings = {one.path: one for one in report.mentions if not one.is_key}
    keys = {one.path: one for one in report.mentions if one.is_key}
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
