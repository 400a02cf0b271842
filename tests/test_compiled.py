"""The compiled build installs, passes the same tests as the pure one, and freezes."""

import os
import shutil
import subprocess
import sys
from platform import machine
from zipfile import ZipFile

import pytest

from tests.vocabulary import ROOT

pytestmark = [
    pytest.mark.shipping,
    pytest.mark.skipif(sys.platform != "linux", reason="Linux paths"),
]


def run(*arguments, cwd, status=0, **environment):
    kept = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "DISPLAY")}
    done = subprocess.run(
        arguments, cwd=cwd, env=kept | environment, capture_output=True, text=True
    )
    said = done.stdout + done.stderr
    assert done.returncode == status, said[-8000:]
    return said


def build_wheel(source, folder, **options):
    command = sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-cache-dir", source
    return run(*command, cwd=folder, GAMEPLAY_TAGS_COMPILE="1", **options)


def test_with_no_compiler_the_install_fails_and_says_what_is_needed(tmp_path):
    said = build_wheel(ROOT, tmp_path, status=1, CC="no-such-compiler")
    assert "could not be compiled. That needs a C compiler" in said


def test_the_compiled_build_passes_the_tests_and_a_game_frozen_from_it_is_compiled(tmp_path):
    if shutil.which("cc") is None:
        pytest.skip("There is no C compiler.")
    copy = tmp_path / "copy"
    run("git", "clone", "--quiet", ROOT, copy, cwd=tmp_path)
    build_wheel(f"git+{copy.as_uri()}", tmp_path, MYPYC_OPT_LEVEL="0")
    ZipFile(*tmp_path.glob("*.whl")).extractall(copy)

    def python(*arguments, cwd=copy):
        return run(sys.executable, *arguments, cwd=cwd, PYTHONPATH=str(copy))

    assert "(compiled)" in python("-m", "gameplay_tags", "--version")
    python("-m", "pytest", "-q", "-n", "auto")

    here, sample = f"manylinux2014_{machine()}", copy / "sample_game"
    python("setup.py", "build_apps", "--platforms", f"{here},win_amd64", cwd=sample)
    assert "loads as" in run(sample / "build" / here / "arena", "--headless", cwd=tmp_path)
    compiled = {path.parent.name for path in sample.glob("build/*/gameplay_tags.counts.*")}
    assert compiled == {here}
