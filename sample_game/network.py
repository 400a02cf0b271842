"""Hosting a match, and watching one, over Panda3D's distributed objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from direct.distributed.ClientRepository import ClientRepository
from direct.distributed.DistributedObject import DistributedObject
from direct.distributed.ServerRepository import ServerRepository
from panda3d.core import Filename, NodePath, URLSpec, load_prc_file_data

import gameplay_tags as gt
import panda_integration as pgt
from panda_integration.network import DC_FILE, REFUSED_EVENT, ReplicatedTags

from .files import DATA
from .game import Game
from .simulation.arena import build_level
from .simulation.fighter import Body, Fighter
from .simulation.setup import Setup
from .view.shapes import label
from .view.stage import Stage

if TYPE_CHECKING:
    from direct.showbase.ShowBase import ShowBase

_DC_FILES = [DC_FILE, str(Filename.from_os_specific(str(DATA / "arena.dc")))]
_ZONE = 1


class SharedFighter(ReplicatedTags, DistributedObject):
    """On the host it mirrors a fighter. On a spectator it is one."""

    def __init__(self, cr: Any, fighter: Fighter | None = None) -> None:
        DistributedObject.__init__(self, cr)
        self.body: Body | None = fighter
        self.node: NodePath[Any] = fighter.node if fighter else cr.level.attach_new_node("fighter")
        self.replicate_tags(self.node)

    def getKind(self) -> str:
        return self.node.name

    def setKind(self, name: str) -> None:
        if self.body is None:
            self.node.name = name
            self.body = Body(self.cr.kinds[name], self.node, in_crowd=False)
            pgt.tags_of(self.node, owner=self.body)

    def getBody(self) -> list[float]:
        health = self.body.health if self.body else 0
        return [self.node.get_x(), self.node.get_y(), round(self.node.get_h()), round(health)]

    def setBody(self, x: float, y: float, heading: float, health: float) -> None:
        self.node.set_pos_hpr(x, y, 0, heading, 0, 0)
        if self.body:
            self.body.health = health

    def delete(self) -> None:
        self.node.remove_node()
        DistributedObject.delete(self)


def _connect(address: str, port: int) -> Any:
    # By default, a ClientRepository turns off the garbage collector and keeps all garbage.
    load_prc_file_data("network", "gc-save-all false\nwant-garbage-collect-task false")
    repository: Any = ClientRepository(_DC_FILES, connectMethod=ClientRepository.CM_NET)
    repository.connect([URLSpec(f"tcp://{address}:{port}")])
    if not repository.isConnected():
        raise OSError(f"Nobody is hosting at {address}:{port}. Start a game with --host there.")
    return repository


class Host:
    """Shares the player and the waves. A crowd stays local."""

    def __init__(self, base: ShowBase, game: Game, address: str, port: int) -> None:
        try:
            self._server = ServerRepository(port, serverAddress=address, dcFileNames=_DC_FILES)
        except TypeError:  # How it fails when it gets no socket.
            raise OSError(f"Cannot listen on {address}:{port}. Is the port in use?") from None
        self._repository = _connect("127.0.0.1" if address == "0.0.0.0" else address, port)
        self._game = game
        self._shared: dict[Fighter, SharedFighter] = {}
        base.task_mgr.add(self._share, "share the arena", sort=10)
        print(f"Hosting on {address}:{port}", flush=True)

    def _share(self, task: Any) -> Any:
        repository, arena = self._repository, self._game.arena
        if not repository.haveCreateAuthority():
            return task.cont
        for fighter in list(self._shared):
            if fighter not in arena.fighters:
                repository.sendDeleteMsg(self._shared.pop(fighter).doId)
        for fighter in arena.fighters:
            if shared := self._shared.get(fighter):
                shared.sendUpdate("setBody", shared.getBody())
            else:
                shared = self._shared[fighter] = SharedFighter(repository, fighter)
                repository.createDistributedObject(distObj=shared, zoneId=_ZONE)
        return task.cont


class Spectator:
    """Draws a host's fighters from their positions and replicated tags alone."""

    def __init__(self, base: ShowBase, address: str, port: int) -> None:
        setup = Setup()
        self._refusal: gt.WireError | None = None
        self._repository = _connect(address, port)
        self._repository.level = build_level(base.render, setup)
        self._repository.kinds = setup.kinds
        self._repository.setInterestZones([_ZONE])
        base.accept(REFUSED_EVENT, lambda error: setattr(self, "_refusal", error))
        if base.win is None:
            for word, query in (("in the fight", "Class"), ("held", "State.CrowdControl")):
                pgt.watch_actors(query, lambda node, word=word: self._tell(node, word))
            return
        stage = Stage(base, setup)
        label(base.a2dTopCenter, f"Watching {address}:{port}", 0, -0.08, 0.06)

        def animate(task: Any) -> Any:
            stage.animate(task.time)
            return task.cont

        base.task_mgr.add(animate, "animate")

    def is_over(self) -> bool:
        if self._refusal is not None:
            raise self._refusal
        return not self._repository.isConnected()

    def sum_up(self) -> None:
        print("Stopped watching." if self._repository.isConnected() else "The host has left.")

    def _tell(self, node: NodePath[Any], word: str) -> None:
        print(f"{node.name} is {word}: {', '.join(pgt.tags_of(node).to_names())}", flush=True)
