"""The results of a scan, and how tag names are recognised in text."""

from __future__ import annotations

import enum
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gameplay_tags.authoring.codegen import former_constants
from gameplay_tags.errors import Problem
from gameplay_tags.formats import KEY
from gameplay_tags.limits import MAX_NAME_LENGTH
from gameplay_tags.tag import TagDefinition

Span: TypeAlias = tuple[int, int]
Hit: TypeAlias = tuple[str, int]
"""A name, and its offset in the string that holds it."""

HOLE = "\0"
"""Stands for the part of a string that is filled in at run time."""

# A run of segments that is not part of a longer word, a path or an address.
_NAME = re.compile(r"(?<![\w./\\@$%-])\w++(?>(?:\.\w++)*)(?![/\\@]|-\w)")
_NAMES_AND_OPERATORS = re.compile(r"[\w.\s&|!()<>=,;]+")
_NEIGHBOURS = re.compile(r"(?<![\w.])(?=([\w.]++)\s++([\w.]++))")
_FILE_NAME = re.compile(
    r"(?i).*\.(?:py|json|toml|ya?ml|ini|cfg|prc|txt|md|csv|tsv|xml|xlsx|png|jpe?g|tga|dds|rgba?|ogg|"
    r"wav|mp3|mp4|bam|egg|pz|gltf|glb|obj|fbx|blend|ttf|otf|glsl|vert|frag|bytes|mf|dc|log|sav)"
)
_BARE_KEY = re.compile(r"\w+", re.ASCII)
_PLACEHOLDER = re.compile(r"\$?\{\w*+\}|%(?:\(\w++\))?\d*+[sd]")
_SEARCH = re.compile(rf"={KEY}=([^/;]*+)")
_SEARCHED_NAME = re.compile(rf"(\w[\w.]*+)([*?\[{HOLE}])?")
SEARCH_CAVEAT = "A search of the scene compares text, and follows no redirect."
_WORD_BREAK = re.compile(r"[\s-]+|(?<=[a-z])(?=[A-Z])")
_HOLDS_ONLY_TAGS = re.compile(r"(?:gameplay_?)?tags?|\w*_tags")
_NAMED_FOR_TAGS = re.compile(
    r"(?:\w*_|gameplay)?tags?(?:_(?:names?|query|list|required|blocked)|_?\d+)?|"
    r"requires|required|blocked(?:_by)?|grants"
)


class Certainty(enum.IntEnum):
    """How sure a scan is that some text means a tag."""

    POSSIBLE = 0
    """Any text that has the form of a name."""
    LIKELY = 1
    """In a place where tags often go, such as the argument of some object's ``has``."""
    NAMED = 2
    """In a place named for tags. A known name there is a tag, but other words are allowed."""
    CERTAIN = 3
    """In a place that holds nothing but tags."""


class Origin(NamedTuple):
    """A module that an identifier is imported from, by the last part of its name."""

    module: str
    is_star: bool = False


class Use(NamedTuple):
    """One place where a tag's name, or text like it, stands."""

    name: str
    """For a name that is built at run time, its fixed part and a star, as in ``Damage.*``."""
    path: Path
    source: str
    line: int
    certainty: Certainty
    span: Span | None = None
    """Where the name stands in the file's text, if it can be rewritten there."""
    optional: bool = False
    """Whether the code allows for the tag's absence."""
    ignored: bool = False
    """Whether a comment says that it is not to be checked or rewritten."""
    constant: str = ""
    """The identifier, if the text is a generated constant and not the name."""
    bare_key: bool = False
    """Whether the text is a TOML key with no quotes."""
    entry: str = ""
    """In a rule file, its entry and field."""
    via: tuple[Origin, ...] = ()
    """For a constant, the modules that the file may have it from."""
    caveat: str = ""
    """What to say when it is not rewritten, if a redirect will not keep it working."""
    fault: str = ""
    """Why the text around it is not a valid query. Reported only if the name is a tag."""

    @property
    def is_built(self) -> bool:
        """Whether the name is completed at run time."""
        return "*" in self.name

    @property
    def is_surely_a_tag(self) -> bool:
        """Whether its place shows that a known name means the tag."""
        return self.certainty >= Certainty.NAMED and not self.ignored

    def spelling(self, name: str) -> str:
        """What to write in its span, for it to mean another name."""
        is_one_word = _BARE_KEY.fullmatch(name) and "." not in self.name
        return f'"{name}"' if self.bare_key and not is_one_word else name

    def could_build(self, name: str) -> bool:
        """Whether this use, which is built at run time, could come out as the name."""
        start, _, end = self.name.partition("*")
        texts = former_constants([name]) if self.constant else [name]
        return any(text.startswith(start) and text.endswith(end) for text in texts)


@dataclass
class Findings:
    """The result of scanning one file, or a whole project."""

    uses: list[Use] = field(default_factory=list)
    defined_in_code: list[TagDefinition] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """Mistakes that are plain from the file alone."""
    unscanned: list[Problem] = field(default_factory=list)
    constants_modules: list[Path] = field(default_factory=list)
    origins: dict[str, list[Origin]] = field(default_factory=dict)
    """For one Python file, where it imports the constants that it may re-export."""


def names_in(text: str) -> list[Hit]:
    """Each run of segments in the text, other than a number."""
    return [
        (match[0], match.start())
        for match in _NAME.finditer(text)
        if len(match[0]) <= MAX_NAME_LENGTH and not match[0].replace(".", "").isdigit()
    ]


def searched_names(text: str) -> list[Hit]:
    """The names in a path for ``NodePath.find``. One that ends in a wildcard is a pattern."""
    if KEY not in text:
        return []
    text = _PLACEHOLDER.sub(lambda hole: HOLE * len(hole[0]), text)
    return [
        (f"{name[1]}*" if name[2] else name[1], name.start())
        for search in _SEARCH.finditer(text)
        for name in _SEARCHED_NAME.finditer(text, *search.span(1))
    ]


def is_only_names(text: str) -> bool:
    """Whether it could be a name, a list of them or a query, and so is not a sentence or a path."""
    return _NAMES_AND_OPERATORS.fullmatch(text) is not None and all(
        "." in word.strip(".") and not looks_like_a_file(word)
        for pair in _NEIGHBOURS.findall(text)
        for word in pair
    )


def looks_like_a_file(name: str) -> bool:
    """Whether it ends as the name of a game's file does."""
    return _FILE_NAME.fullmatch(name) is not None


def with_holes(text: str) -> str:
    """``Damage.{}``, ``Damage.%s`` or ``Damage.``, with a hole where the rest will go."""
    if text.endswith("."):
        # "Dead." may be a sentence, but missing a prefix would be worse.
        return text + HOLE
    return _PLACEHOLDER.sub(HOLE, text) if "{" in text or "%" in text else text


def built_names(template: str, *, surely_tags: bool = False) -> Iterator[str]:
    """The pattern of each name that has a hole in it, such as ``Damage.*``."""
    filled = template.replace(HOLE, "x")
    if not surely_tags and (not is_only_names(filled) or looks_like_a_file(filled)):
        return
    for word in re.findall(rf"[\w.{HOLE}]+", template):
        if HOLE in word:
            start, end = word.partition(HOLE)[0], word.rpartition(HOLE)[2]
            if "." in start[1:] or (start and surely_tags):
                yield f"{start}*"
            elif end and surely_tags:
                yield f"*{end}"


@lru_cache(maxsize=4096)
def certainty_under(field_name: str) -> tuple[Certainty, Certainty]:
    """How sure a lone word is, and a dotted name, as the value of a variable, key or column."""
    words = _WORD_BREAK.sub("_", field_name[:80].strip()).lower()
    if _HOLDS_ONLY_TAGS.fullmatch(words):
        return Certainty.NAMED, Certainty.NAMED
    if _NAMED_FOR_TAGS.fullmatch(words):  # A "name_tag" of "Enemy" is for the player to read.
        return Certainty.POSSIBLE, Certainty.NAMED
    return Certainty.POSSIBLE, Certainty.POSSIBLE
