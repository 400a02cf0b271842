"""Loading the tags when the plugin is installed, at once or when they arrive."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Final

import gameplay_tags as gt
from panda_integration.plugin.host import PandaHost, find_baked_file, read_baked_file
from panda_integration.plugin.live_reload import SourceWatcher, open_project

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase

LOADED_EVENT: Final = "gameplay-tags-loaded"
"""The messenger event that is sent when the tags have loaded."""
_TASK_NAME = "gameplay-tags-load"

Baked = str | PathLike[str] | bytes | gt.BakedTags | Awaitable[bytes | gt.BakedTags]


class Startup:
    """Makes Panda3D the registry's host, until ``undo`` is closed."""

    def __init__(self, base: ShowBase, registry: gt.TagRegistry, undo: ExitStack) -> None:
        self.host = PandaHost()
        self._base, self._registry, self._undo = base, registry, undo

    def load_sources(self, folder: str | PathLike[str] | None) -> SourceWatcher:
        """Load a project's sources, and return their watcher."""
        sources = SourceWatcher(open_project(folder), self._registry)
        self.host.sources = sources.read_sources
        self._take_over()
        if not len(self._registry.snapshot):
            raise gt.RegistryError(
                f"The project in {sources.project.root} has no tags. "
                'Run "gameplay-tags add Some.Tag" there.'
            )
        self._begin_play()
        return sources

    def load_baked(self, baked: Baked) -> None:
        """Load baked tags, or start to wait for them."""
        if isinstance(baked, Awaitable):
            self.host.loading = True
            self._undo.callback(self._base.task_mgr.add(self._wait(baked), _TASK_NAME).remove)
        elif isinstance(baked, (str, PathLike)):
            self.host.baked = partial(read_baked_file, find_baked_file(baked))
        else:
            self._use_bytes(baked)
        self._take_over()
        if not self.host.loading:
            self._begin_play()

    def _take_over(self) -> None:
        self._undo.callback(self._hand_back, self._registry.host)
        self._registry.set_host(self.host)

    def _hand_back(self, previous: gt.HostPlatform | None) -> None:
        if self._registry.host is self.host:
            self._registry.set_host(previous, load=False)
        self.host.playing = self.host.loading = False

    def _use_bytes(self, baked: bytes | gt.BakedTags) -> None:
        tags = baked if isinstance(baked, gt.BakedTags) else gt.BakedTags(baked)
        self.host.baked = lambda: tags

    async def _wait(self, baked: Awaitable[bytes | gt.BakedTags]) -> None:
        try:
            self._use_bytes(await baked)
            if self._registry.host is self.host:  # It may have been uninstalled meanwhile.
                self.host.loading = False
                self._registry.set_host(self.host)
                self._begin_play()
        except Exception as error:
            # Panda3D swallows a coroutine's exception, so an ordinary task raises it.
            if self._registry.host is self.host:
                self.host.loading = True
                self._soon(partial(_raise, error))

    def _begin_play(self) -> None:
        self.host.playing = True
        # Not now: a listener that is added just after install() must hear it.
        self._soon(lambda: self._base.messenger.send(LOADED_EVENT))

    def _soon(self, action: Callable[[], None]) -> None:
        self._undo.callback(self._base.task_mgr.add(action, _TASK_NAME, extraArgs=[]).remove)


def _raise(error: Exception) -> None:
    raise error
