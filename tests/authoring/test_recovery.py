import itertools
import os
import shutil
import subprocess
import sys

import pytest

from tests.vocabulary import ROOT

# Dies, with no clean-up, just before its Nth change to the project, or half-way through a write.
KILLED = """
import os, sys
from gameplay_tags.cli import main
left = int(sys.argv.pop(1))
def count(event, arguments):
    global left
    is_write = event == "open" and "x" in str(arguments[1])
    if is_write or event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "flush"):
        if str(arguments[0]).startswith(os.getcwd()) and (left := left - 1) < 0:
            os._exit(9)
def half_written(descriptor):
    if left == 0:
        os.ftruncate(descriptor, 5)
    count("flush", [os.getcwd()])
os.fsync = half_written
sys.addaudithook(count)
main()
"""
RENAME = "rename", "State.Stun", "State.Dazed"


def killed(step, *command):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    arguments = [sys.executable, "-c", KILLED, str(step), *command]
    done = subprocess.run(arguments, env=environment, capture_output=True)
    assert done.returncode in (0, 9), done.stderr
    return done.returncode == 9


def restore(game, files):
    for path in game.root.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for path, data in files.items():
        path.mkdir(exist_ok=True) if data is False else game.write(path, data)


@pytest.fixture
def project(game):
    game.define("State.Stun", "State.Dead")
    game.write("main.py", 'TAG = "State.Stun"\n')
    return game


def half_renamed(game):
    """Kill a rename once it has replaced the tag file, and made the redirects."""
    before = game.files()
    for step in itertools.count(16):
        assert killed(step, *RENAME)
        if (game.root / "tags/redirects.toml").exists():
            return before
        restore(game, before)
    return None


@pytest.mark.parametrize("command", [RENAME, ("bake", "-o", "new/deep/Tags.bytes")], ids=str)
def test_wherever_an_edit_is_killed_recover_gives_the_state_before_or_after(project, command):
    before = project.files()
    project(*command)
    after, outcomes = project.files(), []
    for step in itertools.count():
        restore(project, before)
        if not killed(step, *command):
            break
        if project.files() not in (before, after):
            assert "gameplay-tags recover" in project("list", status=1)
        project("recover")
        outcomes.append((before, after).index(project.files()))
    assert outcomes == sorted(outcomes)
    assert set(outcomes) == {0, 1}


def test_recover_may_be_killed_too(project):
    before = half_renamed(project)
    half = project.files()
    for step in itertools.count():
        restore(project, half)
        if not killed(step, "recover"):
            break
        project("recover")
        assert project.files() == before, step
    assert step > 5


def test_every_other_command_says_to_recover(project):
    half_renamed(project)
    half = project.files()
    for command in ("check", "bake", "codegen", "init", "add A", "refs State", " ".join(RENAME)):
        assert "gameplay-tags recover" in project(*command.split(), status=1)
    assert project.files() == half


def test_recover_never_loses_what_was_typed_after_the_kill(project):
    half_renamed(project)
    project.write("main.py", "# Not yet replaced\n")
    project.define("State.Typed")
    half = project.files()
    assert "tags/tags.json: This was changed" in project("recover", status=1)
    assert project.files() == half
    next(project.root.glob("tags/.tags.json.*.old")).unlink()
    project("recover")
    assert (list(project.defined()), project.read("main.py")) == (
        ["State.Typed"],
        "# Not yet replaced\n",
    )


def test_a_damaged_journal_changes_nothing(project):
    half_renamed(project)
    project.write(".gameplay-tags-edit.json", "{")
    half = project.files()
    assert "damaged" in project("recover", status=1)
    assert project.files() == half
