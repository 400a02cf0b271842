"""These download wheels, so they run only on request: ``pytest -m shipping``."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.vocabulary import ROOT

pytestmark = [
    pytest.mark.shipping,
    pytest.mark.skipif(sys.platform != "linux", reason="Linux paths"),
]
RENAMED = "loads as {'State.CrowdControl.Stunned': 1}"


def run(*command, cwd):
    env = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "DISPLAY")}
    return subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_sample_runs_outside_the_checkout(tmp_path, route):
    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run(
            sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=tmp_path
        ).check_returncode()
        source = next(tmp_path.glob("*.whl"))
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path).check_returncode()
    run("venv/bin/pip", "install", source, cwd=tmp_path).check_returncode()
    assert RENAMED in run("venv/bin/python", "-m", "sample_game", "--headless", cwd=tmp_path).stdout
    assert run("venv/bin/gameplay-tags", "init", cwd=tmp_path).returncode == 0
    wheels = tmp_path.glob("venv/lib/*/site-packages/*.dist-info/WHEEL")
    compiled = [wheel.parent.name for wheel in wheels if "-none-any" not in wheel.read_text()]
    assert [name.partition("-")[0].lower() for name in compiled] == ["panda3d"]


def test_the_frozen_sample_runs_from_its_bake_and_a_bad_tag_stops_the_build(tmp_path):
    sample = shutil.copytree(ROOT / "sample_game", tmp_path / "sample_game")
    platform = f"manylinux2014_{os.uname().machine}"
    build = sys.executable, "setup.py", "build_apps", "--platforms", platform
    (sample / "typo.py").write_text('TAG = "State.Ded"')
    refused = run(*build, cwd=sample)
    assert (refused.returncode, "typo.py:1: Unknown gameplay tag" in refused.stderr) == (1, True)
    (sample / "typo.py").unlink()
    built = run(*build, cwd=sample)
    assert built.returncode == 0, built.stderr
    assert not (sample / ".buildpipeline" / "generated").exists()
    executable = sample / "build" / platform / "arena"
    played = run(executable, "--headless", cwd=tmp_path)
    assert RENAMED in played.stdout, played.stderr
    frozen = executable.read_bytes()
    assert b"gameplay_tags.counts" in frozen
    assert not any(name in frozen for name in (b"openpyxl.cell", b"click.core", b"filelock._api"))
