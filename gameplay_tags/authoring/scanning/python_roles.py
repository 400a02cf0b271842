"""What each string in a Python file is for, as far as the call around it tells."""

from __future__ import annotations

import ast
import re
from typing import Literal, TypeAlias

from ...abilities import Ability, Effect
from ..sources import PythonModule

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
_NOT_TAGS = {"load_model", "loadModel", "load_texture", "loadTexture", "open", "getLogger", "patch"}
_HOLDS_TAGS = re.compile(r"(?i)(?:^|_)(?:(tags(?:_of)?)|counts|owned)$")


def find_roles(module: PythonModule) -> dict[ast.AST, Role]:
    """The role of each expression that has one. "other" is text that is known not to be a tag."""
    roles: dict[ast.AST, Role] = {}
    for node in module.nodes:
        if type(node) is ast.Call:
            _mark_call(node, module, roles)
        elif type(node) is ast.Expr:
            roles[node.value] = "other"
        elif type(node) is ast.Compare and isinstance(node.ops[0], (ast.In, ast.NotIn)):
            if _HOLDS_TAGS.search(_last_name(node.comparators[0])):
                _mark(node.left, "likely", roles)
        elif type(node) in (ast.arg, ast.AnnAssign) and (hint := vars(node).get("annotation")):
            roles[hint] = "other"
    return roles


def _mark_call(call: ast.Call, module: PythonModule, roles: dict[ast.AST, Role]) -> None:
    name = module.library_name(call.func)
    entry = _FUNCTIONS.get(name) or _method_entry(call, module)
    if entry is None:
        return
    role, positions = entry
    for position, argument in enumerate(call.args):
        if position in positions or not positions:
            _mark(argument, role, roles)
    for keyword in call.keywords:
        if name in ("Ability", "Effect"):
            if keyword.arg in _RULE_FIELDS:
                _mark(keyword.value, _RULE_FIELDS[keyword.arg], roles)
        elif keyword.arg in _KEYWORDS:
            _mark(keyword.value, role, roles)


def _method_entry(call: ast.Call, module: PythonModule) -> tuple[Role, tuple[int, ...]] | None:
    method = _last_name(call.func)
    if method in _NOT_TAGS:
        return "other", ()
    if not isinstance(call.func, ast.Attribute):
        return None
    entry, receiver = _METHODS.get(method), _last_name(call.func.value)
    if method == "register" and "regist" in receiver.lower():
        return "definition", (0,)
    if entry is None or entry[0] != "likely":
        return entry
    holder = _HOLDS_TAGS.search(receiver)
    dotted = any(
        "." in str(getattr(argument, "value", ""))
        for argument in call.args[:2]
        if type(argument) is ast.Constant
    )
    if holder and holder[1] and (dotted or module.uses_the_library):
        return "query" if method == "watch" else "name", entry[1]
    return entry if holder or dotted else None  # On any other object, a lone word says nothing.


def _mark(node: ast.AST, role: Role, roles: dict[ast.AST, Role]) -> None:
    if isinstance(node, (ast.List, ast.Tuple, ast.Set)):
        parts = node.elts
    elif isinstance(node, ast.Dict):
        parts = list(filter(None, node.keys))
    elif isinstance(node, ast.IfExp):
        parts = [node.body, node.orelse]
    else:
        roles[node], parts = role, []
    for part in parts:
        _mark(part, role, roles)


def _last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Call):
        node = node.func
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))
