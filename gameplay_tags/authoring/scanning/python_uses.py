"""Uses of tags in Python, by syntax tree: comments, docstrings and prose are never uses."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from gameplay_tags.authoring.scanning.built_text import Prefixes, formatted_pieces
from gameplay_tags.authoring.scanning.constant_uses import Mention, Mentions
from gameplay_tags.authoring.scanning.meaning import guess_names, read_names
from gameplay_tags.authoring.scanning.python_roles import NOT_A_TAG, UNMARKED, Roles
from gameplay_tags.authoring.scanning.signatures import last_name
from gameplay_tags.authoring.scanning.text_file import TextFile
from gameplay_tags.authoring.scanning.uses import (
    HOLE,
    SEARCH_CAVEAT,
    Certainty,
    Findings,
    Hit,
    Origin,
    Use,
    built_names,
    searched_names,
    with_holes,
)
from gameplay_tags.authoring.sources import PythonModule
from gameplay_tags.errors import GameplayTagError, Problem
from gameplay_tags.tag import TagDefinition, did_you_mean

_MOST_SUGGESTIONS = 8
_IDENTIFIER = re.compile(rf"[\w{HOLE}]+")
_LOOKED_UP = "The constant is looked up by this text, and has no redirect. Change it by hand."


def scan_python(
    data: bytes, path: Path, source: str, constants: Mapping[str, str], modules: Collection[str]
) -> Findings:
    """``constants`` gives the tag of each identifier in the generated ``modules``."""
    scan = _Scan(data, path, source, constants, modules)
    for node in scan.module.nodes:  # Parents come before their children.
        if type(node) is ast.Constant:
            if type(node.value) is str:
                scan.string(node, node.value)
        elif type(node) is ast.JoinedStr or _is_sum(node) or _is_dotted_join(node):
            scan.pieced(node)
        elif type(node) is ast.Call or type(node) is ast.BinOp:
            scan.formatted(node)
        elif modules and type(node) in (ast.Name, ast.Attribute, ast.ImportFrom):
            for mention in scan.mentions.in_node(node):
                scan.constant(mention)
    if modules:
        scan.found.origins = scan.mentions.origins
    return scan.found


class _Scan:
    def __init__(
        self,
        data: bytes,
        path: Path,
        source: str,
        constants: Mapping[str, str],
        modules: Collection[str],
    ) -> None:
        self.module, self.file = PythonModule(data, source), TextFile(data, source)
        self.roles = Roles(self.module)
        self.marks = self.roles.marks
        self.path, self.source, self.constants, self.modules = path, source, constants, modules
        self.prefixes = Prefixes(self.module, constants)
        self.found = Findings()
        self.patterns: set[tuple[str, int]] = set()

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.module, self.path, self.constants)

    def string(self, node: Any, text: str) -> None:
        role, lone, dotted = self.marks.get(node, UNMARKED)
        if role == "other":
            return
        if self.search(node, text):
            return
        self.looked_up(node, text + HOLE if text.endswith("_") else with_holes(text))
        certainty = dotted if "." in text else lone
        if certainty < Certainty.CERTAIN and HOLE in (template := with_holes(text)):
            for pattern in built_names(template):
                self.add_pattern(pattern, node)
            return
        try:
            hits = (read_names if certainty is Certainty.CERTAIN else guess_names)(text, role)
        except GameplayTagError as error:
            self.complain(node.lineno, str(error).partition("\n")[0])
            return
        if hits and role == "definition" and certainty >= Certainty.NAMED:
            self.found.defined_in_code.append(
                TagDefinition(text, source=self.source, line=node.lineno)
            )
        self.add_hits(node, text, hits, certainty, optional=role == "optional")

    def pieced(self, node: Any) -> None:
        """A string that is put together, as by an f-string or ``+``."""
        mark = self.marks.get(node, UNMARKED)
        if mark is NOT_A_TAG and type(node) is not ast.JoinedStr:
            return
        pieces = self.pieces_of(node)
        literals = [p for p in pieces if type(p) is ast.Constant and type(p.value) is str]
        if type(node) is ast.JoinedStr:
            self.marks.update(dict.fromkeys(literals, NOT_A_TAG))
        if not literals or mark.role == "other":
            return
        texts = list(map(self.text_of, pieces))
        text = "".join(texts)
        if self.search(node, text):
            self.marks.update(dict.fromkeys(literals, NOT_A_TAG))
            return
        if HOLE not in text and len(pieces) == len(literals):
            self.string(node, text)
            return
        self.looked_up(node, text)
        for template in self.prefixes.filled_in(pieces, texts):
            self.template(node, template)
        is_sure = mark.dotted >= Certainty.NAMED
        patterns = list(built_names(text, surely_tags=mark.dotted is Certainty.CERTAIN))
        for pattern in patterns:
            self.add_pattern(pattern, node)
        filled = text.replace(HOLE, "_")
        hits = guess_names(filled, mark.role)
        if hits and (patterns or is_sure or type(node) is ast.JoinedStr or HOLE not in text):
            self.marks.update(dict.fromkeys(literals, NOT_A_TAG))
            whole = [(name, at) for name, at in hits if text.startswith(name, at)]
            self.add_hits(node, filled, whole, Certainty.NAMED if is_sure else Certainty.POSSIBLE)

    def formatted(self, node: Any) -> None:
        """A string that ``format`` or ``%`` fills in. Its literal is read by itself too."""
        pieces = formatted_pieces(node)
        if pieces and self.marks.get(node, UNMARKED).role != "other":
            texts = list(map(self.text_of, pieces))
            for template in ("".join(texts), *self.prefixes.filled_in(pieces, texts)):
                self.template(node, template)

    def template(self, node: Any, text: str) -> None:
        """One text that a string may come out as, though the file does not spell it so."""
        self.looked_up(node, text)
        if not self.search(node, text):
            for pattern in built_names(text if HOLE in text else text + HOLE):
                self.add_pattern(pattern, node)

    def search(self, node: Any, text: str) -> bool:
        """Add the names in a path for ``NodePath.find``. Returns whether it has any."""
        hits = searched_names(text)
        for name, at in hits:
            if "*" in name:
                self.add_pattern(name, node, caveat=SEARCH_CAVEAT)
            else:
                self.add_hits(node, text, [(name, at)], Certainty.POSSIBLE, caveat=SEARCH_CAVEAT)
        return bool(hits)

    def looked_up(self, node: Any, text: str) -> None:
        """Text that is a constant's identifier or part of one, as in ``getattr`` or ``__all__``."""
        if not (self.modules and text.isupper() and _IDENTIFIER.fullmatch(text)):
            return
        if not self.imports_constants and node not in self.attribute_names:
            return
        start, hole, end = text.partition(HOLE)
        if hole:
            pattern = f"{start}*{end.rpartition(HOLE)[2]}"
            if "_" in pattern and pattern.isupper():
                self.add_pattern(pattern, node, constant=pattern, caveat=_LOOKED_UP)
        elif name := self.constants.get(text):
            self.add(name, node.lineno, Certainty.POSSIBLE, constant=text, caveat=_LOOKED_UP)

    @cached_property
    def imports_constants(self) -> bool:
        imported = self.module.imports.values()
        parts = {
            part for name in (*imported, *self.module.star_imports) for part in name.split(".")
        }
        return not parts.isdisjoint(self.modules)

    @cached_property
    def attribute_names(self) -> set[ast.AST]:
        """The second argument of each ``getattr`` or ``hasattr``."""
        calls = (node for node in self.module.nodes if type(node) is ast.Call)
        return {
            argument
            for call in calls
            if last_name(call) in ("getattr", "hasattr")
            for argument in call.args[1:2]
        }

    def pieces_of(self, whole: Any) -> list[ast.expr]:
        pieces, pending = list[ast.expr](), [whole]
        while pending:
            node: Any = pending.pop()
            if _is_sum(node):
                self.marks[node] = NOT_A_TAG  # Its pieces are read once, as the outer sum's.
                pending += node.right, node.left
            elif type(node) is ast.JoinedStr:
                self.marks[node] = (
                    NOT_A_TAG if node is not whole else self.marks.get(node, UNMARKED)
                )
                pending += reversed(node.values)
            elif node is whole:
                for item in whole.args[0].elts:
                    pieces += item, whole.func.value
                del pieces[-1:]
            else:
                pieces.append(node.value if type(node) is ast.FormattedValue else node)
        return pieces

    def text_of(self, piece: ast.expr) -> str:
        """What a piece comes out as, where the file shows that."""
        if type(piece) is ast.Attribute and piece.attr == "name":
            piece = piece.value
        module, _, identifier = self.module.qualified(piece).rpartition(".")
        if self.is_generated(module):
            return self.constants.get(identifier, HOLE)
        if type(piece) is ast.Name and piece.id.isupper():
            values = self.roles.bindings.get(piece.id, [])
            piece = values[0] or piece if len(values) == 1 else piece
        return piece.value if type(piece) is ast.Constant and type(piece.value) is str else HOLE

    def add_hits(
        self, node: Any, text: str, hits: list[Hit], certainty: Certainty, **details: Any
    ) -> None:
        if not hits:
            return
        start = self.file.offset(node.lineno, node.col_offset)
        end = self.file.offset(node.end_lineno, node.end_col_offset)
        for (name, _), span in zip(hits, self.file.spans(text, hits, (start, end)), strict=True):
            line = self.file.line_at(span[0]) if span else node.lineno
            self.add(name, line, certainty, span=span, **details)

    def constant(self, mention: Mention) -> None:
        """Whether it surely is one is settled later, when every file's imports are known."""
        identifier, line, column, via, caveat = mention
        if name := self.constants.get(identifier):
            start = self.file.offset(line, column)
            span = None if caveat else (start, start + len(identifier))
            details = {"span": span, "constant": identifier, "via": via, "caveat": caveat}
            self.add(name, line, Certainty.POSSIBLE, **details)
        elif self.is_direct(via) and identifier != "*" and not identifier.islower():
            few = len(self.found.problems) < _MOST_SUGGESTIONS
            hint = did_you_mean(identifier, self.constants) if few else ""
            self.complain(line, f"There is no generated constant {identifier}.{hint}")

    def is_direct(self, via: tuple[Origin, ...]) -> bool:
        return all(origin.module in self.modules for origin in via)

    def is_generated(self, module: str) -> bool:
        return module.rpartition(".")[2] in self.modules

    def complain(self, line: int, message: str) -> None:
        if line not in self.file.ignored_lines:
            self.found.problems.append(Problem(self.source, line, message))

    def add_pattern(self, pattern: str, node: Any, **details: Any) -> None:
        if (pattern, node.lineno) not in self.patterns:
            self.patterns.add((pattern, node.lineno))
            self.add(pattern, node.lineno, Certainty.POSSIBLE, optional=True, **details)

    def add(self, name: str, line: int, certainty: Certainty, **details: Any) -> None:
        ignored = line in self.file.ignored_lines
        self.found.uses.append(
            Use(name, self.path, self.source, line, certainty, ignored=ignored, **details)
        )


def _is_sum(node: ast.AST) -> bool:
    return type(node) is ast.BinOp and type(node.op) is ast.Add


def _is_dotted_join(node: ast.AST) -> bool:
    """Whether it is ``".".join([...])``."""
    if type(node) is not ast.Call:
        return False
    match node:
        case ast.Call(ast.Attribute(ast.Constant("."), "join"), [ast.List() | ast.Tuple()]):
            return True
    return False
