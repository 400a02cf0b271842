"""XML: attributes and text. The names of elements are never values."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator

from gameplay_tags.authoring.scanning.values.value import Value

_TOKEN = re.compile(
    r"""(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[(?P<raw>.*?)(?:\]\]>|\Z)|<[?!][^<>]*+>?|"""
    r"""<(?P<closing>/)?(?P<element>[^\s<>/]++)(?P<attributes>(?>(?:"[^"<]*+"|'[^'<]*+'|[^<>])*))>|"""
    r"""(?P<text>[^<\s][^<]*+)"""
)
_ATTRIBUTE = re.compile(r"""(?<!\S)([^\s=]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
_NEUTRAL = {"name", "value", "item", "li", "entry", "string"}
"""Generic names, which take their field from the enclosing element."""


def xml_values(text: str) -> Iterator[Value]:
    """Each attribute's value, and the text in each element."""
    fields = [""]
    for token in _TOKEN.finditer(text):
        if token["closing"]:
            del fields[max(1, len(fields) - 1) :]
        elif token["element"]:
            field = _field(token["element"], fields[-1])
            for attribute in _ATTRIBUTE.finditer(text, *token.span("attributes")):
                value = html.unescape(attribute[2][1:-1])
                yield Value(value, attribute.span(2), _field(attribute[1], field))
            if not token["attributes"].endswith("/"):
                fields.append(field)
        elif token["text"]:
            yield Value(html.unescape(token["text"]).rstrip(), token.span(), fields[-1])
        elif token["raw"]:
            yield Value(token["raw"], token.span("raw"), fields[-1])


def _field(name: str, outer: str) -> str:
    name = name.rpartition(":")[2]
    return outer if name.lower() in _NEUTRAL else name
