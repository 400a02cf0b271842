"""How tags are stored on a scene node: one string of names under the key ``gameplay_tags``."""

import re
from collections.abc import Iterable
from typing import Final

KEY: Final = "gameplay_tags"

# Artists separate names with commas or spaces, egg with line breaks, and the glTF loader turns a
# list into its Python repr. No name holds any of these characters, so one pattern reads them all.
_NAME = re.compile(r"""[^\s,;\[\]'"]+""")


def split_names(text: str) -> list[str]:
    return _NAME.findall(text)


def join_names(names: Iterable[str]) -> str:
    return ", ".join(sorted(names))
