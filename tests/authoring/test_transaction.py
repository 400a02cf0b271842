import itertools
import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

from gameplay_tags import authoring
from gameplay_tags.authoring.journal import JOURNAL, LOCK, OUTPUT_FILES, OUTPUT_FOLDERS, PIPELINE
from tests.vocabulary import ROOT

# Dies, with no clean-up, just before its Nth change to the disk, or half-way through a write.
KILLED_BUILD = """
import os, sys
from gameplay_tags import authoring
import filelock
project, left = authoring.Project.find(), int(sys.argv[1])
def count(event, arguments):
    global left
    if event in ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "flush"):
        if ".buildpipeline" in str(arguments[0]) and (left := left - 1) < 0:
            os._exit(9)
def half_written(descriptor):
    if left == 0:
        os.ftruncate(descriptor, 5)
    count("flush", [".buildpipeline"])
os.fsync = half_written
sys.addaudithook(count)
with authoring.generated_bake(project):
    pass
"""


@pytest.fixture
def project(game):
    game.define("State.Dead")
    game.write("tags/redirects.toml", 'Old = "State.Dead"')
    return game


def tree(game):
    return {
        p: data
        for p, data in game.files().items()
        if p not in (game.root / PIPELINE, game.root / LOCK)
    }


def interrupt(game):
    """Leave things as a build does that is killed while it bundles."""
    with authoring.generated_bake(authoring.Project.find()):
        left = {
            path: path.read_bytes() for path in map(game.root.joinpath, (JOURNAL, *OUTPUT_FILES))
        }
    for path, data in left.items():
        game.write(path, data)


def test_wherever_a_build_is_killed_recover_returns_a_clean_tree(project):
    clean, environment = tree(project), os.environ | {"PYTHONPATH": str(ROOT)}
    for step in itertools.count():
        status = subprocess.run(
            [sys.executable, "-c", KILLED_BUILD, str(step)], env=environment
        ).returncode
        if status:
            assert status == 9
            project("recover")
        assert tree(project) == clean, step
        if not status:
            break
    assert step > 20


def test_the_journal_plans_both_files_and_a_failed_build_cleans_up(project):
    clean = tree(project)
    with suppress(ZeroDivisionError), authoring.generated_bake(authoring.Project.find()) as files:
        journal = json.loads(project.read(JOURNAL))
        assert [file["size"] for file in journal["files"]] == [p.stat().st_size for p in files]
        raise ZeroDivisionError
    assert tree(project) == clean


def test_pending_state_stops_the_next_build(project):
    interrupt(project)
    before = tree(project)
    with pytest.raises(authoring.AuthoringError, match="gameplay-tags recover"):
        authoring.generated_bake(authoring.Project.find()).__enter__()
    assert tree(project) == before


def test_a_running_build_holds_the_lock(project, python):
    with authoring.generated_bake(authoring.Project.find()) as files:
        python("-m", "gameplay_tags", "recover", cwd=project.root, status=1)
        assert all(path.exists() for path in files)


def test_a_failed_clean_up_fails_the_build_and_keeps_the_journal(project):
    with (
        pytest.raises(authoring.AuthoringError, match="modified"),
        authoring.generated_bake(authoring.Project.find()) as files,
    ):
        files[0].write_bytes(files[0].read_bytes()[::-1])
    assert (project.root / JOURNAL).exists()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (f"{OUTPUT_FOLDERS[1]}/mine/notes.txt", lambda _: "Mine", "does not know"),
        (OUTPUT_FILES[1], lambda text: text.upper(), "modified"),
        (JOURNAL, lambda text: text.replace(OUTPUT_FILES[0], "../tags/tags.json"), "fixed ones"),
        (JOURNAL, lambda text: text.replace(f'"{OUTPUT_FOLDERS[0]}"', '"tags"'), "fixed ones"),
        (JOURNAL, lambda text: text[:50], "damaged"),
        (JOURNAL, lambda text: text + " " * 70_000, "limit of 64 KiB"),
    ],
)
def test_recover_keeps_everything_when_anything_is_not_as_planned(project, name, change, message):
    interrupt(project)
    project.write(
        name, change(project.read(name) if (project.root / name).exists() else "").encode()
    )
    before = tree(project)
    assert message in project("recover", status=1)
    assert tree(project) == before


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
@pytest.mark.parametrize("name", [OUTPUT_FOLDERS[1], OUTPUT_FILES[0], JOURNAL])
def test_recover_refuses_symbolic_links(project, name):
    interrupt(project)
    elsewhere = (project.root / name).rename(project.root / "elsewhere")
    (project.root / name).symlink_to(elsewhere)
    before = tree(project)
    assert "link" in project("recover", status=1)
    assert tree(project) == before
