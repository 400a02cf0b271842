"""Choosing the reader for a file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import PurePath

from gameplay_tags.authoring.errors import AuthoringError
from gameplay_tags.authoring.sources.bakes import read_bake
from gameplay_tags.authoring.sources.contents import Contents
from gameplay_tags.authoring.sources.tables import read_delimited, read_json_rows
from gameplay_tags.authoring.sources.unreal_cpp import read_unreal_cpp
from gameplay_tags.authoring.sources.unreal_ini import read_unreal_ini
from gameplay_tags.authoring.sources.workbook import read_workbook
from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats import JsonObject, decode, parse_json, read_redirects, read_tag_json
from gameplay_tags.limits import MAX_PROBLEMS
from gameplay_tags.tag import TagDefinition


def read_sources(files: Iterable[tuple[str, Callable[[], bytes]]]) -> list[Contents]:
    """Read files, each given as its name and its reader. One error lists the problems of all."""
    contents, problems = [], list[Problem]()
    for source, read in files:
        try:
            contents.append(read_source(read(), source))
        except RegistryError as error:
            problems += error.problems
    if problems:
        raise AuthoringError.of(problems[:MAX_PROBLEMS])
    return contents


def read_source(data: bytes, source: str) -> Contents:
    """Read a file of any supported kind. ``source`` is its name, whose suffix gives the kind."""
    match PurePath(source).suffix.lower():
        case ".ini":
            return read_unreal_ini(decode(data, source), source)
        case ".csv" | ".tsv" | ".txt":
            return read_delimited(decode(data, source), source)
        case ".xlsx" | ".xlsm":
            return read_workbook(data, source)
        case ".cpp" | ".cc" | ".h" | ".hpp" | ".inl":
            return read_unreal_cpp(decode(data, source), source)
        case ".bytes":
            return read_bake(data, source)
        case ".toml":
            return Contents(redirects=read_redirects(decode(data, source), source))
        case ".json":
            return _read_json(parse_json(decode(data, source), source), source)
    message = "This kind of file is not read. Use .json, .ini, .cpp, .csv, .xlsx, .toml or .bytes."
    raise RegistryError.at(source, 0, message)


def _read_json(document: object, source: str) -> Contents:
    if isinstance(document, list):
        return read_json_rows(document, source)
    if not isinstance(document, JsonObject) or any(
        m[0].lower() == "tags" for m in document.members
    ):
        return Contents(read_tag_json(document, source))
    definitions = []  # Older Unity tools wrote {"A.B": {"Comment": "..."}}.
    for name, value, line in document.members:
        fields = value.members if isinstance(value, JsonObject) else None
        if fields is None or [key.lower() for key, _, _ in fields] not in ([], ["comment"]):
            message = f'Expected "tags" at the top, or {quote(name)}: {{"Comment": "..."}}.'
            raise RegistryError.at(source, line, message)
        comment = fields[0][1] if fields and fields[0][1] is not None else ""
        definitions.append(TagDefinition(name, comment, source=source, line=line))
    return Contents(definitions)
