"""Whether a tag is expected at the cursor, in text that does not parse yet.

A made-up tag, the *probe*, is inserted at the cursor, and open quotes and brackets are closed. The
scanner then says how sure it is that the probe is a tag.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

from gameplay_tags.authoring.scanning import Certainty, scan_bytes
from gameplay_tags.authoring.sources import PythonModule
from gameplay_tags.errors import RegistryError

PROBE = "AtThe.Cursor"
_AS_IN_A_FORMULA = "target."
_MOST_LINES, _MOST_TRIES = 60, 4
_TOKEN = re.compile(
    r"""#[^\r\n]*+|[][(){}]|(?P<quote>\"\"\"|'''|["'])"""
    r"""(?P<body>(?s:\\.?|.)*?)(?:(?P<end>(?P=quote))|\Z)"""
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_IMPORT = re.compile(
    r"(?m)^[ \t]*+(import [\w., ]++|from [\w.]++ import (?:\([^()]*+\)|[\w*, ]++))"
)
_KEYWORDS = re.compile(r"\s*+(?:(?:(?:el)?if|while|for|with|case|and|or|else)\b:?\s*+|[|&+@])*")


class Unfinished(NamedTuple):
    """Some text, cut off at a cursor."""

    head: str
    """The text, up to the opening quote of any unclosed string."""
    quote: str
    """The quote that closes that string, or ""."""
    brackets: str
    """What closes its brackets."""


def unfinished(text: str) -> Unfinished | None:
    """Find the open string and brackets at the end of the text. None if it ends in a comment."""
    closers: list[str] = []
    for token in _TOKEN.finditer(text):
        if token[0] in _CLOSERS:
            closers.insert(0, _CLOSERS[token[0]])
        elif token[0] in ")]}":
            del closers[:1]
        elif token["quote"] and not token["end"]:
            return Unfinished(text[: token.start("body")], token["quote"], "".join(closers))
        elif not token["quote"] and token.end() == len(text):
            return None
    return Unfinished(text, "", "".join(closers))


def certainty_in_python(before: str, path: Path) -> Certainty | None:
    """How sure it is that a tag goes at the cursor. None if the cursor is not in a string.

    Only the imports and the cursor's statement are scanned. That is quick in a long file, and no
    other broken line matters.
    """
    imports = "".join(f"{found[1]}\n" for found in _IMPORT.finditer(before) if _parses(found[1]))
    best = None
    for statement in islice(_statements(before), _MOST_TRIES):
        start = _KEYWORDS.sub("", statement.head, count=1) + _AS_IN_A_FORMULA + PROBE
        start += statement.quote
        brackets = dict.fromkeys([statement.brackets.replace("}", ":0}", 1), statement.brackets])
        endings = map("".join, product(brackets, ["", ": pass", " else 0"]))
        code = next((start + ending for ending in endings if _parses(start + ending)), "")
        best = max(best or Certainty.POSSIBLE, _certainty_of_probe(imports + code, path))
        if best is Certainty.CERTAIN:
            break
    return best


def certainty_in_data(before: str, path: Path) -> Certainty:
    """``before`` ends where the word at the cursor begins."""
    earlier, _, line = before.rpartition("\n")
    here = unfinished(line) or Unfinished(line, "", "")
    if path.suffix.lower() in (".yaml", ".yml"):  # Its parser is slow, and refuses broken text.
        lines = earlier.split("\n")[-_MOST_LINES:]
        top = next((n for n in reversed(range(len(lines))) if lines[n][:1].isalpha()), 0)
        earlier = "\n".join(lines[top:]) if line[:1] in " -" else ""
    closed = here.head + PROBE + here.quote + here.brackets
    if line.rfind("<") > line.rfind(">") and path.suffix.lower() == ".xml":
        closed += ">"
    if path.suffix.lower() in (".csv", ".tsv") and not here.quote:
        closed = line + PROBE
    return _certainty_of_probe(f"{earlier}\n{closed}", path)


def _statements(before: str) -> Iterator[Unfinished]:
    """Possible statements around the cursor's string, going up, each with more open brackets."""
    lines = before.rsplit("\n", _MOST_LINES)[-_MOST_LINES:]
    most = -1
    for start in reversed(range(len(lines))):
        statement = unfinished("\n".join(lines[start:]))
        if statement is None or not statement.quote or len(statement.brackets) <= most:
            continue
        is_on_last_line = statement.head.count("\n") == len(lines) - start - 1
        if is_on_last_line or len(statement.quote) == 3:
            most = len(statement.brackets)
            yield statement


def _parses(code: str) -> bool:
    try:
        PythonModule(code.encode(errors="replace"), "")
    except RegistryError:
        return False
    return True


def _certainty_of_probe(text: str, path: Path) -> Certainty:
    try:
        uses = scan_bytes(text.encode(errors="replace"), path, path.name, {}, ()).uses
    except RegistryError:
        uses = []
    return max(
        (use.certainty for use in uses if use.name.endswith(PROBE)), default=Certainty.POSSIBLE
    )
