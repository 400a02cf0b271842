"""A second player. The host runs the rules, and a guest shows replicas and asks to act."""

from __future__ import annotations

from typing import Any

from direct.distributed.DistributedObject import DistributedObject
from direct.showbase.MessengerGlobal import messenger
from direct.task.TaskManagerGlobal import taskMgr
from panda3d.core import NodePath, Point3, Vec3

import panda_integration as pgt
from gameplay_tags import wire
from gameplay_tags.abilities import AbilityComponent, Reason, Refusal
from panda_integration.network import Client, Player, ReplicatedAbilities, Server
from sample_game.files import DATA
from sample_game.simulation import Arena, Fighter, Setup

_DC_FILE = DATA / "arena.dc"


class SharedMatch(ReplicatedAbilities, DistributedObject):
    def __init__(self, cr: Any) -> None:
        DistributedObject.__init__(self, cr)
        self.replicate_abilities(cr.setup.match)


class SharedFighter(ReplicatedAbilities, DistributedObject):
    """On the host it stands for a fighter. On a guest it makes one."""

    def __init__(self, cr: Any, fighter: Fighter | None = None) -> None:
        DistributedObject.__init__(self, cr)
        self.node: NodePath[Any] = fighter.node if fighter else cr.setup.level.attach_new_node("")
        self.replicate_abilities(self.node)
        self.sent_place: list[float] = []
        self.steering = Vec3()

    def getKind(self) -> str:
        return self.node.name

    def setKind(self, name: str) -> None:
        RemoteFighter(self, self.cr.setup, name)

    def getPlace(self) -> list[float]:
        return [round(self.node.get_x(), 2), round(self.node.get_y(), 2), round(self.node.get_h())]

    def setPlace(self, x: float, y: float, heading: float) -> None:
        self.node.set_pos_hpr(x, y, 0, heading, 0, 0)

    def requestHeading(self, x: float, y: float) -> None:
        if self.is_sent_by_controller:
            self.steering = Vec3(x, y, 0)

    def check_request(
        self, request: wire.Request, target: AbilityComponent | None
    ) -> Refusal | None:
        """What the rule file cannot know. A guest could send anything, whatever its keys do."""
        if request.verb == "activate" and not self.abilities.system.time_scale:
            return Refusal(Reason.BLOCKED, "The game is paused.")
        return None

    def delete(self) -> None:
        self.node.remove_node()
        super().delete()


class RemoteFighter(Fighter):
    """A guest's fighter, which the same keys, bot and view work on."""

    def __init__(self, shared: SharedFighter, setup: Setup, kind: str) -> None:
        super().__init__(shared.node, setup.kinds[kind], setup.rules)
        self._shared = shared
        self._unanswered: set[str] = set()

    def head(self, direction: Vec3) -> None:
        if (heading := direction.normalized()) != self.heading:
            self.heading = heading
            self._shared.sendUpdate("requestHeading", [heading.x, heading.y])

    def ask(self, name: str, target: AbilityComponent | None, point: Point3 | None = None) -> None:
        def hear(answer: object) -> None:
            self._unanswered.remove(name)
            messenger.send(self.ANSWER_EVENT, [name, answer])

        if name not in self._unanswered:  # A held key would ask again in each frame of the delay.
            self._unanswered.add(name)
            self._shared.request(name, target, point=point, on_answer=hear)

    def release(self, name: str) -> None:
        self._shared.request_release(name)


class Host(Server):
    """Shares the match, the heroes and the waves. A crowd stays local."""

    def __init__(self, arena: Arena, address: str, port: int) -> None:
        super().__init__(port, _DC_FILE, arena.setup.rules, address=address, max_players=3)
        self.setup, self._arena = arena.setup, arena
        self._shared: dict[Fighter, SharedFighter] = {}
        self.spawn(SharedMatch(self))
        self.on_player(lambda guest: self._share(arena.add_hero(), guest), left=self._see_off)
        taskMgr.add(self._keep_in_step, "keep guests in step", sort=10)
        print(f"Hosting on {address}:{self.port}", flush=True)

    def _share(self, fighter: Fighter, guest: Player | None = None) -> None:
        self._shared[fighter] = self.spawn(SharedFighter(self, fighter), controller=guest)
        pgt.on_release(fighter.node, lambda: self._shared.pop(fighter))

    def _see_off(self, guest: Player) -> None:
        for shared in guest.actors[:]:
            self._arena.remove(shared.abilities.owner)

    def _keep_in_step(self, task: Any) -> Any:
        for fighter in self._arena.heroes + self._arena.foes:
            if fighter not in self._shared:
                self._share(fighter)
            shared = self._shared[fighter]
            if shared.controller:  # In each frame, since a dash, a load or a restart turns a hero.
                fighter.head(shared.steering)
            if (place := shared.getPlace()) != shared.sent_place:
                shared.sent_place = place
                shared.sendUpdate("setPlace", place)
        return task.cont


class Guest(Client):
    def __init__(self, setup: Setup, address: str, port: int) -> None:
        super().__init__(port, _DC_FILE, setup.rules, address=address)
        self.setup = setup
