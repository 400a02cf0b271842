"""Text for a tooltip, with formulas in braces."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

from gameplay_tags.abilities.definitions.formulas import Formula, names_in_formula
from gameplay_tags.abilities.errors import RuleError
from gameplay_tags.errors import ArgumentTypeError

Description: TypeAlias = str
"""Text in which each ``{formula}`` stands for its result. ``{{`` and ``}}`` are plain braces."""

_PIECE = re.compile(r"\{\{|\}\}|\{([^{}]*+)\}|[{}]")
_formula = lru_cache(maxsize=1024)(Formula)


def filled(text: str, show: Callable[[Formula], str]) -> str:
    def replace(piece: re.Match[str]) -> str:
        if piece[1] is not None:
            return show(_formula(piece[1]))
        if len(piece[0]) == 1:
            raise RuleError(
                f'The brace at column {piece.start() + 1} has no partner. Write "{piece[0] * 2}".'
            )
        return piece[0][0]

    return _PIECE.sub(replace, text)


def as_description(text: object) -> str:
    if not isinstance(text, str):
        raise ArgumentTypeError(f"Expected text, not {type(text).__name__}.")
    filled(text, str)
    return text


def formulas_in_description(text: str) -> list[Formula]:
    return [_formula(piece[1]) for piece in _PIECE.finditer(text) if piece[1]]


def names_in_description(text: str) -> list[tuple[str, int]]:
    """Each tag in the formulas of a description's ``text``, and its offset, for tools."""
    return [
        (name, piece.start(1) + offset)
        for piece in _PIECE.finditer(text)
        for name, offset in names_in_formula(piece[1] or "")
    ]
