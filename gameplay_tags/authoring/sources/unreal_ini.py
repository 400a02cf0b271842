"""Unreal's ``DefaultGameplayTags.ini`` and the files in ``Config/Tags``."""

from __future__ import annotations

import re

from gameplay_tags.authoring.sources.contents import Contents
from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats import lines_of
from gameplay_tags.limits import MAX_PROBLEMS
from gameplay_tags.tag import TagDefinition, TagRedirect

_ENTRY = re.compile(
    r"([-+.!]?)\s*+(?:Restricted)?GameplayTag(List|Redirects|TableList)\b\s*+(=?)\s*+(.*)",
    re.IGNORECASE,
)
_MORE_FILES = re.compile(r"[+.]?\s*+RestrictedConfigFiles\s*+=\s*+(.*)", re.IGNORECASE)
_QUOTED = r'"(?>(?:[^"\\]++|\\.)*)"'
_FIELD = re.compile(
    rf'\s*+(\w++)\s*+=\s*+({_QUOTED}|\((?>(?:{_QUOTED}|[^()"])*)\)|[^,()"]*+)\s*+,?'
)
_END = re.compile(r"\s*+\)\s*+(?:(?:;|//|#).*)?")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "\\": "\\"}
_SHAPES = {
    "list": '+GameplayTagList=(Tag="A.B",DevComment="...")',
    "redirects": '+GameplayTagRedirects=(OldTagName="A.B",NewTagName="C.D")',
}


def read_unreal_ini(text: str, source: str) -> Contents:
    contents = Contents(from_unreal=True)
    problems: list[Problem] = []
    removed_at: dict[tuple[str, str | None], int] = {}
    for line, raw in enumerate(lines_of(text), 1):
        if more := _MORE_FILES.fullmatch(raw.strip()):
            other = _fields(more[1]).get("restrictedconfigname", more[1])
            message = f"More tags are in {quote(other)}, in Config/Tags. Import that file too."
            contents.notes.append(Problem(source, line, message))
        if not (entry := _ENTRY.fullmatch(raw.strip())):
            continue
        sign, kind, value = entry[1], entry[2].lower(), entry[4]
        fields = _fields(value) if entry[3] else {}
        name = fields.get("tag" if kind == "list" else "oldtagname")
        if kind == "tablelist":
            message = (
                f"The tags of the table {quote(value)} are not in this file. "
                "Export the table from Unreal as CSV or JSON, and import that too."
            )
            contents.notes.append(Problem(source, line, message))
        elif sign == "!":  # Unreal's way to empty a list, as "-" takes one entry out of it.
            removed_at[kind, None] = line
        elif name is None or (kind == "redirects" and "newtagname" not in fields):
            problems.append(
                Problem(source, line, f"Cannot read this line. Expected {_SHAPES[kind]}")
            )
            if len(problems) == MAX_PROBLEMS:
                break
        elif sign == "-":
            removed_at[kind, name] = line
        elif not name or (kind == "redirects" and not fields["newtagname"]):
            contents.notes.append(Problem(source, line, "Skipped an entry with an empty name."))
        elif kind == "redirects":
            contents.redirects.append(TagRedirect(name, fields["newtagname"], source, line))
        else:
            comment = fields.get("devcomment", "")
            contents.definitions.append(TagDefinition(name, comment, source=source, line=line))
    if problems:
        raise RegistryError.of(problems)

    def stays(kind: str, name: str, line: int) -> bool:
        removal = max(removed_at.get((kind, name), 0), removed_at.get((kind, None), 0))
        if removal > line:
            message = f"Skipped {quote(name)}, which line {removal} takes out again."
            contents.notes.append(Problem(source, line, message))
        return removal < line

    contents.definitions = [d for d in contents.definitions if stays("list", d.name, d.line)]
    contents.redirects = [r for r in contents.redirects if stays("redirects", r.old, r.line)]
    return contents


def unescape(text: str) -> str:
    """The inside of a quoted string, as Unreal's ini files and C++ write it."""
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), text)


def _fields(value: str) -> dict[str, str]:
    """The fields of ``(Key="value",...)`` by lower-case key, or none if it is malformed."""
    if not value.startswith("("):
        return {}
    fields, at = {}, 1
    while field := _FIELD.match(value, at):
        text = field[2].strip()
        if text.startswith('"'):
            text = unescape(text[1:-1])
        fields[field[1].lower()] = text
        at = field.end()
    return fields if _END.fullmatch(value, at) else {}
