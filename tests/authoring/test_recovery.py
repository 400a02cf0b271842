import pickle
import shutil

import pytest

# Records the project just before each change to it, and half-way through each write. A kill at
# that moment would leave just that.
RECORDED = """
import os, pathlib, pickle, sys
from gameplay_tags.cli import main
root, states = pathlib.Path.cwd(), []
def record(event, arguments):
    is_write = event == "open" and "x" in str(arguments[1])
    if is_write or event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir", "written"):
        states.append({path: path.is_file() and path.read_bytes() for path in root.rglob("*")})
def half_written(descriptor):
    record("written", [])
    new = states[-1].keys() - states[-2].keys()
    states.insert(-1, states[-1] | {path: states[-1][path][:5] for path in new})
os.fsync = half_written
sys.addaudithook(record)
try:
    main()
finally:
    (root.parent / "states").write_bytes(pickle.dumps(states))
"""
KILLED = """
import os, sys
from gameplay_tags.cli import main
def kill(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("main.py"):
        os._exit(9)
sys.addaudithook(kill)
main()
"""
RENAME = "rename", "State.Stun", "State.Dazed"


def states_during(python, game, *command):
    python(*command, code=RECORDED, cwd=game.root)
    return pickle.loads((game.root.parent / "states").read_bytes())


def restore(game, files):
    for path in game.root.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for path, data in files.items():
        path.mkdir(parents=True, exist_ok=True) if data is False else game.write(path, data)


@pytest.fixture
def project(game):
    game.define("State.Stun", "State.Dead")
    game.write("main.py", 'TAG = "State.Stun"\n')
    return game


@pytest.fixture
def before(project, python):
    """Kill a rename that has replaced all but its last file. Gives the files as they were."""
    files = project.files()
    python(*RENAME, code=KILLED, cwd=project.root, status=9)
    assert "Dazed" in project.read("tags/tags.json")
    return files


@pytest.mark.parametrize("command", [RENAME, ("bake", "-o", "new/deep/Tags.bytes")], ids=str)
def test_wherever_an_edit_is_killed_recover_gives_the_state_before_or_after(
    project, python, command
):
    start = project.files()
    states = states_during(python, project, *command)
    whole, outcomes = [start, project.files()], []
    for state in states:
        restore(project, state)
        if state not in whole:
            assert "gameplay-tags recover" in project("list", status=1)
        project("recover")
        outcomes.append(whole.index(project.files()))
    assert outcomes == sorted(outcomes)
    assert outcomes.count(0) > 15
    assert outcomes.count(1) > 3


def test_recover_may_be_killed_too(project, python, before):
    states = states_during(python, project, "recover")
    for state in states:
        restore(project, state)
        project("recover")
        assert project.files() == before
    assert len(states) > 5


def test_every_other_command_says_to_recover(project, before):
    half = project.files()
    for command in ("check", "bake", "codegen", "init", "add A", "refs State", " ".join(RENAME)):
        assert "gameplay-tags recover" in project(*command.split(), status=1)
    assert project.files() == half


def test_recover_never_loses_what_was_typed_after_the_kill(project, before):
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


def test_a_damaged_journal_changes_nothing(project, before):
    project.write(".gameplay-tags-edit.json", "{")
    half = project.files()
    assert "damaged" in project("recover", status=1)
    assert project.files() == half
