"""A second player. The host runs the rules, and a guest shows replicas and asks to act."""

from __future__ import annotations

from functools import partial
from typing import Any

from direct.distributed.DistributedObject import DistributedObject
from direct.task.TaskManagerGlobal import taskMgr
from panda3d.core import NodePath, Point3

import panda_integration as pgt
from gameplay_tags import wire
from gameplay_tags.abilities import AbilityComponent
from panda_integration.network import Client, Player, ReplicatedAbilities, Server
from sample_game import game_tags as tag
from sample_game.files import DATA
from sample_game.simulation import STEP, Arena, Fighter, Setup

_DC_FILE = DATA / "arena.dc"


class SharedMatch(ReplicatedAbilities, DistributedObject):
    def __init__(self, cr: Any) -> None:
        DistributedObject.__init__(self, cr)
        self.replicate_abilities(cr.setup.match)


class SharedFighter(ReplicatedAbilities, DistributedObject):
    """On the host it stands for a fighter. On a guest it makes one.

    A guest moves its own hero, and the host follows as fast as the rules allow. When the host
    cannot, as after a stun or a load, it counts a *jump*, and the guest's hero snaps back.
    """

    def __init__(self, cr: Any, fighter: Fighter | None = None) -> None:
        DistributedObject.__init__(self, cr)
        self.node: NodePath[Any] = fighter.node if fighter else cr.setup.level.attach_new_node("")
        self.replicate_abilities(self.node)
        self._goal, self._jumps = self.node.get_pos(), 0 if fighter else -1
        self._sent: list[float] = []
        self._slack = 0.0

    def getKind(self) -> str:
        return self.node.name

    def setKind(self, name: str) -> None:
        RemoteFighter(self, self.cr.setup, name)

    def getPlace(self) -> list[float]:
        x, y, _ = self.node.get_pos()
        return [round(x, 2), round(y, 2), round(self.node.get_h()), self._jumps]

    def setPlace(self, x: float, y: float, heading: float, jumps: int) -> None:
        self._goal, has_jumped, self._jumps = Point3(x, y, 0), jumps != self._jumps, jumps
        if has_jumped:
            self.node.set_pos(self._goal)
        if has_jumped or not self.is_controlled:
            self.node.set_h(heading)

    def requestPlace(self, x: float, y: float, heading: float, jumps: int) -> None:
        if self.is_sent_by_controller and jumps == self._jumps:
            self._goal = Point3(x, y, 0)
            self.node.set_h(heading)

    def step(self) -> None:
        fighter, setup, way = self.abilities.owner, self.cr.setup, self._goal - self.node.get_pos()
        if self.is_controlled:
            setup.walk(fighter, STEP * self.abilities.system.time_scale)
        elif isinstance(self.cr, Guest):  # Gliding hides the network's jitter.
            self.node.set_pos(self.node.get_pos() + way * (0.2 if way.length() < 6 else 1))
            return
        elif fighter.is_remote:  # The slack lets it catch up after a late message.
            speed = self.abilities.attributes[tag.STAT_SPEED] * setup.can_move.matches(fighter.tags)
            self._slack = min(self._slack + speed * STEP, speed / 2)
            if way.length() > self._slack + 1:
                self._goal, self._jumps = self.node.get_pos(), (self._jumps + 1) % 256
            else:
                setup.move(fighter, way.normalized() * (length := min(way.length(), self._slack)))
                self._slack -= length
        if (place := self.getPlace()) != self._sent:
            self._sent = place
            self.sendUpdate("requestPlace" if self.is_controlled else "setPlace", place)

    def check_request(self, request: wire.Request, target: AbilityComponent | None) -> str | None:
        """Checks that the rule file cannot make. A guest can send anything, not just its keys."""
        is_paused = not self.abilities.system.time_scale
        return "The game is paused." if is_paused and request.verb == "activate" else None

    def delete(self) -> None:
        self.node.remove_node()
        super().delete()


class RemoteFighter(Fighter):
    """A guest's fighter, which the same keys, bot and view work on."""

    def __init__(self, shared: SharedFighter, setup: Setup, kind: str) -> None:
        super().__init__(shared.node, setup.kinds[kind], setup.rules)
        self._shared = shared

    def ask(self, name: str, target: AbilityComponent | None, point: Point3 | None = None) -> None:
        self._shared.request(name, target, point=point, on_answer=partial(self.announce, name))

    def release(self, name: str) -> None:
        self._shared.request_release(name)


class Host(Server):
    """Shares the match, the heroes and the waves. A crowd stays local."""

    def __init__(self, arena: Arena, place: tuple[str, int], password: str | None) -> None:
        (address, port), rules = place, arena.setup.rules
        super().__init__(port, _DC_FILE, rules, address=address, password=password, max_players=3)
        self.setup, self._arena = arena.setup, arena
        self._shared: dict[Fighter, SharedFighter] = {}
        self.spawn(SharedMatch(self))
        self.on_player(lambda guest: self._share(arena.add_hero(), guest), left=self._see_off)
        taskMgr.add(self._keep_in_step, "keep guests in step", sort=10)
        print(f"Hosting on {address}:{self.port}", flush=True)

    def _share(self, fighter: Fighter, guest: Player | None = None) -> SharedFighter:
        fighter.is_remote = guest is not None
        pgt.on_release(fighter.node, lambda: self._shared.pop(fighter))
        return self._shared.setdefault(fighter, self.spawn(SharedFighter(self, fighter), guest))

    def _see_off(self, guest: Player) -> None:
        for shared in guest.actors[:]:
            self._arena.remove(shared.abilities.owner)

    def _keep_in_step(self, task: Any) -> Any:
        for fighter in self._arena.heroes + self._arena.foes:
            (self._shared.get(fighter) or self._share(fighter)).step()
        return task.cont


class Guest(Client):
    def __init__(self, setup: Setup, place: tuple[str, int], password: str | None) -> None:
        super().__init__(place[1], _DC_FILE, setup.rules, address=place[0], password=password)
        self.setup = setup
        taskMgr.add(self._move_fighters, "move the fighters", sort=2)

    def _move_fighters(self, task: Any) -> Any:
        for shared in self.getObjectsOfClass(SharedFighter).values():
            shared.step()
        return task.cont
