"""What each string in a Python file is for, as far as the code around it tells."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from gameplay_tags.authoring.scanning.signatures import (
    Role,
    Signature,
    Slot,
    last_name,
    our_library,
)
from gameplay_tags.authoring.scanning.uses import Certainty, certainty_under
from gameplay_tags.authoring.sources import PythonModule
from gameplay_tags.formats import KEY

POSSIBLE, LIKELY, NAMED, CERTAIN = Certainty

_NOT_TAGS = {"load_model", "loadModel", "load_texture", "loadTexture", "open", "getLogger", "patch"}
_TAGS = re.compile(r"(?i)(?:^|_)tags(?:_of)?$")
_CONTAINERS = ("TagCountContainer", "TagContainer")
_OPERATORS = {ast.BitOr: "or", ast.BitAnd: "and", ast.BitXor: "xor", ast.Sub: "sub"}
_CAN_HOLD_TEXT = {
    *(ast.Constant, ast.JoinedStr, ast.BinOp, ast.IfExp, ast.BoolOp),
    *(ast.List, ast.Tuple, ast.Set, ast.Dict),
}
_DEEPEST_INFERENCE = 8


class Mark(NamedTuple):
    """The role of a string, and how sure that is if it is a lone word or has a dot."""

    role: Role = "names"
    lone: Certainty = POSSIBLE
    dotted: Certainty = POSSIBLE


UNMARKED = Mark()
NOT_A_TAG = Mark("other")


class Roles:
    """The marks of a module's strings."""

    def __init__(self, module: PythonModule) -> None:
        self._module, self._library = module, our_library()
        self.marks: dict[ast.AST, Mark] = {}
        self._classes: dict[str, str] = {}
        for node in module.nodes:
            if type(node) is ast.Call:
                self._call(node)
            elif type(node) is ast.Assign:
                self._named(node.targets[0], node.value)
            elif type(node) is ast.Expr:
                self.marks[node.value] = NOT_A_TAG
            elif type(node) is ast.Subscript:
                self._operand(node.value, "__getitem__", node.slice)
            elif type(node) is ast.Compare:
                if type(node.ops[0]) in (ast.In, ast.NotIn):
                    self._operand(node.comparators[0], "__contains__", node.left)
            elif type(node) is ast.BinOp:
                if operator := _OPERATORS.get(type(node.op)):
                    self._operand(node.left, f"__{operator}__", node.right)
                    self._operand(node.right, f"__r{operator}__", node.left)
            elif type(node) is ast.AugAssign:
                if operator := _OPERATORS.get(type(node.op)):
                    self._operand(node.target, f"__i{operator}__", node.value)
            elif type(node) is ast.Dict:
                for key, value in zip(node.keys, node.values, strict=True):
                    if type(key) is ast.Constant:
                        self._named(key, value)
            elif type(node) is ast.AnnAssign:
                self._annotated(node.target, node.annotation, node.value)
            elif type(node) is ast.arguments:
                self._parameters(node)

    @cached_property
    def bindings(self) -> dict[str, list[ast.expr | None]]:
        """For each variable, such as ``x`` or ``self.x``, each of its values or annotations.

        None stands for a value that the file does not show, such as a loop's or an argument's.
        """
        shown: dict[ast.AST, ast.expr | None] = {}
        found: dict[str, list[ast.expr | None]] = defaultdict(list)
        for node in self._module.nodes:
            if type(node) is ast.Assign:
                shown.update(dict.fromkeys(node.targets, node.value))
            elif type(node) is ast.AnnAssign:
                is_ours = self._class_in(node.annotation)
                shown[node.target] = node.annotation if is_ours else node.value
            elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                if node.col_offset == 0:  # Not a method.
                    found[node.name].append(None)
            elif type(node) is ast.arg:
                found[node.arg].append(node.annotation)
            elif type(getattr(node, "ctx", None)) is ast.Store:
                found[_variable(node)].append(shown.get(node))
        found.pop("", None)
        return dict(found)

    def _call(self, call: ast.Call) -> None:
        for keyword in call.keywords:
            self._named(keyword, keyword.value)
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        if _CAN_HOLD_TEXT.isdisjoint(map(type, arguments)):
            return
        name = last_name(call.func)
        if name in _NOT_TAGS:
            for argument in arguments:
                self._mark(argument, Slot("other"), CERTAIN, CERTAIN)
        elif name in ("set_tag", "setTag") and len(call.args) == 2:
            if getattr(call.args[0], "value", None) == KEY:
                self._mark(call.args[1], Slot("names"), CERTAIN, CERTAIN)
        elif signature := self._function(call.func):
            self._arguments(call, signature, CERTAIN, CERTAIN)
        elif type(call.func) is ast.Attribute and (found := self._method(call.func.value, name)):
            self._arguments(call, *found)

    def _function(self, node: ast.expr) -> Signature | None:
        paths = self._module.library_paths(node)
        if self._module.star_imports and _variable(node) in self.bindings:
            return None  # The file's own.
        return next(filter(None, map(self._library.function, paths)), None) if paths else None

    def _arguments(
        self, call: ast.Call, signature: Signature, lone: Certainty, dotted: Certainty
    ) -> None:
        for position, argument in enumerate(call.args):
            if type(argument) is ast.Starred:
                break
            if slot := signature.slot_at(position):
                self._mark(argument, slot, lone, dotted)
        for keyword in call.keywords:
            if slot := signature.slots.get(keyword.arg or ""):
                self._mark(keyword.value, slot, lone, dotted)

    def _operand(self, receiver: ast.expr, method: str, operand: ast.expr) -> None:
        if type(operand) in _CAN_HOLD_TEXT and (found := self._method(receiver, method)):
            signature, lone, dotted = found
            if dotted > LIKELY and (slot := signature.slot_at(0)):
                self._mark(operand, slot, lone, dotted)

    def _method(
        self, receiver: ast.expr, name: str
    ) -> tuple[Signature, Certainty, Certainty] | None:
        """The method of ours that this may be, and how sure it makes a lone and a dotted name."""
        owners = self._library.methods.get(name)
        if not owners:
            return None
        imports_us, holder = self._module.uses_the_library, last_name(receiver)
        if imports_us and (owner := self._class_of(receiver)) in owners:
            return owners[owner], CERTAIN, CERTAIN
        if "gameplay_tag" in name:
            return next(iter(owners.values())), CERTAIN, CERTAIN
        if _TAGS.search(holder) and (owner := next((c for c in _CONTAINERS if c in owners), "")):
            return owners[owner], CERTAIN if imports_us else NAMED, CERTAIN
        # A name says too little for find() and count(), which strings and nodes have as well.
        if not hasattr(str, name) or name.startswith("__"):
            word = holder.lower().rpartition("_")[2]
            for owner, signature in owners.items():
                if owner in self._library.held_as.get(word, ()) or owner.endswith(
                    word.title() or " "
                ):
                    return signature, NAMED if imports_us else POSSIBLE, NAMED
        signature = next(iter(owners.values()))
        if any(slot.text in ("definition", "optional") for slot in signature.slots.values()):
            signature = Signature(
                signature.positional, dict.fromkeys(signature.slots, Slot("name"))
            )
        return signature, POSSIBLE, NAMED if "_" in name.strip("_") else LIKELY

    def _class_of(self, node: ast.expr | None, depth: int = 0) -> str:
        """The class of ours that the file shows an expression to have, or nothing."""
        if node is None or depth > _DEEPEST_INFERENCE:
            return ""
        if type(node) is ast.Call:
            signature = self._function(node.func)
            if signature is None and type(node.func) is ast.Attribute:
                owner = self._class_of(node.func.value, depth + 1)
                signature = self._library.members(owner).methods.get(node.func.attr)
            return signature.returns if signature else ""
        if (variable := _variable(node)) in self.bindings:
            if variable not in self._classes:
                self._classes[variable] = ""
                classes = {
                    self._class_in(value) or self._class_of(value, depth + 1)
                    for value in self.bindings[variable]
                    if type(value) is not ast.Constant  # None, until it is set.
                }
                self._classes[variable] = classes.pop() if len(classes) == 1 else ""
            return self._classes[variable]
        if type(node) is ast.Attribute:
            owner = self._class_of(node.value, depth + 1)
            return self._library.members(owner).attributes.get(node.attr, "")
        return ""

    def _class_in(self, hint: ast.expr | None) -> str:
        """The class of ours in one of the game's annotations."""
        if type(hint) is ast.BinOp and type(hint.right) is ast.Constant:
            hint = hint.left
        if type(hint) is ast.Subscript:
            hint = hint.value
        name = self._module.library_name(hint) if hint else ""
        return self._library.class_in(ast.Name(name)) if name else ""

    def _parameters(self, given: ast.arguments) -> None:
        positional = [*given.posonlyargs, *given.args]
        defaults = [*[None] * (len(positional) - len(given.defaults)), *given.defaults]
        for parameter, default in zip(
            [*positional, *given.kwonlyargs], [*defaults, *given.kw_defaults], strict=True
        ):
            self._annotated(parameter, parameter.annotation, default)

    def _annotated(self, target: ast.AST, hint: ast.expr | None, value: ast.expr | None) -> None:
        if hint:
            self.marks[hint] = NOT_A_TAG
        if value:
            self._named(target, value)
            if self._module.uses_the_library:
                self._mark(value, self._library.slot(hint), NAMED, NAMED)

    def _named(self, target: ast.AST, value: ast.expr) -> None:
        """A value for a variable, a keyword or a key, which may be named for tags."""
        if type(value) in _CAN_HOLD_TEXT:
            if type(target) is ast.Subscript:
                target = target.slice
            name = getattr(target, "arg", None) or last_name(target) or vars(target).get("value")
            if type(name) is str and any(sureness := certainty_under(name)):
                self._mark(value, Slot("names"), *sureness)

    def _mark(self, root: ast.expr, slot: Slot, lone: Certainty, dotted: Certainty) -> None:
        pending: list[tuple[ast.expr | None, Slot]] = [(root, slot)]
        for node, slot in pending:
            if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
                pending += [(item, slot) for item in node.elts]
            elif isinstance(node, ast.Dict):
                pending += [(key, Slot(slot.keys or slot.text)) for key in node.keys]
                pending += [(value, Slot(slot.values)) for value in node.values]
            elif isinstance(node, ast.IfExp):
                pending += [(node.body, slot), (node.orelse, slot)]
            elif isinstance(node, ast.BoolOp):
                pending += [(item, slot) for item in node.values]
            elif node and slot.text and dotted >= self.marks.get(node, UNMARKED).dotted:
                self.marks[node] = Mark(slot.text, lone, dotted)


def _variable(node: ast.AST) -> str:
    if type(node) is ast.Attribute and type(node.value) is ast.Name:
        return f"{node.value.id}.{node.attr}"
    return node.id if type(node) is ast.Name else ""
