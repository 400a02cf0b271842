"""Uses of tags in Python, by syntax tree: comments, docstrings and prose are never uses."""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from ...errors import GameplayTagError, Problem
from ...queries import parse
from ...tag import TagDefinition, did_you_mean, name_fault
from ..sources import PythonModule
from .python_roles import Role, find_roles
from .text_file import TextFile
from .uses import Certainty, Findings, Use, is_only_names, names_in

_CERTAINTIES: dict[Role | None, Certainty] = {None: Certainty.POSSIBLE, "likely": Certainty.LIKELY}
_MOST_SUGGESTIONS = 8


def scan_python(
    data: bytes, path: Path, source: str, constants: Mapping[str, str], modules: Collection[str]
) -> Findings:
    """``constants`` gives the tag of each identifier in the generated ``modules``."""
    scan = _Scan(data, path, source, constants, modules)
    for node in scan.module.nodes:  # Parents come before their children.
        if type(node) is ast.Constant:
            if type(node.value) is str and scan.roles.get(node) != "other":
                scan.string(node, node.value)
        elif type(node) is ast.JoinedStr:
            scan.formatted(node)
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
        self.roles = find_roles(self.module)
        self.path, self.source, self.constants, self.modules = path, source, constants, modules
        self.starred = any(map(self.is_generated, self.module.star_imports))
        self.found = Findings()

    def formatted(self, node: ast.JoinedStr) -> None:
        """In an f-string, only a name such as the ``State`` of ``f"State.{x}"`` is reported."""
        for part in node.values:
            if not isinstance(part, ast.Constant) or not isinstance(text := part.value, str):
                continue
            self.roles[part] = "other"
            if len(node.values) == 1:
                self.string(node, text)
            elif is_only_names(text):
                for match in names_in(text):
                    self.add(match[0], node.lineno, Certainty.POSSIBLE, optional=True, prefix=True)

    def string(self, node: ast.expr, text: str) -> None:
        role = self.roles.get(node)
        names, fault = _read(text, role)
        if fault:
            self.complain(node.lineno, fault)
        if not names:
            return
        if role == "definition":
            self.found.defined_in_code.append(
                TagDefinition(text, source=self.source, line=node.lineno)
            )
        certainty = _CERTAINTIES.get(role, Certainty.CERTAIN)
        if text.endswith("."):  # The start of a name that is built at run time.
            self.add(names[-1], node.lineno, certainty, optional=True, prefix=True)
            return
        start = self.file.offset(node.lineno, node.col_offset)
        end = self.file.offset(node.end_lineno or 0, node.end_col_offset or 0)
        # The literal's source may spell a name in pieces, or with escapes, and then has no span.
        spans: dict[str, list[tuple[int, int]]] = {}
        for match in reversed(list(names_in(self.file.text, start, end))):
            spans.setdefault(match[0], []).append(match.span())
        for name in names:
            span = spans[name].pop() if spans.get(name) else None
            line = self.file.line_at(span[0]) if span else node.lineno
            self.add(name, line, certainty, span=span, optional=role == "optional")

    def identifier(self, node: ast.AST) -> None:
        if isinstance(node, ast.ImportFrom):
            ours = self.is_generated(node.module or "")
            for alias in node.names:
                self.constant(alias.name, alias.lineno, alias.col_offset, ours=ours)
        elif isinstance(node, ast.Name) and node.id in self.constants:
            module, _, name = self.module.qualified(node).rpartition(".")
            if self.starred or (name == node.id and self.is_generated(module)):
                self.constant(node.id, node.lineno, node.col_offset, ours=True)
        elif isinstance(node, ast.Attribute) and not node.attr.islower():
            column = (node.end_col_offset or 0) - len(node.attr.encode())
            ours = self.is_generated(self.module.qualified(node.value))
            self.constant(node.attr, node.end_lineno or 0, column, ours=ours)

    def constant(self, identifier: str, line: int, column: int, *, ours: bool) -> None:
        name = self.constants.get(identifier)
        if name is not None and ours:
            start = self.file.offset(line, column)
            self.add(
                name, line, Certainty.CERTAIN, span=(start, start + len(identifier)), constant=True
            )
        elif name is not None and "." in name:  # Perhaps passed on by another module.
            self.add(name, line, Certainty.POSSIBLE, constant=True)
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


def _read(text: str, role: Role | None) -> tuple[list[str], str | None]:
    """The names in a string, and what is wrong with it if it must be a name or a query."""
    if role in ("name", "optional", "definition"):
        fault = name_fault(text)
        return ([], fault) if fault else ([text], None)
    if role != "query":
        return [match[0] for match in names_in(text)] if is_only_names(text) else [], None
    try:
        return [name for name, _ in parse(text).names], None
    except GameplayTagError as error:
        return [], str(error).partition("\n")[0]
