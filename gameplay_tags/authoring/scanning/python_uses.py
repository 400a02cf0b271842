"""Uses of tags in Python, by syntax tree: comments, docstrings and prose are never uses."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal, TypeAlias

from ...abilities.definitions import Ability, Effect
from ...definitions import TagDefinition
from ...errors import GameplayTagError, Problem
from ...names import name_fault
from ...queries.text import parse
from ..sources.python_module import PythonModule
from .text_file import TextFile
from .uses import IGNORE_MARK, NAME, Certainty, Findings, Use, names_in

Role: TypeAlias = Literal["name", "query", "likely", "optional", "definition", "other"]


def _table(role: Role, names: str, *positions: int) -> dict[str, tuple[Role, tuple[int, ...]]]:
    return dict.fromkeys(names.split(), (role, positions))


# For each function: the role of its strings, and which positions hold them (none means all).
_FUNCTIONS = {
    **_table("name", "all_of any_of none_of"),
    **_table("name", "request reference exact count_of cooldown added_event removed_event", 0),
    **_table("name", "TagContainer FrozenTagContainer TagCountContainer from_names from_dict", 0),
    **_table("name", "set_persistent_tags send_events TagInterval", 1),
    **_table("query", "parse from_json find_actors watch_actors", 0),
    **_table("query", "wait_for", 1),
    **_table("query", "TagRequirements"),
    **_table("optional", "try_request", 0),
    **_table("definition", "declare TagDefinition", 0),
    **_table("other", "Ability Effect", 0),
}
_METHODS = {
    **_table("name", "add_gameplay_tag remove_gameplay_tag has_gameplay_tag", 0),
    **_table("name", "has_exact has_all_exact has_any_exact count_exact activate_by_tag", 0),
    **_table("likely", "has has_all has_any add add_all remove remove_all remove_subtree", 0),
    **_table("likely", "discard count set_count grant holders watch restore matches find", 0),
    **_table("likely", "is_child_of is_parent_of send_event on_event remove_effects time_left", 0),
    **_table("likely", "subscribe", 1),
    **_table("other", "add_redirects", 0),
}
_RULE_FIELDS: dict[str, Role] = {
    name: "name" if kind == "tags" else "query"
    for name, kind in (Ability.field_kinds() | Effect.field_kinds()).items()
    if kind in ("tags", "condition")
}
_KEYWORDS = {"tag", "tags", "name", "text", "query", "required", "blocked", "names", "roots"}
_HOLDS_TAGS = re.compile(r"(?i)(?:^|_)(?:tags(?:_of)?|counts|owned)$")
_NAME_OR_QUERY = re.compile(r"[\w.\s&|!()<>=,;]+")


def scan_python(
    data: bytes, path: Path, source: str, constants: Mapping[str, str], modules: Collection[str]
) -> Findings:
    """``constants`` gives the tag of each identifier in the generated ``modules``."""
    return _Scan(data, path, source).run(constants, modules)


class _Scan:
    def __init__(self, data: bytes, path: Path, source: str) -> None:
        self.module, self.file = PythonModule(data, source), TextFile(data, source)
        self.path, self.source = path, source
        self.roles: dict[ast.AST, Role] = {}
        self.found = Findings()

    def run(self, constants: Mapping[str, str], modules: Collection[str]) -> Findings:
        imported = [*self.module.imports.values(), *self.module.star_imports]
        has_constants = any(part in modules for name in imported for part in name.split("."))
        for node in self.module.nodes:  # Parents come before their children.
            if type(node) is ast.Constant:
                if type(node.value) is str and self.roles.get(node) != "other":
                    self.string(node, node.value)
            elif type(node) is ast.Call:
                self.call(node)
            elif type(node) is ast.Expr:
                self.roles[node.value] = "other"
            elif type(node) is ast.Compare and isinstance(node.ops[0], (ast.In, ast.NotIn)):
                if _holds_tags(node.comparators[0]):
                    self.mark(node.left, "likely")
            elif type(node) is ast.JoinedStr:
                self.formatted(node)
            elif has_constants:
                self.constant(node, constants, modules)
        return self.found

    def call(self, call: ast.Call) -> None:
        name = self.module.library_name(call.func)
        entry = _FUNCTIONS.get(name)
        if entry is None and isinstance(call.func, ast.Attribute):
            entry = _METHODS.get(call.func.attr)
            receiver = _last_name(call.func.value).lower()
            if call.func.attr == "register" and "regist" in receiver:
                entry = "definition", (0,)
            elif entry and entry[0] == "likely" and not _holds_tags(call.func.value):
                # On any other object, a lone word such as "Dead" says nothing.
                self.mark_dotted(call.args)
                return
        if entry is None:
            return
        role, positions = entry
        for position, argument in enumerate(call.args):
            if position in positions or not positions:
                self.mark(argument, role)
        for keyword in call.keywords:
            if name in ("Ability", "Effect"):
                self.mark(keyword.value, _RULE_FIELDS.get(keyword.arg or "", "other"))
            elif keyword.arg in _KEYWORDS:
                self.mark(keyword.value, role)

    def mark(self, node: ast.AST, role: Role) -> None:
        if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
            for item in node.elts:
                self.mark(item, role)
        elif isinstance(node, ast.Dict):
            for key in filter(None, node.keys):
                self.mark(key, role)
        else:
            self.roles[node] = role

    def mark_dotted(self, arguments: list[ast.expr]) -> None:
        for node in arguments:
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and "." in node.value:
                self.roles[node] = "likely"

    def formatted(self, node: ast.JoinedStr) -> None:
        """In an f-string, only a name such as the ``State`` of ``f"State.{x}"`` is reported."""
        for part in node.values:
            if isinstance(part, ast.Constant) and isinstance(text := part.value, str):
                self.roles[part] = "other"
                if _NAME_OR_QUERY.fullmatch(text) and not re.search(r"\w\s+\w", text):
                    for match in names_in(text):
                        self.add(match[0], node.lineno, Certainty.POSSIBLE, None, True, prefix=True)

    def string(self, node: ast.Constant, text: str) -> None:
        role = self.roles.get(node)
        ignored = IGNORE_MARK in self.file.line_text(node.lineno)
        if role == "definition":
            if not name_fault(text):
                self.found.defined_in_code.append(
                    TagDefinition(text, source=self.source, line=node.lineno)
                )
            return
        names, fault = _read(text, role)
        if fault and not ignored:
            self.found.problems.append(Problem(self.source, node.lineno, fault))
        if not names:
            return
        certainty = {None: Certainty.POSSIBLE, "likely": Certainty.LIKELY}.get(
            role, Certainty.CERTAIN
        )
        start = self.file.offset(node.lineno, node.col_offset)
        end = self.file.offset(node.end_lineno or 0, node.end_col_offset or 0)
        # The literal's source may spell a name in pieces, or with escapes, and then has no span.
        spans: dict[str, list[tuple[int, int]]] = {}
        for match in names_in(self.file.text, start, end):
            spans.setdefault(match[0], []).append(match.span())
        for name in names:
            span = spans[name].pop(0) if spans.get(name) else None
            line = self.file.line_at(span[0]) if span else node.lineno
            built = text.endswith(".") and role is None
            self.add(
                name,
                line,
                certainty,
                None if built else span,
                ignored or built or role == "optional",
                prefix=built,
            )

    def constant(
        self, node: ast.AST, constants: Mapping[str, str], modules: Collection[str]
    ) -> None:
        if isinstance(node, ast.ImportFrom) and (node.module or "").rpartition(".")[2] in modules:
            places = [(alias.name, alias.lineno, alias.col_offset) for alias in node.names]
        elif isinstance(node, ast.Name):
            starred = any(name.rpartition(".")[2] in modules for name in self.module.star_imports)
            parts = self.module.qualified(node).split(".")
            ours = parts[-1] == node.id and len(parts) > 1 and parts[-2] in modules
            places = [(node.id, node.lineno, node.col_offset)] if ours or starred else []
        elif isinstance(node, ast.Attribute):
            column = (node.end_col_offset or 0) - len(node.attr.encode())
            ours = self.module.qualified(node.value).rpartition(".")[2] in modules
            places = [(node.attr, node.end_lineno or 0, column)] if ours else []
        else:
            return
        for identifier, line, column in places:
            if identifier in constants:
                start = self.file.offset(line, column)
                span = start, start + len(identifier)
                use = Use(
                    constants[identifier], self.path, self.source, line, Certainty.CERTAIN, span
                )
                self.found.uses.append(use._replace(constant=True))

    def add(
        self,
        name: str,
        line: int,
        certainty: Certainty,
        span: tuple[int, int] | None,
        optional: bool,
        *,
        prefix: bool,
    ) -> None:
        use = Use(name, self.path, self.source, line, certainty, span, optional, prefix=prefix)
        self.found.uses.append(use)


def _read(text: str, role: Role | None) -> tuple[list[str], str | None]:
    """The names in a string, and what is wrong with it if it must be a name or a query."""
    if role == "name" or (role == "optional" and text):
        fault = name_fault(text)
        return ([], fault) if fault else ([text], None)
    if role != "query" and not _NAME_OR_QUERY.fullmatch(text):
        return [], None
    if role != "query" and NAME.fullmatch(text.removesuffix(".")):
        return [text.removesuffix(".")], None
    if role != "query" and not re.search(r"[&|!(<>=]", text):  # Perhaps a node tag's list.
        words = re.split(r"[\s,;]+", text.strip())
        return (words if all("." in word and NAME.fullmatch(word) for word in words) else []), None
    try:
        return [name for name, _ in parse(text).names], None
    except GameplayTagError as error:
        return [], str(error).partition("\n")[0] if role == "query" else None


def _last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Call):
        node = node.func
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _holds_tags(node: ast.AST) -> bool:
    return _HOLDS_TAGS.search(_last_name(node)) is not None
