"""The mixin for an actor whose rules the server runs."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import (
    Ability,
    AbilityComponent,
    Cast,
    Reason,
    Refusal,
    as_point,
)
from gameplay_tags.adapter import run_all
from panda_integration.combat import abilities_of
from panda_integration.network.answers import PendingAnswer
from panda_integration.network.client import Client
from panda_integration.network.players import Player
from panda_integration.network.protocol import AUTHORITY
from panda_integration.network.receiver import GONE, Receiver
from panda_integration.network.sender import Sender
from panda_integration.network.server import Server
from panda_integration.scene import NodeLike

OnAnswer: TypeAlias = Callable[[Cast | Refusal], object]

_NOT_YOURS = Refusal(Reason.BLOCKED, "You do not control this actor.")
_TOO_MANY = Refusal(Reason.BLOCKED, "Too many requests.")


class ReplicatedAbilities:
    """A mixin for a distributed object whose dclass inherits ``ReplicatedAbilities``.

    List it before the Panda3D base class, and call ``replicate_abilities`` in ``__init__``. The
    ``Server`` that spawns it runs the rules. On each ``Client`` it is a replica, with its state by
    ``announceGenerate``. It carries the tags too, so it needs no ``ReplicatedTags``.
    """

    cr: Any
    """The object's repository, which Panda3D sets."""
    doId: int
    """The object's ID, which Panda3D sets."""
    dclass: Any
    """The object's class in the ``.dc`` files, which Panda3D sets."""
    _sender: Sender | None = None
    _receiver: Receiver | None = None
    _controller: Player | None = None
    _controller_id = 0

    abilities: AbilityComponent
    """The actor's component. On a client, it can only be read."""

    def replicate_abilities(self, actor: NodeLike | AbilityComponent) -> None:
        """Choose whose state this object sends or receives.

        Args:
            actor: A node, or a component.

        Raises:
            ArgumentValueError: The repository is not ours, or has another system than the actor.
        """
        if not isinstance(self.cr, (Server, Client)):
            raise gt.ArgumentValueError(
                "ReplicatedAbilities needs the Server or Client of panda_integration.network."
            )
        self.abilities = actor if isinstance(actor, AbilityComponent) else abilities_of(actor)
        if self.abilities.system is not self.cr.system:
            raise gt.ArgumentValueError("The actor and the repository have different systems.")

    @property
    def controller(self) -> Player | None:
        """On the server, the player who may send its requests. It can be set at any time."""
        return self._controller

    @controller.setter
    def controller(self, player: Player | None) -> None:
        if player is not None and not isinstance(player, Player):
            raise gt.ArgumentTypeError(f"Expected a Player or None, not {type(player).__name__}.")
        if isinstance(self.cr, Client):
            raise gt.ArgumentValueError("Only the server says who controls an actor.")
        if player is not None and (self.cr is None or player not in self.cr.players):
            raise gt.ArgumentValueError("The player or the actor has left the game.")
        if self._controller is not None:
            self._controller.actors.remove(self)
        if player is not None:
            player.actors.append(self)
        self._controller, self._controller_id = player, 0 if player is None else player.id
        if self._sender is not None:
            self.cr.sendUpdate(self, "setAbilityController", [self._controller_id])

    @property
    def is_sent_by_controller(self) -> bool:
        """In the handler of a ``p2p`` field, whether the controller or the server sent it."""
        return self.cr.getAvatarIdFromSender() in (self._controller_id, AUTHORITY)

    def request(
        self,
        ability: Ability | str,
        target: ReplicatedAbilities | AbilityComponent | NodeLike | None = None,
        *,
        point: Iterable[float] | None = None,
        values: Mapping[str, float] | None = None,
        on_answer: OnAnswer | None = None,
    ) -> PendingAnswer:
        """Ask the authority to activate an ability. A host that plays can call this too.

        Args:
            ability: One that the actor has been given, or its name.
            target: A replicated actor, its component or its node.
            point: Where it is aimed.
            values: Numbers that the ability's ``values`` lists, within their ranges.
            on_answer: Gets the ``Cast``, when this end shows it, or the ``Refusal``.

        Raises:
            ArgumentValueError: The target is not replicated, or a value is not finite.
            WireError: The request is over 1 KiB.
        """
        number = None
        if target is not None and self._is_in_game():
            if isinstance(target, ReplicatedAbilities):
                target = target.abilities
            component = target if isinstance(target, AbilityComponent) else abilities_of(target)
            if (number := self.cr._actor_numbers.get(component)) is None:
                raise gt.ArgumentValueError("The target is not a replicated actor.")
        aim = None if point is None else as_point(point)
        request = wire.Request("activate", _name(ability), number, values or {}, aim)
        return self._ask(request, on_answer)

    def request_release(
        self, ability: Ability | str, *, on_answer: OnAnswer | None = None
    ) -> PendingAnswer:
        """Ask the authority to release an active ability. The arguments are ``request``'s."""
        return self._ask(wire.Request("release", _name(ability)), on_answer)

    def request_cancel(
        self, ability: Ability | str, *, on_answer: OnAnswer | None = None
    ) -> PendingAnswer:
        """Ask the authority to cancel an active ability. The arguments are ``request``'s."""
        return self._ask(wire.Request("cancel", _name(ability)), on_answer)

    def check_request(
        self, request: wire.Request, target: AbilityComponent | None
    ) -> Refusal | str | None:
        """Override this to refuse requests on the server, as for range or line of sight.

        Args:
            request: Its ``verb``, ``ability`` and ``values``, which have passed the other checks.
            target: The component that it is aimed at, if any.

        Returns:
            None to allow it, or else a ``Refusal`` or its sentence.
        """
        return None

    # The fields of the dclass, which Panda3D calls.

    def getAbilityState(self) -> list[object]:
        """Panda3D calls this on the server, to generate the object and for each late joiner."""
        self._check_is_set_up()
        if self._sender is None:
            self._sender = Sender(self, self.cr)
        return self._sender.whole()

    def setAbilityState(self, actor: int, moment: float, state: bytes) -> None:
        """Panda3D calls this on a client, with the actor's number and its state at a moment."""
        self._check_is_set_up()
        if self._receiver is None:
            self._receiver = Receiver(self, self.cr, actor)
        self._receiver.expect_whole(state, moment)

    def updateAbilityState(self, update: bytes) -> None:
        """Panda3D calls this on a client, with each ``update`` that the server sends."""
        if self._receiver is not None:
            self._receiver.apply(update, self.cr._frame_time)

    def getAbilityController(self) -> int:
        """Panda3D calls this on the server, for the ID of the controller, or 0 if it has none."""
        return self._controller_id

    def setAbilityController(self, player: int) -> None:
        """Panda3D calls this on a client, with the ID of the ``player`` in control, or 0."""
        self._controller_id = player
        if self._receiver is not None:
            self._receiver.set_controlled(player == self.cr.doIdBase)

    def requestAbility(self, number: int, request: bytes) -> None:
        """Panda3D calls this on the server, with a client's ``request`` and its ``number``."""
        server = self.cr
        if self._sender is None or (player := server.sender) is None:
            return
        answer: Cast | Refusal
        if not player._request_limit.allow(time.monotonic()):
            answer = _TOO_MANY
        elif player is not self._controller:
            answer = _NOT_YOURS
        else:
            answer = self._serve(request)
        fields = [number, wire.encode_answer(answer)]
        message = partial(server.sendUpdateToChannel, self, player.id, "answerAbility", fields)
        server._call_after_changes(message)

    def answerAbility(self, number: int, answer: bytes) -> None:
        """Panda3D calls this on a client, with the ``answer`` to the request of that ``number``."""
        if self._receiver is not None:
            self._receiver.take_answer(number, answer)

    def updateRequiredOtherFields(self, dclass: Any, di: Any) -> None:
        """Panda3D calls this on a client, to read the fields of the ``dclass`` from ``di``."""
        # The base class would announce the object here, before it has its state.
        dclass.receiveUpdateBroadcastRequired(self, di)
        dclass.receiveUpdateOther(self, di)

    def disable(self) -> None:
        """Panda3D calls this when the object leaves a client's view. Replication stops."""
        run_all([self._stop_replicating, super().disable])  # type: ignore[misc]

    def delete(self) -> None:
        """Panda3D calls this when the object is deleted. Replication stops."""
        run_all([self._stop_replicating, super().delete])  # type: ignore[misc]

    def _stop_replicating(self) -> None:
        end = self._sender or self._receiver
        self._sender = self._receiver = None
        if self._controller is not None:
            self.controller = None
        if end is not None:
            end.close()

    def _check_is_set_up(self) -> None:
        if not hasattr(self, "abilities"):
            name = type(self).__name__
            raise gt.GameplayTagError(f"{name}.__init__ must call replicate_abilities().")

    def _is_in_game(self) -> bool:
        return self._sender is not None or self._receiver is not None

    def _ask(self, request: wire.Request, on_answer: OnAnswer | None) -> PendingAnswer:
        packet, pending = request.encode(), PendingAnswer(on_answer)
        if self._receiver is not None:
            self._receiver.ask(packet, pending)
        elif self._sender is not None:
            pending._finish(self._serve(packet))
        else:
            pending._finish(GONE)
        return pending

    def _serve(self, packet: bytes) -> Cast | Refusal:
        try:
            request = wire.Request.decode(packet)
        except gt.WireError as error:
            return Refusal(Reason.BLOCKED, str(error))
        return wire.serve(request, self.abilities, self.cr._find_actor, self.check_request)


def _name(ability: Ability | str) -> str:
    return ability.name if isinstance(ability, Ability) else ability
