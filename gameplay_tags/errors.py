"""The library's exceptions, and how they show a user's text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


def printable(text: str) -> str:
    """The text with control characters escaped, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quote(text: str) -> str:
    """A user's text as it appears in a message: quoted, printable, and cut if it is very long."""
    return f'"{printable(text if len(text) <= 300 else text[:60] + "...")}"'


def place(source: str, line: int) -> str:
    """``file:line``, or the source alone when it has no lines."""
    return f"{source}:{line}" if line else source


class Problem(NamedTuple):
    """One bad entry: its ``source``, its ``line`` or 0, and a ``message`` on what is wrong."""

    source: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{place(self.source, self.line)}: {self.message}" if self.source else self.message


class GameplayTagError(Exception):
    """The base of every error that this library raises."""


class ArgumentTypeError(GameplayTagError, TypeError):
    """An argument is of the wrong type, such as None where a tag is needed."""


class ArgumentValueError(GameplayTagError, ValueError):
    """An argument is of the right type, but cannot be used."""


class InvalidTagNameError(GameplayTagError, ValueError):
    """A name breaks the naming rules."""


class UnknownTagError(GameplayTagError, LookupError):
    """One or more names, listed in ``names``, are not registered."""

    names: tuple[str, ...] = ()


class RegistryError(GameplayTagError):
    """Tags or redirects were refused, and the registry is unchanged."""

    problems: tuple[Problem, ...] = ()
    """Each bad entry, with its source and line."""

    @classmethod
    def of(cls, problems: Iterable[Problem]) -> RegistryError:
        """An error that lists each of the ``problems`` on a line, as for a catalog to raise."""
        listed = tuple(problems)
        error = cls("\n".join(map(str, listed)))
        error.problems = listed
        return error

    @classmethod
    def at(cls, source: str, line: int, message: str) -> RegistryError:
        """An error for one problem: its ``source``, its ``line`` or 0, and its ``message``."""
        return cls.of([Problem(source, line, message)])


class BakedDataError(RegistryError):
    """Baked bytes are missing or corrupt."""


class TagCountError(GameplayTagError, ValueError):
    """A change would take a count out of range, and nothing was changed."""


class ReentrancyError(GameplayTagError, RuntimeError):
    """A callback changed its own container, or callbacks trigger each other without end."""


class QueryError(GameplayTagError, ValueError):
    """A query is malformed or too large. For text, ``column`` counts from 1."""

    column: int | None = None


class WireError(GameplayTagError, ValueError):
    """A packet is malformed, or comes from a build with other tags."""


# Some faults are of two kinds at once. A handler for either kind catches them.


class InvalidDefinitionError(RegistryError, InvalidTagNameError):
    """A source defines a name that breaks the naming rules."""


class UnknownReferenceError(RegistryError, UnknownTagError):
    """A tag is needed, and the sources do not define it or have not loaded yet."""


class ImpossibleNameError(UnknownTagError, InvalidTagNameError):
    """The name that was looked up breaks the naming rules, so no tag can have it."""


class ReadOnlyError(GameplayTagError, AttributeError):
    """Code assigned to an immutable object, such as a tag."""


class TagNotHeldError(TagCountError, KeyError):
    """A container was asked to remove a tag that it does not hold."""

    __str__ = Exception.__str__  # KeyError would wrap the message in quotes.
