"""The names in text whose role is known, read by the parser that the game itself would use."""

from __future__ import annotations

from gameplay_tags.authoring.scanning.signatures import Role
from gameplay_tags.authoring.scanning.uses import Hit, is_only_names, names_in
from gameplay_tags.queries import parse
from gameplay_tags.tag import check_name

_FORMULAS = ("formula", "own formula")


def read_names(text: str, role: Role) -> list[Hit]:
    """The names in a tag, a list of them, a query or a formula. Raises if it is malformed."""
    if role == "query":
        return parse(text).names
    if role in _FORMULAS:
        from gameplay_tags.abilities import (
            Formula,  # Here, so that the other commands start sooner.
        )

        Formula(text, own=role == "own formula")
        return guess_names(text, role)
    if role == "description" or (role == "occasion" and text.islower() and "." not in text):
        return guess_names(text, role)
    return names_in(text) if role == "names" else [(check_name(text), 0)]


def guess_names(text: str, role: Role) -> list[Hit]:
    """As ``read_names``, for text that may be something else altogether. It never raises."""
    if role in _FORMULAS:
        from gameplay_tags.abilities import names_in_formula

        return names_in_formula(text, own=role == "own formula")
    if role == "description":
        from gameplay_tags.abilities import names_in_description

        return names_in_description(text)
    if role == "occasion" and text.islower() and "." not in text:  # Such as "taken".
        return []
    return names_in(text) if is_only_names(text) else []
