"""MkDocs hooks, so that the site is built from the pages just as they read in a clone."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
FROM_ROOT = {"index.md": "README.md", "changelog.md": "CHANGELOG.md"}


def on_page_markdown(markdown, *, page, **_):
    if name := FROM_ROOT.get(page.file.src_uri):
        markdown = (ROOT / name).read_text(encoding="utf-8").replace("](docs/", "](")
        for stand_in, original in FROM_ROOT.items():
            markdown = markdown.replace(f"]({original}", f"]({stand_in}")
    return re.sub(r"(?m)^(```\w+) (?:file|append)=(\S+)$", r'\1 title="\2"', markdown)
