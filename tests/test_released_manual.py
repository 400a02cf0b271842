"""A program that followed a released manual keeps working: its examples run on today's code."""

import shutil
import subprocess

import pytest

from tests.vocabulary import ROOT

RELEASE = "5c79202"  # 0.2.0
PAGES = [
    *("README.md", "docs/abilities.md", "docs/attributes.md", "docs/authoring.md"),
    *("docs/concepts.md", "docs/cues.md", "docs/editor.md", "docs/effects.md", "docs/embedding.md"),
    *("docs/formats.md", "docs/from-unreal-or-unity.md", "docs/networking.md", "docs/panda3d.md"),
    *("docs/queries.md", "docs/recipes.md", "docs/rule-files.md", "docs/saves.md", "docs/space.md"),
    *("docs/teams.md", "docs/tutorial.md", "docs/tutorial-fight.md"),
]
# For each page, what it said and what a reader must now put. CHANGELOG.md has a step for each.
UPGRADES = {}


def released_text(page):
    if shutil.which("git") is None:
        pytest.skip("Git is not installed.")
    if subprocess.run(["git", "cat-file", "-e", RELEASE], cwd=ROOT, capture_output=True).returncode:
        pytest.skip("This copy has no history.")
    return subprocess.check_output(["git", "show", f"{RELEASE}:{page}"], cwd=ROOT, encoding="utf-8")


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_of_the_released_manual_still_run(python, tmp_path, page):
    text = released_text(page)
    for old, new in UPGRADES.get(page, ()):
        assert text.count(old) == 1
        text = text.replace(old, new)
    (tmp_path / "page.md").write_text(text, encoding="utf-8")
    python(ROOT / "tests" / "run_page.py", "page.md")
