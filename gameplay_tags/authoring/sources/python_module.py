"""Reading Python by its syntax tree, so that a game's code is never run to find its tags."""

from __future__ import annotations

import ast
import warnings
from functools import cached_property
from typing import Any

from gameplay_tags.errors import RegistryError
from gameplay_tags.tag import TagDefinition, TagFlags

PACKAGES = ("gameplay_tags", "panda_integration")
# By the name of the node's class, because Python 3.11 has no type parameters.
_BINDING_FIELDS = {
    **dict.fromkeys(["FunctionDef", "AsyncFunctionDef", "ClassDef", "ExceptHandler"], "name"),
    **dict.fromkeys(["MatchAs", "MatchStar", "TypeVar", "TypeVarTuple", "ParamSpec"], "name"),
    "MatchMapping": "rest",
    "arg": "arg",
}


class PythonModule:
    """A parsed file, and what its imported names stand for."""

    def __init__(self, data: bytes, source: str) -> None:
        self.source = source
        try:
            with warnings.catch_warnings(action="ignore"):
                self.nodes = _all_nodes(ast.parse(data, source))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = error.msg if isinstance(error, SyntaxError) else str(error) or "too complex"
            line = getattr(error, "lineno", 0) or 0
            raise RegistryError.at(source, line, f"Cannot parse this Python: {cause}.") from None
        self.imports: dict[str, str] = {}
        self.star_imports: list[str] = []
        for node in self.nodes:
            if type(node) is ast.Import:
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    self.imports[alias.asname or top] = alias.name if alias.asname else top
            elif type(node) is ast.ImportFrom:
                for alias in node.names:
                    if alias.name == "*":
                        self.star_imports.append(node.module or "")
                    full = f"{node.module}.{alias.name}" if node.module else alias.name
                    self.imports[alias.asname or alias.name] = full

    @cached_property
    def uses_the_library(self) -> bool:
        return any(map(_is_ours, [*self.imports.values(), *self.star_imports]))

    @cached_property
    def own_names(self) -> set[str]:
        """Every name that it binds in any scope, other than by an import."""
        names: list[str | None] = []
        for node in self.nodes:
            if type(node) is ast.Name:
                if type(node.ctx) is not ast.Load:
                    names.append(node.id)
            elif type(node) is ast.Global or type(node) is ast.Nonlocal:
                names += node.names
            elif field := _BINDING_FIELDS.get(type(node).__name__):
                names.append(getattr(node, field))
        return set(filter(None, names))

    def qualified(self, node: ast.AST) -> str:
        """The dotted name of an imported thing, such as ``gameplay_tags.declare``, or nothing."""
        attributes = ""
        while isinstance(node, ast.Attribute):
            attributes = f".{node.attr}{attributes}"
            node = node.value
        if isinstance(node, ast.Name) and node.id in self.imports:
            return self.imports[node.id] + attributes
        return ""

    def library_paths(self, node: ast.AST) -> list[str]:
        """The dotted name, if the thing comes from this library: one for each ``import *``."""
        if name := self.qualified(node):
            return [name] if _is_ours(name) else []
        if not self.star_imports:
            return []
        match node:
            case ast.Name(name):
                pass
            case ast.Attribute(ast.Name(owner), member):
                name = f"{owner}.{member}"
        return [f"{module}.{name}" for module in self.star_imports if name and _is_ours(module)]

    def library_name(self, node: ast.AST) -> str:
        """The last part of the name, if the thing comes from this library."""
        return next((path.rpartition(".")[2] for path in self.library_paths(node)), "")

    def declarations(self) -> list[TagDefinition]:
        """The tags of its ``declare`` calls."""
        calls = [node for node in self.nodes if type(node) is ast.Call]
        calls = [call for call in calls if self.library_name(call.func) == "declare"]
        return sorted(map(self._declaration, calls), key=lambda tag: tag.line)

    def _declaration(self, call: ast.Call) -> TagDefinition:
        given = dict(zip(("name", "description", "flags"), call.args, strict=False))
        given |= {keyword.arg or "name": keyword.value for keyword in call.keywords}
        values: dict[str, Any] = {}
        for field, node in given.items():
            if isinstance(node, ast.Constant) and (field != "name" or isinstance(node.value, str)):
                values[field] = node.value
            elif field == "flags" and self.library_name(node) in TagFlags.__members__:
                values[field] = TagFlags[self.library_name(node)]
        if (
            len(values) < len(given)
            or "name" not in values
            or values.keys() - TagDefinition._fields[:3]
        ):
            message = "Only literal arguments to declare() can be read. Write this one out."
            raise RegistryError.at(self.source, call.lineno, message)
        return TagDefinition(**values, source=self.source, line=call.lineno)


def _all_nodes(tree: ast.AST) -> list[ast.AST]:
    """As ``ast.walk`` gives them, less the contexts and operators, in a third of its time."""
    nodes = [tree]
    for node in nodes:
        if type(node) is not ast.Name and type(node) is not ast.Constant:
            for value in vars(node).values():
                if type(value) is list:
                    nodes += [item for item in value if isinstance(item, ast.AST)]
                elif isinstance(value, ast.AST) and value._fields:
                    nodes.append(value)
    return nodes


def _is_ours(name: str) -> bool:
    return name.partition(".")[0] in PACKAGES
