"""Which arguments of this library are tags, read from the annotations in its own source.

Reading the source, and not importing it, keeps Panda3D out. A new function that takes a
``TagLike`` is known here as soon as it is written.
"""

from __future__ import annotations

import ast
import importlib.util
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from gameplay_tags.authoring.sources import PACKAGES

Role: TypeAlias = Literal[
    "name",
    "names",
    "query",
    "formula",
    "own formula",
    "description",
    "occasion",
    "optional",
    "definition",
    "other",
]
"""What a string is. "optional" may be absent, and "other" is known not to be a tag.

In an "own formula", which defines an attribute, a word with no dot is a tag too.
"""


class Slot(NamedTuple):
    """The role of the strings in one argument."""

    text: Role | None = None
    """Of a string, alone or in a list."""
    keys: Role | None = None
    values: Role | None = None


_NO_TAGS = Slot()
_ALIASES = {
    "TagLike": Slot("name"),
    "QueryLike": Slot("query"),
    "Amount": Slot("formula"),
    "OwnAmount": Slot("own formula"),
    "Description": Slot("description"),
    "OccasionLike": Slot("occasion"),
    "Counts": Slot(keys="name"),
}
# First parameters whose meaning no annotation gives: plain text, or a tag that need not exist.
_FIRST_PARAMETERS: dict[str, Role] = {
    "reference": "name",
    "from_names": "name",
    "TagQuery.parse": "query",
    "TagQuery.from_json": "query",
    "Formula": "formula",
    "try_request": "optional",
    "TagRegistry.find": "optional",
    "TagSnapshot.find": "optional",
    "TagSnapshot.__contains__": "optional",
    "declare": "definition",
    "TagDefinition": "definition",
    "TagRegistry.register": "definition",
    "TagRegistry.add_redirects": "other",
    "Ability": "other",
    "Effect": "other",
    "ActorKind": "other",
    "tune": "other",
}
# Bodies are most of the source. One is cut only if it plainly ends at the next definition.
_FUNCTION_BODY = re.compile(
    rb"(?m)^(( *+)(?:async )?def (?!__init__)\w++\((?:\r?\n(?>(?:\2 .*+\n)+)\2\))?[^\r\n#]*+(?<=:))"
    rb"\r?\n(?>(?:\2 .*+\n|\r?\n)+)(?= *+(?:@|def |async def |class )|\Z)"
)
_TOOL_FOLDERS = {"authoring", "cli", "editor"}
_WIDEST_FIRST: tuple[Role, ...] = (
    "query",
    "own formula",
    "formula",
    "name",
    "description",
    "occasion",
)


@dataclass
class Signature:
    """A function, a method or a constructor."""

    positional: list[str] = field(default_factory=list)
    slots: dict[str, Slot] = field(default_factory=dict)
    """By parameter, for those that take tags. The key for ``*args`` is ``*``."""
    returns: str = ""
    """The name of the class that it gives."""

    def slot_at(self, position: int) -> Slot | None:
        return self.slots.get(self.positional[position] if position < len(self.positional) else "*")


@dataclass
class Members:
    """What a class offers, with what it inherits."""

    methods: dict[str, Signature] = field(default_factory=dict)
    attributes: dict[str, str] = field(default_factory=dict)
    """The name of each one's class."""
    fields: dict[str, ast.expr] = field(default_factory=dict)
    """The annotations in its body, which a dataclass or a named tuple takes as arguments."""


class Library:
    """The signatures in some modules, each given by its dotted name and its source."""

    def __init__(self, modules: Iterable[tuple[str, bytes]]) -> None:
        self._imports: dict[str, str] = {}
        self._aliases: dict[str, ast.expr] = {}
        self._class_nodes: dict[str, ast.ClassDef] = {}
        self._definitions: dict[str, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef] = {}
        for module, source in modules:
            self._read_module(module, ast.parse(_FUNCTION_BODY.sub(rb"\1 ...\n", source)))
        self._classes: dict[str, Members] = {}
        self._functions: dict[str, Signature | None] = {}
        self.methods: dict[str, dict[str, Signature]] = {}
        """The methods that take tags: by name, then by class."""
        self.held_as: dict[str, set[str]] = {}
        """For the name of an attribute, the classes of ours that it holds."""
        for name in self._class_nodes:
            if not name.startswith("_"):
                self._index(name, self.members(name))
        for node in self._definitions.values():  # The methods that the plugin gives to NodePath.
            if isinstance(node, ast.FunctionDef) and _parameters(node)[:1] == ["self"]:
                self._index("NodePath", Members({node.name: self._signature(node, "NodePath")}))

    def function(self, dotted: str) -> Signature | None:
        """What an imported name calls, such as ``gameplay_tags.TagQuery.parse``."""
        if dotted not in self._functions:
            self._functions[dotted] = self._look_up(dotted)
        return self._functions[dotted]

    def members(self, class_name: str) -> Members:
        """A class's members. One that is not ours has none."""
        if class_name not in self._classes:
            self._classes[class_name] = members = Members()
            if node := self._class_nodes.get(class_name):
                self._read_class(node, members)
        return self._classes[class_name]

    def slot(self, hint: ast.expr | None) -> Slot:
        """What the strings mean in an argument with this annotation."""
        match hint:
            case ast.BinOp(left, ast.BitOr(), right):
                return _either([self.slot(left), self.slot(right)])
            case ast.Subscript(outer, inner):
                items = inner.elts if isinstance(inner, ast.Tuple) else [inner]
                kind = last_name(outer)
                if kind in ("Stored", "Annotated"):
                    return self.slot(items[0])
                if kind.endswith(("Mapping", "dict")):
                    return Slot(None, self.slot(items[0]).text, self.slot(items[-1]).text)
                return _NO_TAGS if kind == "Callable" else _either(map(self.slot, items))
            case ast.Name(name) | ast.Attribute(_, name):
                if name in _ALIASES or name not in self._aliases:
                    return _ALIASES.get(name, _NO_TAGS)
                meaning = self._aliases.pop(name)  # Out of the way, in case it mentions itself.
                slot, self._aliases[name] = self.slot(meaning), meaning
                return slot
        return _NO_TAGS

    def class_in(self, hint: ast.expr | None) -> str:
        """The class of ours that an annotation stands for, or nothing."""
        match hint:
            case ast.BinOp(left, ast.BitOr(), right):
                return self.class_in(left) or self.class_in(right)
            case ast.Subscript(ast.Name("Stored"), ast.Tuple([_, stored])):
                return self.class_in(stored)
            case ast.Subscript(outer):
                return self.class_in(outer)
            case ast.Name(name) | ast.Attribute(_, name) if name in self._class_nodes:
                return name
        return ""

    def _read_module(self, module: str, tree: ast.Module) -> None:
        prefix = module.removesuffix(".__init__")
        for node in tree.body:
            match node:
                case ast.ImportFrom(origin, names, level):
                    parts = module.split(".")[:-level] if level else []
                    start = ".".join([*parts, origin] if origin else parts)
                    for alias in names:
                        local = f"{prefix}.{alias.asname or alias.name}"
                        self._imports[local] = f"{start}.{alias.name}"
                case ast.AnnAssign(ast.Name(name), ast.Name("TypeAlias"), ast.expr() as meaning):
                    self._aliases[name] = meaning
                case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                    self._definitions[f"{prefix}.{node.name}"] = node
                    if isinstance(node, ast.ClassDef):
                        self._class_nodes.setdefault(node.name, node)

    def _read_class(self, node: ast.ClassDef, members: Members) -> None:
        for base in reversed(node.bases):
            inherited = self.members(self.class_in(base))
            members.methods |= inherited.methods
            members.attributes |= inherited.attributes
            members.fields |= inherited.fields
        for item in node.body:
            match item:
                case ast.AnnAssign(ast.Name(name), hint) if not name.startswith("_"):
                    members.fields[name] = hint
                    members.attributes[name] = self.class_in(hint)
                case ast.Assign(targets, ast.Name(same)) if same in members.methods:
                    for name in map(last_name, targets):
                        members.methods[name] = self._special(
                            members.methods[same], f"{node.name}.{name}"
                        )
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    if any(last_name(one).endswith("property") for one in item.decorator_list):
                        members.attributes[item.name] = self.class_in(item.returns)
                    else:
                        members.methods[item.name] = self._signature(item, node.name)
                    if item.name == "__init__":
                        members.attributes |= self._attributes_set_in(item.body)

    def _attributes_set_in(self, body: list[ast.stmt]) -> Iterator[tuple[str, str]]:
        for statement in body:
            match statement:
                case ast.AnnAssign(ast.Attribute(_, name), hint):
                    yield name, self.class_in(hint)
                case ast.Assign([ast.Attribute(_, name)], ast.Call(made)) if self.class_in(made):
                    yield name, self.class_in(made)

    def _signature(self, node: ast.FunctionDef | ast.AsyncFunctionDef, owner: str) -> Signature:
        given = node.args
        hints = {a.arg: a.annotation for a in (*given.posonlyargs, *given.args, *given.kwonlyargs)}
        hints["*"] = given.vararg.annotation if given.vararg else None
        positional = [name for name in _parameters(node) if name not in ("self", "cls")]
        returns = owner if last_name(node.returns) == "Self" else self.class_in(node.returns)
        signature = Signature(positional, self._slots(hints.items()), returns)
        return self._special(self._special(signature, node.name), f"{owner}.{node.name}")

    def _slots(self, hints: Iterable[tuple[str, ast.expr | None]]) -> dict[str, Slot]:
        return {name: slot for name, hint in hints if any(slot := self.slot(hint))}

    def _special(self, signature: Signature, name: str) -> Signature:
        if (role := _FIRST_PARAMETERS.get(name)) is None or not signature.positional:
            return signature
        slots = signature.slots | {signature.positional[0]: Slot(role, role, role)}
        return Signature(signature.positional, slots, signature.returns)

    def _index(self, class_name: str, members: Members) -> None:
        for name, signature in members.methods.items():
            if signature.slots and (not name.startswith("_") or name.endswith("__")):
                self.methods.setdefault(name, {})[class_name] = signature
        for name, held in members.attributes.items():
            if held and not name.startswith("_"):
                self.held_as.setdefault(name, set()).add(held)

    def _definition(self, dotted: str) -> ast.stmt | None:
        seen = set()
        while dotted in self._imports and dotted not in seen:
            seen.add(dotted)
            dotted = self._imports[dotted]
        return self._definitions.get(dotted)

    def _look_up(self, dotted: str) -> Signature | None:
        node = self._definition(dotted)
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            return self._signature(node, "")
        if isinstance(node, ast.ClassDef):
            members = Members()
            self._read_class(node, members)
            made = members.methods.get("__init__") or members.methods.get("__new__")
            made = made or Signature(list(members.fields), self._slots(members.fields.items()))
            return self._special(Signature(made.positional, made.slots, node.name), node.name)
        owner, _, method = dotted.rpartition(".")
        if isinstance(node := self._definition(owner), ast.ClassDef):
            return self.members(node.name).methods.get(method)
        return None


@cache
def our_library() -> Library:
    """The signatures of the installed library, less its tools."""
    return Library(module for package in PACKAGES for module in sources_of(package))


def sources_of(package: str) -> Iterator[tuple[str, bytes]]:
    """The dotted name and the source of each module in a package, which is not imported."""
    spec = importlib.util.find_spec(package)
    for folder in map(Path, spec.submodule_search_locations or ()) if spec else ():
        for path in sorted(folder.rglob("*.py")):
            parts = path.relative_to(folder).with_suffix("").parts
            if parts[0] not in _TOOL_FOLDERS:
                yield ".".join((package, *parts)), path.read_bytes()


def last_name(node: ast.AST | None) -> str:
    """``tags`` for ``orc.tags``, ``tags`` or ``orc.tags()``."""
    if isinstance(node, ast.Call):
        node = node.func
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _parameters(node: ast.FunctionDef | ast.AsyncFunctionDef) -> list[str]:
    return [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]


def _either(slots: Iterable[Slot]) -> Slot:
    """One slot for a union. A lone name is a query too, and a formula."""
    columns = zip(_NO_TAGS, *slots, strict=True)
    return Slot(*(next((r for r in _WIDEST_FIRST if r in roles), None) for roles in columns))
