"""The ability layer's records and rules must stay fit for mypyc."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.vocabulary import ROOT

FOLDERS = [
    "auras",
    "casts",
    "effects",
    "features",
    "hits",
    "numbers",
    "records",
    "space",
    "state",
    "world",
]
# These hold what games see, and compiling would take their docstrings and their error messages.
INTERPRETED = [
    "__init__.py",
    "active_effect.py",
    "attributes.py",
    "bare_hits.py",
    "cast.py",
    "hit.py",
    "world/cues.py",
    "places.py",
]


@pytest.mark.shipping
def test_the_ability_layer_passes_its_tests_when_it_is_compiled(tmp_path):
    pytest.importorskip("mypyc")
    if not (shutil.which("cc") or shutil.which("gcc")):
        pytest.skip("There is no C compiler.")

    def run(*arguments):
        quick = os.environ | {"MYPYC_OPT_LEVEL": "0", "MYPYC_DEBUG_LEVEL": "0"}
        done = subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=quick, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-5000:] + done.stderr[-5000:]
        return done.stdout

    shutil.copytree(ROOT / "gameplay_tags", tmp_path / "gameplay_tags")
    layer = tmp_path / "gameplay_tags" / "abilities"
    modules = [path for folder in FOLDERS for path in sorted((layer / folder).glob("*.py"))]
    compiled = [path for path in modules if not any(map(path.match, INTERPRETED))]
    run("-m", "mypyc", *[path.relative_to(tmp_path) for path in compiled])
    assert not run("-c", "import gameplay_tags.abilities.world.clock as m; print(m)").count(".py'")
    for folder in ("tests", "benchmarks"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("conftest.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    run("-m", "pytest", "-q", "tests/abilities")
