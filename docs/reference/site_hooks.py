"""MkDocs hooks, so that the site is built from the pages just as they read in a clone."""

import re
from pathlib import Path

README = Path(__file__).parents[2] / "README.md"


def on_page_markdown(markdown, *, page, **_):
    if page.file.src_uri == "index.md":
        markdown = README.read_text(encoding="utf-8").replace("](docs/", "](")
    return re.sub(r"(?m)^(```\w+) (?:file|append)=(\S+)$", r'\1 title="\2"', markdown)
