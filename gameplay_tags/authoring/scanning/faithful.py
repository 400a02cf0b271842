"""Verifies that a rewrite changed only the names that it was meant to."""

from __future__ import annotations

import ast
import csv
import io
import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any
from xml.parsers import expat

from gameplay_tags.authoring.scanning.data_uses import READERS, is_table
from gameplay_tags.authoring.scanning.rule_uses import RULE_PREFIX, RULE_SUFFIX
from gameplay_tags.authoring.scanning.text_file import TextFile, unescaped
from gameplay_tags.authoring.scanning.values import separator_of, yaml_documents
from gameplay_tags.authoring.sources import PythonModule
from gameplay_tags.errors import RegistryError

_WORD = re.compile(r"([\w.]+)")
_FORMULA_SIDE = re.compile(f"^{RULE_PREFIX}|{RULE_SUFFIX}$")
_YAML_NOT_TEXT = re.compile(r"(?i)y|n|yes|no|on|off|true|false|null|0[box]\w+|[\d_.]+(?:e\d+)?")
_PARSE_ERRORS = (ValueError, RegistryError, RecursionError, csv.Error, expat.ExpatError)


def why_unfaithful(
    old: bytes, new: bytes, path: Path, renames: Iterable[tuple[str, str]]
) -> str | None:
    """What is wrong with a rewrite, or None. ``renames`` has each text and what replaced it."""
    try:
        before = list(_parts(old, path))
    except _PARSE_ERRORS:
        return "it does not parse as it is"
    try:
        after = list(_parts(new, path))
    except _PARSE_ERRORS:
        return "it would no longer parse"
    changes: list[tuple[str, str]] = []
    for one, other in zip_longest(before, after):
        if one != other:
            if not isinstance(one, str) or not isinstance(other, str):
                return "its structure would change, or two of its names would become one"
            pairs = zip_longest(_WORD.split(one), _WORD.split(other), fillvalue="")
            changes += [pair for pair in pairs if pair[0] != pair[1]]
    made, meant = _tally(changes), _tally((unescaped(was), now.strip('"')) for was, now in renames)
    # TOML may spell one key several times, as in the titles of a table and of those inside it.
    is_as_meant = made.keys() == meant.keys() if path.suffix.lower() == ".toml" else made == meant
    return None if is_as_meant else "more than the names would change"


def _tally(pairs: Iterable[tuple[str, str]]) -> Counter[tuple[str, str]]:
    return Counter((_FORMULA_SIDE.sub("", was), _FORMULA_SIDE.sub("", now)) for was, now in pairs)


def _parts(data: bytes, path: Path) -> Iterator[object]:
    """A file as a flat sequence of parsed parts. Only what a rename may change is a string."""
    suffix = path.suffix.lower()
    if suffix in (".py", ".pyw"):
        return _python_parts(data)
    if suffix == ".xml":
        return _xml_parts(data)
    file = TextFile(data, path.name)
    if suffix in (".json", ".gltf"):
        return _tree_parts(json.loads(file.text, object_pairs_hook=tuple))
    if suffix == ".toml":
        return _tree_parts(tomllib.loads(file.text))
    if suffix in (".yaml", ".yml"):
        return _yaml_parts(file.text)
    if is_table(file, path):
        lines = io.StringIO(file.text, newline="")
        rows = csv.reader(
            lines, delimiter=separator_of(file.text), skipinitialspace=True, strict=True
        )
        return _tree_parts(list(rows))
    if suffix in READERS:
        return (part for v in READERS[suffix](file.text) for part in (v.text, (v.is_key,)))
    return iter(re.split(r'([\s{}"<>]+)', file.text))  # The words of an egg file, or of any text.


def _tree_parts(document: Any) -> Iterator[object]:
    pending = [document]
    for item in pending:
        if isinstance(item, (dict, tuple)):  # A table, or the pairs of a JSON object.
            pairs = list(item.items()) if isinstance(item, dict) else item
            yield "table", len(pairs), len({key for key, _ in pairs})
            pending += [part for pair in pairs for part in pair]
        elif isinstance(item, list):
            yield "list", len(item)
            pending += item
        else:
            yield item if isinstance(item, str) else (repr(item),)


def _python_parts(data: bytes) -> Iterator[object]:
    module = PythonModule(data, "")

    def meaning(name: str) -> tuple[bool, str]:
        """A constant's new name must not be one that the file has for something else."""
        return name in module.own_names, module.imports.get(name, "").rpartition(".")[0]

    for node in module.nodes:
        if type(node) is ast.Name:
            yield node.id
            yield meaning(node.id)
        elif type(node) is ast.Constant:
            yield node.value if type(node.value) is str else (node.value,)
        elif type(node) is ast.Attribute:
            yield node.attr
        elif type(node) is ast.alias:
            yield node.name
            yield meaning(node.asname or node.name)
        elif type(node) is ast.Dict:
            yield (len({ast.dump(key) for key in node.keys if key}),)
        else:
            yield type(node)


def _xml_parts(data: bytes) -> Iterator[object]:
    parts: list[object] = []
    parser = expat.ParserCreate()
    parser.buffer_text, parser.buffer_size = True, len(data) + 1
    parser.StartElementHandler = lambda name, given: parts.extend([(name, *given), *given.values()])
    parser.EndElementHandler = lambda name: parts.append((name,))
    parser.CharacterDataHandler = parts.append
    parser.Parse(data, True)
    return iter(parts)


def _yaml_parts(text: str) -> Iterator[object]:
    pending, seen = yaml_documents(text), set()
    for node in pending:
        if node in seen:  # An alias.
            continue
        seen.add(node)
        if node.id == "scalar":
            # The game's own parser may follow YAML 1.1, in which "Off" is false.
            is_text = node.style or not _YAML_NOT_TEXT.fullmatch(node.value)
            yield node.value if is_text else (node.value,)
        elif node.id == "sequence":
            yield "list", len(node.value)
            pending += node.value
        else:
            keys = {key.value if key.id == "scalar" else key for key, _ in node.value}
            yield "table", len(node.value), len(keys)
            pending += [part for pair in node.value for part in pair]
