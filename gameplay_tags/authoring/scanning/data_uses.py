"""Uses of tags in data files: values that are a name, a list of names, or a query."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from gameplay_tags.authoring.scanning.text_file import TextFile
from gameplay_tags.authoring.scanning.uses import (
    HOLE,
    SEARCH_CAVEAT,
    Certainty,
    Findings,
    Hit,
    Use,
    built_names,
    certainty_under,
    is_only_names,
    names_in,
    searched_names,
    with_holes,
)
from gameplay_tags.authoring.scanning.values import (
    Value,
    commented_rows,
    delimited_values,
    ini_values,
    json_values,
    toml_values,
    under_titles,
    xml_values,
    yaml_values,
)
from gameplay_tags.authoring.sources import UNREAL_TAG, is_tag_table, read_sheets
from gameplay_tags.errors import GameplayTagError, RegistryError
from gameplay_tags.queries import parse

READERS: dict[str, Callable[[str], Iterator[Value]]] = {
    ".json": json_values,
    ".toml": toml_values,
    ".yaml": yaml_values,
    ".yml": yaml_values,
    ".xml": xml_values,
    ".ini": ini_values,
    ".cfg": ini_values,
    ".txt": ini_values,
}
TABLES = (".csv", ".tsv")

# Exactly Unreal's and Unity's tag tables, as may be left in a project after an import.
_ROW_NAMES = {"name", "rowname", "---", "id"}
_ENGINE_TABLES = ({"tag", "devcomment"}, {"comment", "flags", "enabled"})
_MEANT_AS_QUERY = re.compile(r"(?=[^&|!]*+[&|!])[\w.\s&|!()<>=]++")
_LIST_PUNCTUATION = re.compile(r"""[\[\]"']""")


def scan_data(data: bytes, path: Path, source: str) -> Findings:
    """A text file of any kind that ``READERS`` or ``TABLES`` has."""
    file = TextFile(data, source)
    if is_table(file, path):
        values, defines = _cells(delimited_values(file.text))
        uses = uses_in_values(file, values, path, source)
        uses = [use._replace(optional=True) for use in uses] if defines else uses
        for row in commented_rows(file.text):
            uses += mentions(file, row, names_in(row.text), path, source)
        return Findings(uses)
    try:
        return Findings(uses_in_values(file, READERS[path.suffix.lower()](file.text), path, source))
    except RegistryError as error:
        return Findings(unscanned=[problem._replace(source=source) for problem in error.problems])


def is_table(file: TextFile, path: Path) -> bool:
    """Whether it is CSV or TSV. Spreadsheets save the latter as ``.txt``."""
    suffix = path.suffix.lower()
    return suffix in TABLES or (suffix == ".txt" and "\t" in file.text.partition("\n")[0].strip())


def scan_workbook(data: bytes, path: Path, source: str) -> Findings:
    """An Excel workbook, which is never rewritten."""
    found = Findings()
    for sheet in read_sheets(data, source).values():
        rows = [  # In place of a span, a cell has its line.
            {
                column: Value(cell.strip(), (line, line), "")
                for column, cell in enumerate(row)
                if isinstance(cell, str) and cell.strip()
            }
            for line, row in sheet
        ]
        values, defines = _cells(list(filter(None, rows)))
        found.uses += [
            Use(name, path, source, value.span[0], certainty, optional=defines or "*" in name)
            for value in values
            for (name, _), certainty in _names_of(value)
        ]
    return found


def uses_in_values(file: TextFile, values: Iterable[Value], path: Path, source: str) -> list[Use]:
    """The uses among values whose meaning only their fields tell."""
    uses: list[Use] = []
    for value in values:
        if found := _names_of(value):
            fault = _query_fault(value)
            for use in located(file, value, found, path, source):
                uses.append(use._replace(fault=fault) if fault else use)
        elif "." in value.text:  # It may be prose, or a line of a script.
            hits = [hit for hit in names_in(value.text) if "." in hit[0]]
            uses += [use._replace(span=None) for use in mentions(file, value, hits, path, source)]
    return uses


def mentions(file: TextFile, value: Value, hits: list[Hit], path: Path, source: str) -> list[Use]:
    """Names in text that is not understood. They keep a tag in use, but are never a mistake."""
    found = [(hit, Certainty.POSSIBLE) for hit in hits]
    return [use._replace(optional=True) for use in located(file, value, found, path, source)]


def _query_fault(value: Value) -> str:
    if not (_MEANT_AS_QUERY.fullmatch(value.text) and certainty_under(value.field)[1]):
        return ""
    try:
        parse(value.text)
    except GameplayTagError as error:
        return str(error).partition("\n")[0]
    return ""


def located(
    file: TextFile, value: Value, found: list[tuple[Hit, Certainty]], path: Path, source: str
) -> Iterator[Use]:
    """The uses for some names in one value."""
    spans = file.spans(value.text, [hit for hit, _ in found], value.span)
    is_bare_key = (
        value.is_key and source.lower().endswith(".toml") and file.text[value.span[0]] not in "\"'"
    )
    caveat = SEARCH_CAVEAT if searched_names(value.text) else ""
    for ((name, _), certainty), span in zip(found, spans, strict=True):
        is_built = "*" in name
        if is_built or (is_bare_key and "." in name):  # Such a key is several tables, not a string.
            span = None
        line = file.line_at((span or value.span)[0])
        ignored = line in file.ignored_lines
        yield Use(
            *(name, path, source, line, certainty, span),
            optional=is_built,
            ignored=ignored,
            bare_key=is_bare_key,
            caveat=caveat,
        )


def _names_of(value: Value) -> list[tuple[Hit, Certainty]]:
    text = value.text
    lone, dotted = certainty_under(value.field)
    if value.is_key and "." not in text:
        if not lone:
            return []
        lone = Certainty.LIKELY  # Below "tags", it may as well be a field.
    if searched := searched_names(text):
        return [(hit, Certainty.POSSIBLE) for hit in searched]
    if "=" in text and (cells := list(UNREAL_TAG.finditer(text))):
        return [((cell[1], cell.start(1)), Certainty.NAMED) for cell in cells if cell[1]]
    if HOLE in (template := with_holes(text)):
        return [((pattern, 0), Certainty.POSSIBLE) for pattern in built_names(template)]
    if dotted:
        text = _LIST_PUNCTUATION.sub(" ", text)
    if is_only_names(text):
        return [(hit, dotted if "." in text else lone) for hit in names_in(text)]
    # Words with only spaces between them may be a list, or a sentence.
    return [(hit, Certainty.POSSIBLE) for hit in names_in(text)] if lone else []


def _cells(rows: list[dict[int, Value]]) -> tuple[list[Value], bool]:
    """A table's cells, and whether it defines its names, as one that was imported does."""
    titles, rows = under_titles(rows, lambda title: certainty_under(title)[1])
    if {title.lower() for title in titles} - _ROW_NAMES in _ENGINE_TABLES:
        return [], True
    return [cell for row in rows for cell in row.values()], is_tag_table(titles)
