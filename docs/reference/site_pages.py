"""A Markdown extension, so that the site is built from the pages just as they read in a clone."""

import re
from pathlib import Path

from markdown import Extension
from markdown.preprocessors import Preprocessor

ROOT = Path(__file__).parents[2]
STAND_IN = re.compile(r"`(\w+\.md)`, in the folder above\. The built site shows that file")
BEFORE_FENCES = 40


class SitePages(Extension):
    def extendMarkdown(self, md):
        md.preprocessors.register(_Pages(md), "site_pages", BEFORE_FENCES)


class _Pages(Preprocessor):
    def run(self, lines):
        text = "\n".join(lines)
        if stand_in := STAND_IN.search(text):
            text = (ROOT / stand_in[1]).read_text(encoding="utf-8")
            text = text.replace("](docs/", "](").replace("](CHANGELOG.md", "](changelog.md")
        return re.sub(r"(?m)^(```\w+) (?:file|append)=(\S+)$", r'\1 title="\2"', text).split("\n")
