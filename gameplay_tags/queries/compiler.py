"""Turning a query's tree into one short-circuit Python function.

The generated source holds only operators and numbered variables. Tags and numbers reach it
through the function's globals, so no user's text is ever compiled, queries of one shape share a
compilation, and binding again after a reload keeps the same function.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import Any, NoReturn

from .. import active
from ..containers import ReadableTags
from ..tag import interned, request, request_all, with_offspring
from .nodes import COMPARISONS, Leaf, Node, is_plain

# Past this many tags, one pass over an actor's own tags beats one probe for each.
_WIDE = 12
# With every tag below them added to the set, that pass need only cover the explicit tags. This
# holds until a new handle is made, which might belong in the set.
_WIDE_TEST = (
    "not ({0}_closed.isdisjoint(owned._exact) if len(interned) == {0}_handles"
    " else {0}.isdisjoint(held))"
)
_MOST_OFFSPRING = 8192

# Until its tags are bound, and after they are unbound, the expression raises NameError.
_TEMPLATE = """
def matches(query, owned):
    try:
        held = owned._totals
        return {}
    except NameError:
        pass
    except AttributeError:
        refuse(owned)
    bind(globals())
    return query.matches(owned)
"""


def compile_tree(tree: Node) -> Callable[[object, ReadableTags], bool]:
    """The ``matches`` method for a tree. Its names are resolved at its first call."""
    writer = _Writer()
    expression = writer.expression(tree)
    if writer.slots and writer.has_constants:  # Names are checked even if they cannot matter.
        expression = f"t0 and {expression}"
    scope = {"bind": _bind, "refuse": refuse, "interned": interned, "slots": writer.slots}
    scope |= writer.numbers
    # A copy of the code, because the interpreter's inline caches are tied to one set of globals.
    function = FunctionType(_compile(expression).replace(), scope)
    active.bound[weakref.ref(function, active.bound.pop)] = partial(_unbind, scope)
    return function


@lru_cache(maxsize=256)
def _compile(expression: str) -> CodeType:
    module = compile(_TEMPLATE.format(expression), "<gameplay tag query>", "exec")
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))


def _bind(scope: dict[str, Any]) -> None:
    fresh = active.fresh
    slots: dict[str, list[str]] = scope["slots"]
    request_all([name for names in slots.values() for name in names])
    values: dict[str, object] = {}
    for variable, names in slots.items():
        if len(names) == 1:
            values[variable] = request(names[0])
            continue
        handles = len(interned)
        values[variable] = wide = frozenset(map(request, names))
        closed = with_offspring(wide, _MOST_OFFSPRING)
        values[f"{variable}_closed"] = closed or wide
        values[f"{variable}_handles"] = handles if closed else -1
    scope.update(values)
    if not fresh:  # Another thread published meanwhile.
        _unbind(scope)


def _unbind(scope: dict[str, Any]) -> None:
    for variable in scope["slots"]:
        scope.pop(variable, None)
        scope.pop(f"{variable}_handles", None)


def refuse(owned: object) -> NoReturn:
    raise TypeError(f"A query tests a tag container, not {type(owned).__name__}.") from None


class _Writer:
    def __init__(self) -> None:
        self.slots: dict[str, list[str]] = {}
        self.numbers: dict[str, int] = {}
        self.has_constants = False

    def slot(self, names: list[str]) -> str:
        variable = f"t{len(self.slots)}"
        self.slots[variable] = names
        return variable

    def expression(self, node: Node) -> str:
        if isinstance(node, Leaf):
            return self.leaf(node)
        kind, children = node
        if not children:
            self.has_constants = True
            return "True" if kind == "all" else "False"
        parts = []
        plain = [child.name for child in children if is_plain(child) and isinstance(child, Leaf)]
        if kind != "all" and len(plain) > _WIDE:
            parts.append(_WIDE_TEST.format(self.slot(plain)))
            children = tuple(child for child in children if not is_plain(child))
        parts += map(self.expression, children)
        joined = (" and " if kind == "all" else " or ").join(parts)
        return f"(not ({joined}))" if kind == "none" else f"({joined})"

    def leaf(self, leaf: Leaf) -> str:
        tag, counts = self.slot([leaf.name]), "owned._exact" if leaf.exact else "held"
        if leaf.comparison not in COMPARISONS:
            return f"{tag} in {counts}"
        number = f"n{len(self.numbers)}"
        self.numbers[number] = leaf.number
        return f"{counts}.get({tag}, 0) {leaf.comparison} {number}"
