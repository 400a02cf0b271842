"""The tags that Unreal C++ defines: ``UE_DEFINE_GAMEPLAY_TAG`` and ``AddNativeGameplayTag``."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...errors import Problem
from ...formats import lines_of
from ...tag import TagDefinition
from .contents import Contents
from .unreal_ini import unescape

_COMMENT = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_LITERAL = r'"(?:[^"\\\n]++|\\.)*+"'
_TOKEN = re.compile(
    rf"""(?m){_COMMENT}|^[ \t]*+\#[ \t]*+define\b(?:\\\n|[^\n])*+|'\\?.'|"""
    rf"""(?:L|u8)?(?P<literal>{_LITERAL})|(?P<code>\w++|"[^\n]*+|\S)"""
)
_WRAPPERS = {"TEXT", "FName", "FString", "(", ")"}


def read_unreal_cpp(text: str, source: str) -> Contents:
    """The definitions whose names are literals. Each of the others gets a note."""
    contents, text = Contents(from_unreal=True), "\n".join(lines_of(text))
    tokens = (token for token in _TOKEN.finditer(text) if token.lastgroup)
    line, counted = 1, 0
    for token in tokens:
        is_macro = token[0].startswith("UE_DEFINE_GAMEPLAY_TAG")
        if not is_macro and token[0] != "AddNativeGameplayTag":
            continue
        line, counted = line + text.count("\n", counted, token.start()), token.start()
        # A macro's first argument is the variable that it defines.
        name, comment, *_ = *_arguments(tokens)[1 if is_macro else 0 :], "", ""
        if not name:
            message = "Skipped a tag whose name is not written out here. Add it by hand."
            contents.notes.append(Problem(source, line, message))
            continue
        if comment is None:
            message = "The comment is not written out here, so it was not read."
            contents.notes.append(Problem(source, line, message))
        contents.definitions.append(TagDefinition(name, comment or "", source=source, line=line))
    return contents


def _arguments(tokens: Iterator[re.Match[str]]) -> list[str | None]:
    """The text of each argument of a call, or None for one that is more than literals."""
    arguments: list[list[re.Match[str]]] = [[]]
    depth = 0
    for token in tokens:
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth <= 0 or token[0] == ";":
            break
        if token[0] == "," and depth == 1:
            arguments.append([])
        elif token[0] not in _WRAPPERS:
            arguments[-1].append(token)
    return [
        "".join(unescape(token["literal"][1:-1]) for token in argument)
        if all(token["literal"] for token in argument)
        else None
        for argument in arguments
    ]
