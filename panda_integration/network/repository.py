"""What a server and a client share: Panda3D's distributed objects, and the actors among them."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from os import PathLike
from typing import Any, Self, TypeAlias
from weakref import ref

from direct.distributed.ClientRepository import ClientRepository
from direct.distributed.PyDatagramIterator import PyDatagramIterator
from panda3d.core import Datagram, load_prc_file_data, unload_prc_file
from panda3d.direct import CConnectionRepository

from gameplay_tags.abilities import AbilitySystem, Definitions
from gameplay_tags.adapter import log, run_all
from panda_integration.combat import ability_system
from panda_integration.filenames import to_filename
from panda_integration.network.protocol import DC_FILE
from panda_integration.network.seen import SeenActors
from panda_integration.network.session import Session
from panda_integration.plugin import current_plugin

DcFiles: TypeAlias = str | PathLike[str] | Iterable[str | PathLike[str]]

# Otherwise a repository turns the garbage collector off for the whole process, and keeps garbage.
_LEAVE_THE_COLLECTOR = "gc-save-all false\nwant-garbage-collect-task false"


class Repository(ClientRepository):
    """The base of ``Server`` and ``Client``. As a context manager, it closes on exit."""

    hashVal: int
    """Panda3D's hash of the ``.dc`` files."""
    dclassesByName: dict[str, Any]
    """Panda3D's table of each dclass by its name."""
    dclassesByNumber: dict[int, Any]
    """Panda3D's table of each dclass by its number."""

    def __init__(
        self, dc_files: DcFiles, suffix: str, rules: Definitions, system: AbilitySystem | None
    ) -> None:
        self._plugin = current_plugin()
        given = [dc_files] if isinstance(dc_files, (str, PathLike)) else dc_files
        files = dict.fromkeys([DC_FILE, *(str(to_filename(one)) for one in given)])
        page = load_prc_file_data("gameplay tags network", _LEAVE_THE_COLLECTOR)
        try:
            super().__init__(list(files), suffix, connectMethod=self.CM_NATIVE)
        finally:
            unload_prc_file(page)
        self._plugin.base.finalExitCallbacks.remove(self.shutdown)
        self.ignoreAll()
        self.system = ability_system() if system is None else system
        """The ability system that its actors belong to."""
        self.is_open = True
        """True until it is closed."""
        self._session = session = Session()
        session.use_rules(rules)
        self._seen = session.seen = SeenActors(session, self.system)
        self._listeners = session.listeners
        self._undo = ExitStack()
        self._kind = 0
        self._plugin.on_uninstall(partial(_close_if_alive, ref(self)))

    @property
    def rules(self) -> Definitions:
        """The abilities and effects that both ends have. To change them, set it at each end."""
        return self._session.rules or ()

    @rules.setter
    def rules(self, rules: Definitions) -> None:
        self._session.use_rules(rules)

    def close(self) -> None:
        """End the connection, and delete each of its distributed objects. Safe to repeat."""
        if self.is_open:
            self.is_open = False
            self._undo.close()
            run_all([partial(self.deleteObject, number) for number in self.doId2do])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Overrides of ClientRepository's connection methods.

    def isConnected(self) -> bool:
        return self.is_open

    is_connected = isConnected

    def disconnect(self) -> None:
        self.close()

    def getMsgType(self) -> int:
        return self._kind

    def deleteObject(self, doId: int) -> None:
        if doId in self.doId2do or self.cache.contains(doId):
            super().deleteObject(doId)

    def _dispatch(self, message: bytes) -> None:
        datagram = Datagram(message)  # The iterator does not keep it alive.
        iterator = PyDatagramIterator(datagram)
        self._kind = iterator.get_uint16()
        self.handleDatagram(iterator)

    def _close_connection(self) -> None:
        CConnectionRepository.disconnect(self)

    def _dispatch_from_client(self, message: bytes) -> None:
        """Dispatch a client's message. Errors are logged, so that no client can crash the game."""
        try:
            self._dispatch(message)
        except Exception as error:
            log(
                logging.ERROR, "A message from client %s failed.", self.currentSenderId, error=error
            )


def _close_if_alive(repository: ref[Repository]) -> None:
    if (alive := repository()) is not None:
        alive.close()
