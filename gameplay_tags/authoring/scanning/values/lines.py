"""YAML, ini and plain text, which are read a line at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gameplay_tags.authoring.scanning.values.value import QUOTED, Value, unquoted

_LINE = re.compile(r"(?<![^\r\n])([ \t]*+)([^\r\n]++)")
_DASHES = re.compile(r"(?>(?:-(?:[ \t]++|$))*)")
_BLOCK_TEXT = re.compile(r"[|>][-+\d]{0,2}[ \t]*+(?:#.*)?$")
_YAML_QUOTED = r""""(?>(?s:[^"\\]++|\\.)*)"|'(?>(?:[^']++|'')*)'"""


def _yaml_token(ends_plain: str) -> re.Pattern[str]:
    """A comment, an anchor or a type, a bracket, or a scalar and perhaps the colon of a key."""
    letter = rf"(?:[^\s:{ends_plain}]|:(?=[^\s{ends_plain}]))"
    plain = rf"(?>{letter}+)(?>(?:[ \t]++(?!#)(?>{letter}+))*)"
    return re.compile(
        rf"[ \t]*+(?:#[^\r\n]*+|[&*!][^\s{ends_plain}]*+|([\[\]{{}},])|"
        rf"""(?:({_YAML_QUOTED})|(?!["'])({plain}))([ \t]*+:)?|[^\r\n]++)"""
    )


_IN_BLOCK, _IN_FLOW = _yaml_token(""), _yaml_token(r",\[\]{}")

_INI_SKIPPED = re.compile(r"[#;]|//|[-+.]?(?:Restricted)?GameplayTag(?:List|Redirects)\b")
_INI_KEY = re.compile(r"""[-+]?([\w. -]++)[ \t]*+[:=](?!=)""")
_INI_TOKEN = re.compile(
    rf"""(?<!\S)(?:#|;\s).*|(?<!\w)(\w++)=(?=["(])|({QUOTED}|'[^']*+')|".*|"""
    r"""([^\s,\[\]"'](?>(?:[^\s,\[\]"=]|=(?!["(])|[ \t]++(?![#;\[\]",]|$))*))"""
)


def yaml_values(text: str) -> Iterator[Value]:
    """Each key and scalar. The lines of a block of text are prose, and belong to no field."""
    keys: list[tuple[int, str]] = []  # The open keys, each with its column.
    flow: list[str] = []  # For each open bracket, the field outside it.
    field, at, prose_beyond = "", 0, None
    for line in _LINE.finditer(text):
        if line.end() <= at:
            continue  # A quoted string ran over it.
        indent, start = len(line[1]), line.start(2)
        if prose_beyond is not None and indent > prose_beyond:
            yield Value(line[2].rstrip(), line.span(2), "")
            continue
        prose_beyond = None
        if not flow and start >= at and not line[2].startswith("#"):
            dashes = _DASHES.match(text, start, line.end())
            start = dashes.end() if dashes else start
            # A list may stand in the same column as its key.
            while keys and keys[-1][0] >= indent + (1 if start > line.start(2) else 0):
                keys.pop()
            field = keys[-1][1] if keys else ""
        at = max(at, start)
        while at < line.end() and (token := (_IN_FLOW if flow else _IN_BLOCK).match(text, at)):
            at = token.end()
            if token[1] in ("[", "{"):
                flow.append(field)
            elif token[1] and flow:
                field = flow[-1] if token[1] == "," else flow.pop()
            elif token[3] and not flow and _BLOCK_TEXT.match(token[3]):
                prose_beyond = keys[-1][0] if keys else indent
            elif token[2] or token[3]:
                string, span = (
                    unquoted(token[2]) if token[2] else token[3],
                    token.span(2 if token[2] else 3),
                )
                yield Value(string, span, field, is_key=token[4] is not None)
                if token[4]:
                    field = string
                    if not flow:
                        keys.append((span[0] - line.start(), string))


def ini_values(text: str) -> Iterator[Value]:
    """Each section, key and value. An indented line carries on the value above it."""
    field, key_indent = "", 0
    for line in _LINE.finditer(text):
        start, end = line.span(2)
        if _INI_SKIPPED.match(text, start, end):
            continue
        if key := _INI_KEY.match(text, start, end):
            yield Value(key[1].strip(), key.span(1), "", is_key=True)
            field, key_indent, start = key[1].strip(), len(line[1]), key.end()
        elif len(line[1]) <= key_indent:
            field = ""
        inner = field  # Unreal nests fields, as in Tags=(TagName="A.B").
        for token in _INI_TOKEN.finditer(text, start, end):
            if token[1]:
                inner = token[1]
            elif token[2]:
                yield Value(
                    unquoted(token[2]), token.span(), "tag" if inner == "TagName" else inner
                )
            elif token[3] and text.startswith(('="', "=("), token.end()):
                inner = token[3].rpartition("(")[2].rpartition(" ")[2]
            elif token[3]:
                yield Value(token[3], token.span(), inner)
