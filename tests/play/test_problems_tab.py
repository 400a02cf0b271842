import subprocess
import time

import pytest

import panda_integration as pgt


@pytest.fixture
def window(game, showbase):
    game.define("Team.Enemy")
    pgt.install(showbase, project=game.root)
    return pgt.enable_editor(opened=True)._window


@pytest.fixture
def processes(monkeypatch):
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


def finish(window, step):
    """Play until the check has ended, and count the frames."""
    frames, deadline = 0, time.monotonic() + 120
    while window.problems.is_checking:
        assert time.monotonic() < deadline
        step()
        time.sleep(0.002)
        frames += 1
    return frames


def messages(window):
    return [entry.message for entry in window.problems.list.items]


def test_the_game_plays_on_while_the_project_is_checked(game, window, step, showbase):
    game.write("main.py", 'TAG = "Team.Enemmy"')
    game.write("click.py", "raise SystemExit('A file of the game, named like a library')")
    showbase.render.attach_new_node("orc").set_tag("gameplay_tags", "Team.Orc")
    window.problems.activate()
    assert not any("Enemmy" in message for message in messages(window))
    assert finish(window, step) > 1
    assert [message.split('"')[1] for message in messages(window)] == ["Team.Enemmy", "Team.Orc"]


def test_a_large_scene_is_checked_over_several_frames(window, step, showbase):
    level = showbase.render.attach_new_node("level")
    level.stash()
    for number in range(5000):
        level.attach_new_node("orc").set_tag("gameplay_tags", f"Team.Orc{number}")
    window.problems.activate()
    assert len(messages(window)) < 5000
    finish(window, step)
    assert len(messages(window)) == 5000


def test_checking_again_or_closing_the_editor_ends_the_running_check(window, processes):
    window.problems.activate()
    window.problems.activate()
    assert processes[0].returncode is not None
    pgt.current_plugin().uninstall()
    assert processes[1].returncode is not None


def test_a_check_that_cannot_run_says_why(game, window, step):
    window.problems.activate()
    finish(window, step)
    assert messages(window) == []
    game.write("pyproject.toml", "[tool.gameplay-tags]\nscan = 3")
    window.problems.activate()
    finish(window, step)
    assert "must be a list" in messages(window)[0]
