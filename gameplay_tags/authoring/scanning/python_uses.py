"""Uses of tags in Python, by syntax tree: comments, docstrings and prose are never uses."""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ...errors import GameplayTagError, Problem
from ...tag import TagDefinition, did_you_mean
from ..sources import PythonModule
from .meaning import guess_names, read_names
from .python_roles import NOT_A_TAG, UNMARKED, Roles
from .text_file import TextFile
from .uses import (
    HOLE,
    Certainty,
    Findings,
    Hit,
    Use,
    built_names,
    with_holes,
)

_MOST_SUGGESTIONS = 8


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
        elif modules and type(node) in (ast.Name, ast.Attribute, ast.ImportFrom):
            scan.identifier(node)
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
        self.has_star_import = any(map(self.is_generated, self.module.star_imports))
        self.found = Findings()

    def string(self, node: Any, text: str) -> None:
        role, lone, dotted = self.marks.get(node, UNMARKED)
        if role == "other":
            return
        certainty = dotted if "." in text else lone
        if certainty < Certainty.CERTAIN and HOLE in (template := with_holes(text)):
            for pattern in built_names(template):
                self.add(pattern, node.lineno, Certainty.POSSIBLE, optional=True)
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
        text = "".join(map(self.text_of, pieces))
        if HOLE not in text and len(pieces) == len(literals):
            self.string(node, text)
            return
        is_sure = mark.dotted >= Certainty.NAMED
        patterns = list(built_names(text, surely_tags=mark.dotted is Certainty.CERTAIN))
        for pattern in patterns:
            self.add(pattern, node.lineno, Certainty.POSSIBLE, optional=True)
        filled = text.replace(HOLE, "_")
        hits = guess_names(filled, mark.role)
        if hits and (patterns or is_sure or type(node) is ast.JoinedStr or HOLE not in text):
            self.marks.update(dict.fromkeys(literals, NOT_A_TAG))
            whole = [(name, at) for name, at in hits if text.startswith(name, at)]
            self.add_hits(node, filled, whole, Certainty.NAMED if is_sure else Certainty.POSSIBLE)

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

    def identifier(self, node: ast.AST) -> None:
        if isinstance(node, ast.ImportFrom):
            ours = self.is_generated(node.module or "")
            for alias in node.names:
                self.constant(alias.name, alias.lineno, alias.col_offset, ours=ours)
        elif isinstance(node, ast.Name) and node.id in self.constants:
            module, _, name = self.module.qualified(node).rpartition(".")
            is_starred = self.has_star_import and node.id not in self.roles.bindings
            if is_starred or (name == node.id and self.is_generated(module)):
                self.constant(node.id, node.lineno, node.col_offset, ours=True)
        elif isinstance(node, ast.Attribute) and not node.attr.islower():
            column = (node.end_col_offset or 0) - len(node.attr.encode())
            ours = self.is_generated(self.module.qualified(node.value))
            self.constant(node.attr, node.end_lineno or 0, column, ours=ours)

    def constant(self, identifier: str, line: int, column: int, *, ours: bool) -> None:
        name = self.constants.get(identifier)
        if name is not None and (ours or "." in name):  # Another module may have passed it on.
            start = self.file.offset(line, column)
            certainty = Certainty.CERTAIN if ours else Certainty.POSSIBLE
            self.add(name, line, certainty, span=(start, start + len(identifier)), constant=True)
        elif ours and identifier != "*" and not identifier.islower():
            few = len(self.found.problems) < _MOST_SUGGESTIONS
            hint = did_you_mean(identifier, self.constants) if few else ""
            self.complain(line, f"There is no generated constant {identifier}.{hint}")

    def is_generated(self, module: str) -> bool:
        return module.rpartition(".")[2] in self.modules

    def complain(self, line: int, message: str) -> None:
        if line not in self.file.ignored_lines:
            self.found.problems.append(Problem(self.source, line, message))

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
