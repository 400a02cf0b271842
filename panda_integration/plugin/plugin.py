"""Installing the plugin, and its one task."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from os import PathLike
from typing import TYPE_CHECKING, Any, Final, Self

from panda3d.core import PStatCollector

import gameplay_tags as gt
from panda_integration import config
from panda_integration.plugin.live_reload import SourceWatcher
from panda_integration.plugin.notify import forward_log
from panda_integration.plugin.startup import Baked, Startup
from panda_integration.plugin.strays import StrayFinder
from panda_integration.scene import Scene, current_scene, make_current, patch_engine

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase

FROZEN_FILE: Final = "GameplayTags.bytes"
_TASK_NAME = "gameplay-tags"
_TASK_SORT = 49  # After intervals (20) and collisions (30), just before the frame is drawn (50).

_installed: list[Plugin] = []


def install(
    base: ShowBase,
    baked: Baked | None = None,
    *,
    project: str | PathLike[str] | None = None,
    live_reload: bool | None = None,
) -> Plugin:
    """Load the tags and attach the plugin to a ShowBase.

    Args:
        base: The game.
        baked: A file in the virtual file system, its bytes, or an awaitable that gives them. By
            default, a frozen game loads ``GameplayTags.bytes``, and an unfrozen one reads the
            project's sources.
        project: The folder whose sources to read. By default, the project that contains the main
            script.
        live_reload: Whether to reload the sources when they are saved. By default, yes.

    Raises:
        RegistryError: The tags are missing or corrupt.
        GameplayTagError: The plugin is installed already.
        ArgumentTypeError: Both ``baked`` and ``project`` are given.
    """
    if _installed:
        raise gt.GameplayTagError("The plugin is already installed. Call its uninstall() first.")
    if baked is not None and project is not None:
        raise gt.ArgumentTypeError("Pass install() either baked or project, not both.")
    if baked is None and project is None:
        baked = config.baked_file.value or (FROZEN_FILE if config.is_frozen() else None)
        project = config.project.value.to_os_specific() or None
    if live_reload is None:
        live_reload = config.live_reload.value
    return Plugin(base, baked, project, live_reload)


def current_plugin() -> Plugin:
    """What ``install`` returned.

    Raises:
        GameplayTagError: The plugin is not installed.
    """
    current_scene()
    return _installed[0]


def is_installed() -> bool:
    return bool(_installed)


def sources_of(plugin: Plugin) -> SourceWatcher | None:
    """The project's files in development mode, and None on baked data."""
    return plugin._sources  # noqa: SLF001


class Plugin:
    """What ``install`` makes. As a context manager, it uninstalls on exit."""

    def __init__(
        self,
        base: ShowBase,
        baked: Baked | None,
        project: str | PathLike[str] | None,
        live_reload: bool,
    ) -> None:
        self.base = base
        """The ShowBase that it is installed on."""
        self.registry = gt.current_registry()
        """The registry into which it loaded the tags."""
        self._sources: SourceWatcher | None = None
        self.reloads_on_save = baked is None and live_reload
        """Whether tag sources and rule files are reloaded when they are saved."""
        self._undo = ExitStack()
        self._startup = Startup(base, self.registry, self._undo)
        self._scene = Scene(base, self._startup.host.is_loading)
        self._collector = PStatCollector("App:Gameplay tags")
        try:
            forward_log(self._undo)
            if baked is None:
                self._develop(project, live_reload)
            else:
                self._startup.load_baked(baked)
            self._attach()
        except BaseException:
            self.uninstall()
            raise

    @property
    def is_loaded(self) -> bool:
        """False while awaited tags are still loading. ``LOADED_EVENT`` is sent when they load."""
        return self._startup.host.playing

    def each_frame(self, callback: Callable[[], object], *, early: bool = False) -> gt.Subscription:
        """Call back once a frame in the plugin's task, until the subscription is cancelled.

        Args:
            callback: Takes no arguments.
            early: Run before watchers report, and not after.
        """
        return self._scene.each_frame(callback, early=early)

    def on_uninstall(self, callback: Callable[[], object]) -> None:
        """Call ``callback()`` when the plugin is uninstalled, before its actors end."""
        self._undo.callback(callback)

    def uninstall(self) -> None:
        """End every actor and remove what ``install`` added. The tags stay registered."""
        self._undo.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.uninstall()

    def _develop(self, project: str | PathLike[str] | None, live_reload: bool) -> None:
        self._sources = self._startup.load_sources(project)
        self._scene.records_origins = True
        self.each_frame(StrayFinder(self._scene, self.base).poll)
        if live_reload:
            self.each_frame(self._sources.poll, early=True)

    def _attach(self) -> None:
        base, undo = self.base, self._undo
        _installed.append(self)
        undo.callback(_installed.clear)
        make_current(self._scene)
        undo.callback(make_current, None)
        patch_engine(self._scene, undo)
        undo.callback(self._scene.close)
        undo.callback(base.task_mgr.add(self._run_frame, _TASK_NAME, sort=_TASK_SORT).remove)
        base.finalExitCallbacks.append(self.uninstall)
        undo.callback(base.finalExitCallbacks.remove, self.uninstall)
        self._scene.adopt(self._scene.render)

    def _run_frame(self, task: Any) -> Any:
        self._collector.start()
        try:
            self._scene.run_frame()
        finally:
            self._collector.stop()
        return task.cont
