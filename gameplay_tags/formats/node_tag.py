"""How tags are stored on a scene node: one string of names under the key ``gameplay_tags``."""

import re
from collections.abc import Iterable
from typing import Final

KEY: Final = "gameplay_tags"
"""The key under which a scene's node stores its tags."""

# Artists separate names with commas or spaces, egg with line breaks, and the glTF loader turns a
# list into its Python repr. No name holds any of these characters, so one pattern reads them all.
_NAME = re.compile(r"""[^\s,;\[\]'"]+""")


def split_names(text: str) -> list[str]:
    """The names in a node's text, separated by any commas, spaces, brackets or quotes."""
    return _NAME.findall(text)


def join_names(names: Iterable[str]) -> str:
    """The text in which a node stores these names."""
    return ", ".join(sorted(names))
