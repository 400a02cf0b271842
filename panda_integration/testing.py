"""pytest fixtures for play-mode tests.

Put ``pytest_plugins = ["panda_integration.testing"]`` in the top-level ``conftest.py``.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import pytest
from direct.interval.IntervalManager import ivalMgr
from direct.showbase import ShowBaseGlobal
from direct.showbase.MessengerGlobal import messenger
from direct.showbase.ShowBase import ShowBase
from direct.task.TaskManagerGlobal import taskMgr
from panda3d.core import (
    ClockObject,
    ConfigPage,
    ConfigPageManager,
    EventQueue,
    load_prc_file_data,
    unload_prc_file,
)

import gameplay_tags as gt
from gameplay_tags.adapter import declared_tags
from gameplay_tags.authoring import find_root
from panda_integration.filenames import to_filename

__all__ = ["showbase", "step", "tag_registry"]

FRAME = 1 / 60
_HEADLESS = (
    "window-type none\naudio-library-name null\nmodel-cache-dir\nnotify-level-device fatal\n"
)
_HEADLESS += "notify-level-util error"  # It warns that the clock is being reset.


@pytest.fixture
def tag_registry() -> Iterator[gt.TagRegistry]:
    """A registry that is current for one test. It starts with the tags that code has declared."""
    registry = gt.TagRegistry()
    registry.register(declared_tags())
    with gt.use_registry(registry):
        yield registry


@pytest.fixture
def showbase(tag_registry: gt.TagRegistry, request: pytest.FixtureRequest) -> Iterator[ShowBase]:
    """A ShowBase with no window, whose clock advances 1/60 s a frame. Nothing outlives the test.

    It has a ``tag_registry`` of its own, and finds the tags and models of the project around the
    test file, which pytest's ``request`` names.
    """
    with ExitStack() as undo:
        undo.callback(unload_prc_file, load_prc_file_data("gameplay tags tests", _HEADLESS))
        if (root := find_root(request.path.parent)) is not None:
            # As for the game's main script: its tags and models are found from any working folder.
            undo.callback(unload_prc_file, _use_folder(root))
        clock = ClockObject.get_global_clock()
        undo.callback(clock.set_mode, clock.get_mode())
        undo.callback(_clean, set(taskMgr.mgr.get_tasks()))
        base = ShowBase(windowType="none")
        undo.callback(base.destroy)  # This also uninstalls the plugin.
        clock.set_mode(ClockObject.M_non_real_time)
        clock.set_dt(FRAME)
        clock.reset()
        yield base


@pytest.fixture
def step(showbase: ShowBase) -> Callable[..., None]:
    """``step(frames=1)`` or ``step(seconds=2)`` runs the game of the ``showbase`` fixture."""

    def run(frames: int = 1, *, seconds: float | None = None) -> None:
        for _ in range(frames if seconds is None else round(seconds / FRAME)):
            showbase.task_mgr.step()

    return run


def _use_folder(root: Path) -> ConfigPage:
    # Not as lines of text, which Panda3D would cut at " #". It expands "$" in any path.
    page = ConfigPageManager.get_global_ptr().make_explicit_page("the game's folder")
    for variable in ("model-path", "gameplay-tags-project"):
        page.make_declaration(variable, str(to_filename(root)).replace("$", "$$"))
    return page


def _clean(earlier_tasks: set[object]) -> None:
    """Remove what ``ShowBase.destroy`` leaves behind."""
    ivalMgr.interrupt()
    for interval in ivalMgr.getIntervalsMatching("*"):
        interval.pause()
    for task in taskMgr.mgr.get_tasks():
        if task not in earlier_tasks:
            task.remove()
    messenger.clear()
    EventQueue.get_global_event_queue().clear()
    ShowBaseGlobal.hidden.node().remove_all_children()
