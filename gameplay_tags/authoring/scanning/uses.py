"""What a scan finds."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...errors import Problem
from ...limits import MAX_NAME_LENGTH
from ...tag import TagDefinition

JSON_STRING = r'"(?:[^"\\\r\n]++|\\.)*+"'
# A run of segments that is not part of a longer word, a path or an address.
NAME = re.compile(r"(?<![\w./\\@$%-])\w++(?:\.\w++)*+(?![/\\@]|-\w)")
_NAMES_AND_OPERATORS = re.compile(r"[\w.\s&|!()<>=,;]+")
_NEIGHBOURS = re.compile(r"(?<![\w.])(?=([\w.]++)\s++([\w.]++))")
_FILE_NAME = re.compile(
    r"(?i).*\.(?:py|json|toml|ya?ml|ini|cfg|prc|txt|md|csv|tsv|xml|xlsx|png|jpe?g|tga|dds|rgba?|ogg|"
    r"wav|mp3|mp4|bam|egg|pz|gltf|glb|obj|fbx|blend|ttf|otf|glsl|vert|frag|bytes|mf|dc|log|sav)"
)


class Certainty(enum.IntEnum):
    """How sure a scan is that some text means a tag."""

    POSSIBLE = 0
    """Any text that has the form of a name."""
    LIKELY = 1
    """In a place where tags usually go, such as the argument of a method named ``has``."""
    CERTAIN = 2


class Use(NamedTuple):
    name: str
    path: Path
    source: str
    line: int
    certainty: Certainty
    span: tuple[int, int] | None = None
    """Where the name stands in the file's text, if it can be rewritten there."""
    optional: bool = False
    """Whether the code allows for the tag's absence."""
    ignored: bool = False
    """Whether a comment says that it is not to be checked or rewritten."""
    constant: bool = False
    """Whether the text is a generated constant, and not the name."""
    prefix: bool = False
    """Whether the name is only the fixed start of one that is built at run time."""

    @property
    def is_surely_a_tag(self) -> bool:
        """For a known name. A lone word such as "Dead" may be anything, unless its place says."""
        return not self.ignored and (self.certainty > Certainty.POSSIBLE or "." in self.name)


@dataclass
class Findings:
    """The result of scanning one file, or a whole project."""

    uses: list[Use] = field(default_factory=list)
    defined_in_code: list[TagDefinition] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Mistakes that are plain from the file alone."""
    unscanned: list[Problem] = field(default_factory=list)
    constants_modules: list[Path] = field(default_factory=list)


def names_in(text: str, start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
    for match in NAME.finditer(text, start, len(text) if end is None else end):
        if len(match[0]) <= MAX_NAME_LENGTH:
            yield match


def is_only_names(text: str) -> bool:
    """Whether it could be a name, a list of them or a query, and so is not a sentence or a path."""
    return _NAMES_AND_OPERATORS.fullmatch(text) is not None and all(
        "." in word.strip(".") and not looks_like_a_file(word)
        for pair in _NEIGHBOURS.findall(text)
        for word in pair
    )


def looks_like_a_file(name: str) -> bool:
    return _FILE_NAME.fullmatch(name) is not None
