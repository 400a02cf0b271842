"""Ini files and plain text, which are read a line at a time."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gameplay_tags.authoring.scanning.values.value import QUOTED, Value, unquoted

_LINE = re.compile(r"(?<![^\r\n])([ \t]*+)([^\r\n]++)")
_INI_SKIPPED = re.compile(r"[#;]|//|[-+.]?(?:Restricted)?GameplayTag(?:List|Redirects)\b")
_INI_KEY = re.compile(r"""[-+]?([\w. -]++)[ \t]*+[:=](?!=)""")
_INI_TOKEN = re.compile(
    rf"""(?<!\S)(?:#|;\s).*|(?<!\w)(\w++)=(?=["(])|({QUOTED}|'[^']*+')|".*|"""
    r"""([^\s,\[\]"'](?>(?:[^\s,\[\]"=]|=(?!["(])|[ \t]++(?![#;\[\]",]|$))*))"""
)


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
