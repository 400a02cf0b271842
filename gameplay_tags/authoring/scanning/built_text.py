"""The values that a string built at run time in Python may have."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count

from gameplay_tags.authoring.scanning.signatures import last_name
from gameplay_tags.authoring.scanning.uses import HOLE
from gameplay_tags.authoring.sources import PythonModule

_BRACES = re.compile(r"\{(\w*+)[^{}]*+\}")
_PERCENT = re.compile(r"%(?:\((\w++)\))?\d*+[sd]")
_UNSEEN = ast.Constant(None)


def formatted_pieces(node: ast.AST) -> list[ast.expr]:
    """The text and the arguments of ``"...".format()`` or ``"..." % x`` in order, or nothing."""
    given: dict[object, ast.expr]
    match node:
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), arguments, keywords):
            field, given = _BRACES, {keyword.arg: keyword.value for keyword in keywords}
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), ast.Dict(keys, values)):
            field, arguments = _PERCENT, []
            given = {getattr(key, "value", None): values[n] for n, key in enumerate(keys)}
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), right):
            field, given = _PERCENT, {}
            arguments = right.elts if type(right) is ast.Tuple else [right]
        case _:
            return []
    given |= {str(n): argument for n, argument in enumerate(arguments)}
    positions = map(str, count())
    return [  # Splitting leaves the fields' names at the odd places.
        given.get(part or next(positions), _UNSEEN) if n % 2 else ast.Constant(part)
        for n, part in enumerate(field.split(text))
    ]


class Prefixes:
    """The strings that one file assigns to its variables, in any scope."""

    def __init__(self, module: PythonModule, constants: Mapping[str, str]) -> None:
        self._module, self._constants = module, constants
        self._texts: dict[str, list[str]] = {}

    def filled_in(self, pieces: Sequence[ast.expr], texts: Sequence[str]) -> Iterator[str]:
        """The whole text, with each value that a hole before a dot or a "_" may have."""
        for n, (piece, following) in enumerate(zip(pieces, texts[1:], strict=False)):
            if texts[n] == HOLE and following.startswith((".", "_")):
                for value in self._values_of(piece):
                    yield "".join([*texts[:n], value, *texts[n + 1 :]])

    def _values_of(self, piece: ast.expr) -> list[str]:
        values = self._written_in(piece)
        for name in filter(None, map(last_name, ast.walk(piece))):
            if name not in self._texts:
                given = self._given.get(name, ())
                self._texts[name] = [text for value in given for text in self._written_in(value)]
            values += self._texts[name]
        return list(dict.fromkeys(values))

    def _written_in(self, value: ast.expr) -> list[str]:
        """Each string in an expression, and the tag of each constant."""
        texts = (
            node.value if type(node) is ast.Constant else self._constants.get(last_name(node))
            for node in ast.walk(value)
        )
        return [text for text in texts if type(text) is str]

    @cached_property
    def _given(self) -> dict[str, list[ast.expr]]:
        """The values of each variable, attribute and parameter, by the last part of its name."""
        given = defaultdict(list)
        for target, value in (pair for node in self._module.nodes for pair in _bindings(node)):
            if value is not None:
                for one in getattr(target, "elts", [target]):
                    given[getattr(one, "arg", None) or last_name(one)].append(value)
        return given


def _bindings(node: ast.AST) -> Iterator[tuple[ast.AST, ast.expr | None]]:
    if isinstance(node, ast.Assign):
        yield from ((target, node.value) for target in node.targets)
    elif isinstance(node, (ast.AnnAssign, ast.NamedExpr)):
        yield node.target, node.value
    elif isinstance(node, (ast.For, ast.comprehension)):
        yield node.target, node.iter
    elif isinstance(node, ast.keyword):
        yield node, node.value
    elif isinstance(node, ast.arguments):
        positional = [*node.posonlyargs, *node.args]
        yield from zip(reversed(positional), reversed(node.defaults), strict=False)
        yield from zip(node.kwonlyargs, node.kw_defaults, strict=True)
