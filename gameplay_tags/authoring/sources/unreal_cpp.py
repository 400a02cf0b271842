"""The tags that Unreal C++ defines, by a macro, a call or an ``FNativeGameplayTag``."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from gameplay_tags.authoring.sources.contents import Contents
from gameplay_tags.authoring.sources.unreal_ini import unescape
from gameplay_tags.errors import Problem, quote
from gameplay_tags.formats import lines_of
from gameplay_tags.tag import TagDefinition

_COMMENT = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_LITERAL = r'"(?>(?:[^"\\\n]++|\\.)*)"'
_TOKEN = re.compile(
    rf"""(?m){_COMMENT}|^[ \t]*+\#[ \t]*+(?:(?P<define>define\b(?>(?:\\\n|[^\n])*))|"""
    rf"""(?P<directive>(?>(?:(?!/[/*])[^\n])*)))|'\\?.'|"""
    rf"""(?:L|u8)?(?P<literal>{_LITERAL})|(?P<code>\w++|"[^\n]*+|\S)"""
)
_BRACKETS = {"(": 1, "{": 1, ")": -1, "}": -1}
_WRAPPERS = {"TEXT", "TEXTVIEW", "ANSITEXTVIEW", "FName", "FString", "FStringView", *_BRACKETS}
_HELPER = re.compile(r"Add\w*Tag")
_NAME = re.compile(r"\w[\w-]*+(?>(?:\.[\w-]++)*)")
_MACRO = "UE_DEFINE_GAMEPLAY_TAG"
_CONDITIONS = {"0": False, "false": False, "1": True, "true": True}


class _Token(NamedTuple):
    kind: str
    text: str
    line: int
    is_compiled: bool


def read_unreal_cpp(text: str, source: str) -> Contents:
    """The definitions whose names are literals. Whatever else may be one gets a note."""
    contents, tokens = Contents(from_unreal=True), list(_tokens("\n".join(lines_of(text))))
    unread: dict[str, int] = {}
    at, follows_tag_word = 0, False

    def note(line: int, message: str) -> None:
        contents.notes.append(Problem(source, line, message))

    while at < len(tokens):
        kind, word, line, is_compiled = tokens[at]
        given, at = _definition_at(tokens, at)
        if given is not None:
            name, comment, *_ = *given, "", ""
            if not is_compiled:
                note(line, f"Skipped {quote(name) if name else 'a tag'}, which #if leaves out.")
            elif not name:
                note(line, "Skipped a tag whose name is not written out here. Add it by hand.")
            else:
                if comment is None:
                    note(line, "The comment is not written out here, so it was not read.")
                tag = TagDefinition(name, comment or "", source=source, line=line)
                contents.definitions.append(tag)
        elif kind == "define" and _MACRO in word:
            note(line, "Skipped the tags that this #define makes. Add them by hand.")
        elif (
            kind == "literal" and ("." in word or follows_tag_word) and _NAME.fullmatch(word[1:-1])
        ):
            unread.setdefault(word[1:-1], line)
        if kind == "literal" or word in (";", "{", "}"):
            follows_tag_word = False
        elif given is None and "tag" in word.lower():
            follows_tag_word = True
    defined = {tag.name for tag in contents.definitions}
    for name, line in unread.items():
        if name not in defined:
            note(line, f"Skipped {quote(name)}. If this line defines it as a tag, add it by hand.")
    return contents


def _tokens(text: str) -> Iterator[_Token]:
    """Tokenize C++. Only ``#if 0`` and ``#if 1`` are evaluated; other conditions may be true."""
    line_ends = [match.start() for match in re.finditer("\n", text)]
    depth, left_out_at = 0, 0
    settled: set[int] = set()  # The depths at which an earlier branch surely holds.
    for match in _TOKEN.finditer(text):
        if match.lastgroup == "directive":
            word, *condition = re.findall(r"[^\s()]+", match["directive"]) or [""]
            if word.startswith("if"):
                depth += 1
                settled.discard(depth)
            if word.startswith(("if", "el", "endif")) and left_out_at in (0, depth):
                holds = _CONDITIONS.get(" ".join(condition))
                is_left_out = word != "endif" and (holds is False or depth in settled)
                left_out_at = depth if is_left_out else 0
                if holds:
                    settled.add(depth)
            if word == "endif":
                depth = max(depth - 1, 0)
        elif kind := match.lastgroup:
            yield _Token(kind, match[kind], bisect(line_ends, match.start()) + 1, not left_out_at)


def _definition_at(tokens: list[_Token], at: int) -> tuple[list[str | None] | None, int]:
    """The arguments, from the name on, of any definition here, and the next token's index."""
    word = tokens[at].text
    if word.startswith(_MACRO):  # The first argument is the variable that it defines.
        arguments, end = _arguments(tokens, at + 1)
        return arguments[1:], end
    if word == "AddNativeGameplayTag":
        return _arguments(tokens, at + 1)
    if word == "FNativeGameplayTag":  # Its variable, and then (plugin, module, name, comment, ...).
        start = at + 1
        while [token.text for token in tokens[start + 1 : start + 3]] == [":", ":"]:
            start += 3
        arguments, end = _arguments(tokens, start + 1)
        if len(arguments) == 5:
            return arguments[2:], end
    if _HELPER.fullmatch(word):  # As in Epic's Lyra sample: (variable, name, comment or mode).
        arguments, end = _arguments(tokens, at + 1)
        start = next((n for n, text in enumerate(arguments) if text is not None), 0)
        if start and len(arguments) >= 3:
            return [text or "" for text in arguments[start:]], end
    return None, at + 1


def _arguments(tokens: list[_Token], start: int) -> tuple[list[str | None], int]:
    """Each argument's text (None unless it is all literals), and the index of the call's end."""
    arguments: list[list[_Token]] = [[]]
    depth, at = 0, start
    for at in range(start, len(tokens)):
        token = tokens[at]
        depth += _BRACKETS.get(token.text, 0)
        if depth <= 0 or token.text in (";", "FNativeGameplayTag") or _HELPER.fullmatch(token.text):
            break
        if token.text == "," and depth == 1:
            arguments.append([])
        elif token.text not in _WRAPPERS:
            arguments[-1].append(token)
    texts = [
        "".join(unescape(token.text[1:-1]) for token in argument)
        if all(token.kind == "literal" for token in argument)
        else None
        for argument in arguments
    ]
    return texts, at
