"""Turning a query's tree into one short-circuit Python function.

The generated source holds only operators and numbered placeholders, such as ``'t0'``. Tags and
numbers then take their places among the code's constants. So no user's text is ever compiled,
queries of one shape share a compilation, and resolving again after a reload keeps the function.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from types import CodeType, FunctionType
from typing import NoReturn

from gameplay_tags.containers import ReadableTags
from gameplay_tags.errors import ArgumentTypeError
from gameplay_tags.queries.nodes import COMPARISONS, Leaf, Node, is_plain
from gameplay_tags.tag import (
    Era,
    meanings,
    present_era,
    request,
    request_all,
    with_offspring,
)

# Above this many tags, one pass over the actor's own tags beats one lookup for each.
_WIDE = 12
# If the set also has every descendant of those tags, the pass need only cover the actor's explicit
# tags. That is valid until a new handle is made, which might be a descendant.
_WIDE_TEST = (
    "not ('{0} closed'.isdisjoint(owned.exact_counts) if '{0} era'.is_current"
    " else '{0}'.isdisjoint(owned.total_counts))"
)
_MOST_OFFSPRING = 8192

_TEMPLATE = """
def matches(owned):
    try: {}return {}
    except AttributeError:
        refuse(owned)
"""
# The function runs this code until its names are resolved, so the real code needs no check.
_UNRESOLVED = """
def matches(owned):
    return test.resolve_and_match(owned)
"""


class CompiledTest:
    """A tree as a function. Its names are resolved at its first call, and after a reload."""

    __slots__ = ("__weakref__", "_code", "_numbers", "_slots", "matches")

    def __init__(self, tree: Node) -> None:
        writer = _Writer()
        expression = writer.expression(tree)
        if "owned" not in expression:  # One variable makes a quicker call than two.
            start, expression = "owned = owned.total_counts; ", expression.replace("held", "owned")
        else:
            start = "held = owned.total_counts; " if "held" in expression else ""
        self._code = _compile(_TEMPLATE.format(start, expression))
        self._slots, self._numbers = writer.slots, writer.numbers
        # The function's globals keep this test alive, so a saved `matches` still follows a reload.
        scope = {"test": self, "refuse": refuse}
        self.matches: Callable[[ReadableTags], bool] = FunctionType(_compile(_UNRESOLVED), scope)
        meanings.follow(self)

    def forget_names(self) -> None:
        self.matches.__code__ = _compile(_UNRESOLVED)

    def resolve_and_match(self, owned: ReadableTags) -> bool:
        version, values = meanings.version, _resolve(self._slots) | self._numbers
        constants = tuple([values.get(one, one) for one in self._code.co_consts])
        self.matches.__code__ = code = self._code.replace(co_consts=constants)
        if version != meanings.version:  # Another thread published meanwhile.
            self.forget_names()
        return bool(FunctionType(code, self.matches.__globals__)(owned))


@lru_cache(maxsize=256)
def _compile(source: str) -> CodeType:
    module = compile(source, "<gameplay tag query>", "exec")
    return next(constant for constant in module.co_consts if isinstance(constant, CodeType))


def _resolve(slots: dict[str, list[str]]) -> dict[str, object]:
    request_all([name for names in slots.values() for name in names])
    values: dict[str, object] = {}
    for variable, names in slots.items():
        if len(names) == 1:
            values[variable] = request(names[0])
            continue
        era = present_era()
        values[variable] = wide = frozenset(map(request, names))
        closed = with_offspring(wide, _MOST_OFFSPRING)
        values[f"{variable} closed"] = closed or wide
        values[f"{variable} era"] = era if closed else Era(False)
    return values


def refuse(owned: object) -> NoReturn:
    raise ArgumentTypeError(f"A query tests a tag container, not {type(owned).__name__}.") from None


class _Writer:
    def __init__(self) -> None:
        self.slots: dict[str, list[str]] = {}
        self.numbers: dict[str, object] = {}

    def slot(self, names: list[str]) -> str:
        variable = f"t{len(self.slots)}"
        self.slots[variable] = names
        return variable

    def expression(self, node: Node) -> str:
        if isinstance(node, Leaf):
            return self.leaf(node)
        kind, children = node
        if not children:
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
        tag, counts = repr(self.slot([leaf.name])), "owned.exact_counts" if leaf.exact else "held"
        if leaf.comparison not in COMPARISONS:
            return f"{tag} in {counts}"
        number, test = f"n{len(self.numbers)}", f"n{len(self.numbers) + 1}"
        self.numbers |= {number: leaf.number, test: leaf}
        of_attribute = f"'{test}'.accepts('{test}'.measure(owned, {tag}))"
        of_count = f"{counts}.get({tag}, 0) {leaf.comparison} '{number}'"
        if leaf.exact or leaf.is_percent:
            return of_count if leaf.exact else of_attribute
        return f"({of_count} if owned.numbers is None else {of_attribute})"
