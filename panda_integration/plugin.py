"""Installing the plugin, and its one task."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Final, Self

from panda3d.core import PStatCollector

import gameplay_tags as gt
from gameplay_tags.adapter import run_all

from . import config, state
from .engine import patch_engine
from .host import PandaHost, find_baked_file, read_baked_file
from .notify import forward_log
from .scene import Scene

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase

    from gameplay_tags.abilities import AbilitySystem

    from .development import SourceWatcher

LOADED_EVENT: Final = "gameplay-tags-loaded"
TASK_NAME: Final = "gameplay-tags"
FROZEN_FILE: Final = "GameplayTags.bytes"
_TASK_SORT = 49  # After intervals (20) and collisions (30), just before the frame is drawn (50).

Baked = str | PathLike[str] | bytes | gt.BakedTags | Awaitable[bytes | gt.BakedTags]


def install(
    base: ShowBase,
    baked: Baked | None = None,
    *,
    project: str | PathLike[str] | None = None,
    live_reload: bool | None = None,
) -> Plugin:
    """Load the tags and attach the plugin to a ShowBase. Missing or corrupt tags raise.

    ``baked`` is a file in the virtual file system, its bytes, or an awaitable that gives them.
    Without it, a frozen game loads ``GameplayTags.bytes``; any other reads the sources of the
    ``project`` around the main script, and reloads them when they are saved.
    """
    if state.installed is not None:
        raise gt.GameplayTagError("The plugin is already installed. Call its uninstall() first.")
    if baked is not None and project is not None:
        raise TypeError("Pass install() either baked or project, not both.")
    if baked is None and project is None:
        baked = config.baked_file.value or (FROZEN_FILE if config.is_frozen() else None)
        project = config.project.value.to_os_specific() or None
    plugin = Plugin(base)
    try:
        plugin._start(
            baked, project, config.live_reload.value if live_reload is None else live_reload
        )
    except BaseException:
        plugin.uninstall()
        raise
    return plugin


class Plugin:
    """The installed plugin. As a context manager, it uninstalls on exit."""

    def __init__(self, base: ShowBase) -> None:
        self.base = base
        self.registry = gt.current_registry()
        self._host = PandaHost()
        self.scene = Scene(base.render, self._host.is_loading)
        self.sources: SourceWatcher | None = None
        """The project's files in development mode, and None on baked data."""
        self.ability_system: AbilitySystem | None = None
        self._undo = ExitStack()
        self._early: dict[gt.Subscription, Callable[[], object]] = {}
        self._late: dict[gt.Subscription, Callable[[], object]] = {}
        self._collector = PStatCollector("App:Gameplay tags")

    @property
    def is_loaded(self) -> bool:
        """False while awaited tags are on their way. ``LOADED_EVENT`` is sent when they arrive."""
        return self._host.playing

    def each_frame(self, callback: Callable[[], object], *, early: bool = False) -> gt.Subscription:
        """Call back in the plugin's task: after watchers' tags are settled, or early, before."""
        callbacks = self._early if early else self._late
        subscription = gt.Subscription(callback, callbacks.pop)
        callbacks[subscription] = callback
        return subscription

    def on_uninstall(self, callback: Callable[[], object]) -> None:
        self._undo.callback(callback)

    def uninstall(self) -> None:
        """End every actor and remove what ``install`` added. The tags stay registered."""
        self._undo.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.uninstall()

    def _start(
        self, baked: Baked | None, project: str | PathLike[str] | None, live_reload: bool
    ) -> None:
        undo, host, tasks = self._undo, self._host, self.base.task_mgr
        forward_log(undo)
        if baked is None:
            self._develop(project, live_reload)
        elif isinstance(baked, Awaitable):
            host.loading = True
            undo.callback(tasks.add(self._await_tags(baked), f"{TASK_NAME}-load").remove)
        elif isinstance(baked, (str, PathLike)):
            host.baked = partial(read_baked_file, find_baked_file(baked))
        else:
            self._use_bytes(baked)
        undo.callback(self._stop, self.registry.host)
        self.registry.set_host(host)
        if self.sources is not None and not len(self.registry.snapshot):
            raise gt.RegistryError(
                f"The project in {self.sources.project.root} has no tags. "
                'Run "gameplay-tags add Some.Tag" there.'
            )
        host.playing = not host.loading
        state.installed = self
        patch_engine(undo)
        undo.callback(self.scene.close)
        undo.callback(tasks.add(self._run_frame, TASK_NAME, sort=_TASK_SORT).remove)
        self.base.finalExitCallbacks.append(self.uninstall)
        undo.callback(self.base.finalExitCallbacks.remove, self.uninstall)
        self.scene.adopt(self.base.render)
        if self.is_loaded:
            self._soon(self._announce)  # Not now: a listener added just after must hear it.

    def _stop(self, previous_host: gt.HostPlatform | None) -> None:
        for subscription in [*self._early, *self._late]:
            subscription.cancel()
        if self.registry.host is self._host:
            self.registry.set_host(previous_host, load=False)
        self._host.playing = self._host.loading = False
        state.installed = None

    def _develop(self, folder: str | PathLike[str] | None, live_reload: bool) -> None:
        from .development import SourceWatcher, StrayFinder, open_project

        self.sources = SourceWatcher(open_project(folder), self.registry)
        self._host.sources = self.sources.read_sources
        self.each_frame(StrayFinder(self.base.render).poll)
        if live_reload:
            self.each_frame(self.sources.poll, early=True)

    def _use_bytes(self, baked: bytes | gt.BakedTags) -> None:
        tags = baked if isinstance(baked, gt.BakedTags) else gt.BakedTags(baked)
        self._host.baked = lambda: tags

    async def _await_tags(self, baked: Awaitable[bytes | gt.BakedTags]) -> None:
        host = self._host
        try:
            self._use_bytes(await baked)
            if state.installed is not self:
                return
            host.loading = False
            self.registry.set_host(host)
        except Exception as error:
            # Panda3D keeps a coroutine's exception to itself, so an ordinary task raises it.
            if state.installed is self:
                host.loading = True
                self._soon(partial(_raise, error))
        else:
            host.playing = True
            self._soon(self._announce)

    def _soon(self, action: Callable[[], None]) -> None:
        task = self.base.task_mgr.add(action, f"{TASK_NAME}-load", extraArgs=[])
        self._undo.callback(task.remove)

    def _announce(self) -> None:
        self.base.messenger.send(LOADED_EVENT)

    def _run_frame(self, task: Any) -> Any:
        self._collector.start()
        try:
            early, late = self._early, self._late
            run_all(
                [
                    self.scene.end_doomed,  # First, so that no effect ticks on a removed node.
                    *(partial(_call_if_active, one, callback) for one, callback in early.items()),
                    self.scene.end_frame,
                    self.scene.index.flush,
                    *(partial(_call_if_active, one, callback) for one, callback in late.items()),
                ]
            )
        finally:
            self._collector.stop()
        return task.cont


def _call_if_active(subscription: gt.Subscription, callback: Callable[[], object]) -> None:
    if subscription.active:
        callback()


def _raise(error: Exception) -> None:
    raise error
