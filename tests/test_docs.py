import doctest
import importlib
import re

import pytest

import gameplay_tags as gt
from gameplay_tags import abilities
from tests.vocabulary import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WITH_EXAMPLES = [page for page in PAGES if re.search(rb"```(py|console)", page.read_bytes())]
MODULES = [
    path for path in sorted(ROOT.glob("gameplay_tags/**/*.py")) if b">>> " in path.read_bytes()
]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_of_the_manual_run(python, page):
    python(ROOT / "tests" / "run_page.py", page)


def test_a_command_that_fails_in_the_manual_fails_whatever_it_printed(python, tmp_path):
    page = tmp_path / "page.md"
    for status in (0, 1):
        command = f"""python -c "print('Done.'); raise SystemExit({status})\""""
        page.write_text(f"```console\n$ {command}\nDone.\n```\n")
        assert python(ROOT / "tests" / "run_page.py", page, status=status) == ""


@pytest.mark.parametrize("path", MODULES, ids=lambda path: path.name)
def test_the_examples_in_docstrings_run(registry, path):
    module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    if not module.__file__.endswith(".py"):
        pytest.skip("A compiled module has no docstrings.")
    failed, attempted = doctest.testmod(module, extraglobs=vars(gt) | vars(abilities))
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\(([^)#]+)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")
    ):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(
                r"(?m)^#+ (.*)", (page.parent / target).read_text(encoding="utf-8")
            )
            assert anchor in [
                heading.lower().replace(",", "").replace(" ", "-") for heading in headings
            ]
