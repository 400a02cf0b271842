"""Uses of the generated constants, followed through the modules that re-export them."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gameplay_tags.authoring.scanning.uses import Certainty, Origin, Use
from gameplay_tags.authoring.sources import PythonModule

_Origins: TypeAlias = Mapping[str, Mapping[Path, Mapping[str, list[Origin]]]]
_OWN = Origin("<the file itself>")
_GENERATED, _UNKNOWN = Origin("<generated>"), Origin("<not scanned>")
_REBOUND = "The file has a name of its own that is spelt like the constant. Change it by hand."


class Mention(NamedTuple):
    """An identifier that may be a constant, and where it would come from."""

    identifier: str
    line: int
    column: int
    via: tuple[Origin, ...]
    caveat: str = ""
    """Why it cannot be rewritten, if it cannot."""


def module_name(path: Path) -> str:
    """The last part of the name that a file is imported by."""
    return path.parent.name if path.stem == "__init__" else path.stem


class Mentions:
    """The constants in one file. Scopes are not told apart: a name bound twice is in doubt."""

    def __init__(self, module: PythonModule, path: Path, constants: Collection[str]) -> None:
        self._module, self._path, self._constants = module, path, constants
        self.origins: dict[str, list[Origin]] = defaultdict(list)
        """Where the file gets each constant's identifier, and under ``*`` any other."""
        for node in module.nodes:
            if type(node) is ast.ImportFrom:
                for alias in node.names:
                    origin = Origin(self._imported_from(node), is_star=alias.name == "*")
                    is_wanted = origin.is_star or (alias.name in constants and not alias.asname)
                    if is_wanted and origin not in self.origins[alias.name]:
                        self.origins[alias.name].append(origin)
        aliases = {node.asname for node in module.nodes if type(node) is ast.alias and node.asname}
        for name in module.own_names | aliases:
            if name in constants:
                self.origins[name].append(_OWN)

    def in_node(self, node: ast.AST) -> Iterator[Mention]:
        """Those in an import, a name or an attribute."""
        if type(node) is ast.ImportFrom:
            via: tuple[Origin, ...] = (Origin(self._imported_from(node)),)
            for alias in node.names:
                caveat = "" if alias.asname else self._caveat(alias.name)
                yield Mention(alias.name, alias.lineno, alias.col_offset, via, caveat)
        elif type(node) is ast.Name and node.id in self._constants:
            if via := _origins_of(node.id, self.origins):
                yield Mention(node.id, node.lineno, node.col_offset, via, self._caveat(node.id))
        elif type(node) is ast.Attribute and not node.attr.islower():
            column = (node.end_col_offset or 0) - len(node.attr.encode())
            yield Mention(node.attr, node.end_lineno or 0, column, self._holder(node.value))

    def _holder(self, node: ast.expr) -> tuple[Origin, ...]:
        """The module before the dot."""
        name = self._module.qualified(node)
        if not name and type(node) is ast.Name and self._module.star_imports:
            name = node.id
        while type(node) is ast.Attribute:
            node = node.value
        holder = Origin(name.rpartition(".")[2])
        is_rebound = type(node) is ast.Name and node.id in self._module.own_names
        return (holder, _UNKNOWN) if is_rebound else (holder,)

    def _caveat(self, identifier: str) -> str:
        origins = self.origins.get(identifier, [])
        return _REBOUND if _OWN in origins or len(origins) > 1 else ""

    def _imported_from(self, node: ast.ImportFrom) -> str:
        if node.module:
            return node.module.rpartition(".")[2]
        return self._path.parents[min(node.level, len(self._path.parents)) - 1].name


def follow_imports(
    uses: Iterable[Use],
    files: _Origins,
    generated: Collection[str],
) -> Iterator[Use]:
    """Mark as certain each constant that can only come from a generated module.

    ``files`` has the origins of each scanned file, by the name of its module.
    """
    for use in uses:
        if not use.via:
            yield use
            continue
        ends = _ends(use, files, generated)
        if ends == {_GENERATED}:
            yield use._replace(certainty=Certainty.CERTAIN)
        # A lone word, such as ENEMY, is too common to list without a path to the constants.
        elif _GENERATED in ends or ("." in use.name and ends != {_OWN}):
            yield use


def _ends(use: Use, files: _Origins, generated: Collection[str]) -> set[Origin]:
    ends, pending = set[Origin](), list(use.via)
    for origin in pending:
        if origin.module in generated:
            ends.add(_GENERATED)
        elif files.get(origin.module):
            for origins in files[origin.module].values():
                pending += [one for one in _origins_of(use.constant, origins) if one not in pending]
        elif not origin.is_star:
            ends.add(origin if origin == _OWN else _UNKNOWN)
    return ends


def _origins_of(identifier: str, origins: Mapping[str, list[Origin]]) -> tuple[Origin, ...]:
    return (*origins.get(identifier, ()), *origins.get("*", ()))
