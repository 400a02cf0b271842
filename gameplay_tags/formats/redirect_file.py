"""Redirect files: TOML lines of the form ``"Old.Name" = "New.Name"``."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.formats.text import RESOLVE, has_endless_key, lines_of
from gameplay_tags.limits import MAX_PROBLEMS, MAX_REDIRECTS
from gameplay_tags.tag import TagRedirect

PROJECT_FILE = "redirects.toml"
_LONGEST_LINE = 4096


def redirect_file_beside(baked_name: str) -> str:
    """``X.redirects.toml`` for a ``baked_name`` of ``X.bytes``, which must have no folder."""
    name = baked_name.removesuffix(".pz").removesuffix(".gz")
    return f"{name.rpartition('.')[0] or name}.{PROJECT_FILE}"


def read_redirects(text: str, source: str) -> list[TagRedirect]:
    """The redirects in a file's text, up to one past the limit, which the registry then reports.

    Raises:
        RegistryError: Some lines are malformed. Each is named, with the ``source``.
    """
    # Line by line, because unquoted `A = ...` and `A.B = ...` cannot share one TOML document.
    redirects: list[TagRedirect] = []
    problems: list[Problem] = []
    for number, line in enumerate(map(str.strip, lines_of(text)), 1):
        if not line or line.startswith("#"):
            continue
        if line.startswith("<<<<<<<"):
            raise RegistryError.at(source, number, f"Git left a conflict here. {RESOLVE}.")
        if pair := _read_line(line):
            redirects.append(TagRedirect(*pair, source, number))
        else:
            message = f'Expected "Old.Name" = "New.Name", with the quotes, but found {quote(line)}.'
            problems.append(Problem(source, number, message))
        if len(problems) == MAX_PROBLEMS or len(redirects) > MAX_REDIRECTS:
            break
    if problems:
        raise RegistryError.of(problems)
    return redirects


def _read_line(line: str) -> tuple[str, str] | None:
    import tomllib  # Here, because most imports of the library never need it.

    if has_endless_key(line):
        return None
    try:
        value: Any = tomllib.loads(line[:_LONGEST_LINE])
    except (ValueError, RecursionError):
        return None
    segments = []
    while isinstance(value, dict) and len(value) == 1:
        ((segment, value),) = value.items()
        segments.append(segment)
    return (".".join(segments), value) if isinstance(value, str) else None


def write_redirects(redirects: Mapping[str, str]) -> str:
    """The text for redirects between valid names, which need no escapes."""
    return "".join(f'"{old}" = "{new}"\n' for old, new in sorted(redirects.items()))
