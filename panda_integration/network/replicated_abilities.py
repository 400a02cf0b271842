"""The mixin for an actor whose rules its owner runs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import (
    Ability,
    AbilityComponent,
    Cast,
    Definitions,
    Refusal,
    as_point,
)
from gameplay_tags.adapter import run_all
from panda_integration.combat import abilities_of
from panda_integration.network.answers import PendingAnswer
from panda_integration.network.owned import OwnedActors, Sender
from panda_integration.network.players import Player
from panda_integration.network.seen import GONE, Receiver, SeenActors
from panda_integration.network.session import Session, session_of
from panda_integration.scene import NodeLike

OnAnswer: TypeAlias = Callable[[Cast | Refusal], object]


class ReplicatedAbilities:
    """A mixin for a distributed object whose dclass inherits ``ReplicatedAbilities``.

    List it before the Panda3D base class, and call ``replicate_abilities`` in ``__init__``. The
    repository that creates the object runs its rules. Everywhere else it is a replica, which has
    its state by the time of ``announceGenerate``. Tags are replicated too, so it needs no
    ``ReplicatedTags``.
    """

    cr: Any
    """The object's repository, which Panda3D sets."""
    doId: int
    """The object's ID, which Panda3D sets."""
    dclass: Any
    """The object's class in the ``.dc`` files, which Panda3D sets."""
    zoneId: Any
    """The object's zone, which Panda3D sets."""
    announceGenerate: Callable[[], None]
    """Panda3D's method, which a replica calls when it has its state."""
    postGenerateMessage: Callable[[], None]
    """Panda3D's method, which is called after ``announceGenerate``."""
    _is_generating = False
    _sender: Sender | None = None
    _receiver: Receiver | None = None
    _controller: Player | None = None
    _controller_id = 0

    abilities: AbilityComponent
    """The actor's component. On a client, it can only be read."""

    def replicate_abilities(
        self, actor: NodeLike | AbilityComponent, rules: Definitions | None = None
    ) -> None:
        """Choose whose state this object sends or receives.

        Args:
            actor: A node, or a component.
            rules: Only for Panda3D's own repositories: a ``Rules``, or every ability and effect
                that actors may have. The default is the repository's ``rules`` attribute. The first
                object's rules are used for the whole repository.

        Raises:
            ArgumentValueError: There are no rules, or the repository's actors use another ability
                system.
        """
        self.abilities = actor if isinstance(actor, AbilityComponent) else abilities_of(actor)
        session = self._ability_session = session_of(self.cr)
        if session.rules is None:
            if (rules := getattr(self.cr, "rules", None) if rules is None else rules) is None:
                raise gt.ArgumentValueError(
                    "On Panda3D's own repositories, pass the rules to replicate_abilities()."
                )
            session.use_rules(rules)
        if self.abilities.system is not _seen_by(session, self.abilities).system:
            raise gt.ArgumentValueError("The actor and the repository have different systems.")

    @property
    def controller(self) -> Player | int | None:
        """On the authority, the player who may send this actor's requests. Set it at any time.

        On a ``Server`` it is a ``Player``. On Panda3D's own repositories it is a client's ID, as
        ``getAvatarIdFromSender`` gives.
        """
        return self._controller or self._controller_id or None

    @controller.setter
    def controller(self, player: Player | int | None) -> None:
        if self._receiver is not None:
            raise gt.ArgumentValueError("Only the server says who controls an actor.")
        players = getattr(self.cr, "players", ()) if self._ability_session.is_safe_server else None
        if player is not None and type(player) is not (int if players is None else Player):
            kind = "a client's ID" if players is None else "a Player"
            raise gt.ArgumentTypeError(f"Expected {kind} or None, not {type(player).__name__}.")
        if players is not None and player is not None and player not in players:
            raise gt.ArgumentValueError("The player or the actor has left the game.")
        if self._controller is not None:
            self._controller.actors.remove(self)
        if isinstance(player, Player):
            player.actors.append(self)
            self._controller, self._controller_id = player, player.id
        else:
            self._controller, self._controller_id = None, player or 0
        if self._sender is not None:
            self.cr.sendUpdate(self, "setAbilityController", [self._controller_id])

    @property
    def is_controlled(self) -> bool:
        """On a client, whether this client controls the actor and may send its requests."""
        return self._receiver is not None and self._controller_id == self.cr.doIdBase

    @property
    def is_sent_by_controller(self) -> bool:
        """In the handler of a ``p2p`` field, whether the controller or the authority sent it."""
        owner = self.cr.doIdBase if self._receiver is None else self._receiver.owner
        return self.cr.getAvatarIdFromSender() in (self._controller_id, owner)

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

        On the controlling client, the cast is predicted and shows at once, unless the ability has
        ``predict=False``. The answer then confirms it or rolls it back.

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
            if (number := self._number_of(component)) is None:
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

    def request_aim(
        self, ability: Ability | str, point: Iterable[float], *, on_answer: OnAnswer | None = None
    ) -> PendingAnswer:
        """Ask the authority to aim an active ``ability`` at a ``point``.

        ``on_answer`` is as for ``request``.
        """
        return self._ask(wire.Request("aim", _name(ability), point=as_point(point)), on_answer)

    def check_request(
        self, request: wire.Request, target: AbilityComponent | None
    ) -> Refusal | str | None:
        """Override this to refuse requests on the server, as for line of sight.

        Args:
            request: Its ``verb``, ``ability``, ``point`` and ``values``. The values are in range.
            target: The component that it is aimed at, if any.

        Returns:
            None to allow it, or a ``Refusal`` or a message to refuse it.
        """
        return None

    # The fields of the dclass, which Panda3D calls.

    def getAbilityState(self) -> list[object]:
        """Panda3D calls this on the authority, to generate the object and for each late joiner."""
        session = self._set_up_session()
        if self._sender is None:
            owned = session.owned = session.owned or OwnedActors(session, self.abilities.system)
            self._sender = Sender(self, owned, self._despawn)
        return self._sender.generate()

    def setAbilityState(
        self, actor: int, build: int, time: float, scale: float, state: bytes
    ) -> None:
        """Panda3D calls this on a client, with the whole ``state`` of the ``actor`` of that number.

        ``build`` is the digest of its owner's rules. ``time`` and ``scale`` are its owner's clock.
        """
        seen = _seen_by(self._set_up_session(), self.abilities)
        if self._receiver is None:
            self._receiver = Receiver(self, seen, self.cr.getAvatarIdFromSender(), actor)
        seen.follow_clock(self._receiver.owner, time, scale)
        self._receiver.take_whole(build, state, self._is_generating)

    def setAbilityClock(self, time: float, scale: float) -> None:
        """Panda3D calls this on a client, with the authority's ``time`` and its ``scale``."""
        if self._receiver is not None and (seen := self._ability_session.seen) is not None:
            seen.follow_clock(self._receiver.owner, time, scale)

    def updateAbilityState(self, update: bytes) -> None:
        """Panda3D calls this on a client, with each ``update`` that the authority sends."""
        if self._receiver is not None:
            self._receiver.take_update(update)

    def addAbilityPart(self, part: bytes) -> None:
        """Panda3D calls this on a client, with each ``part`` of a long state but the last."""
        if self._receiver is not None:
            self._receiver.parts.add(part)

    def getAbilityController(self) -> int:
        """Panda3D calls this on the authority, for the controller's ID, or 0 if it has none."""
        return self._controller_id

    def setAbilityController(self, player: int) -> None:
        """Panda3D calls this on a client, with the ID of the ``player`` in control, or 0."""
        self._controller_id = player
        if self._receiver is not None:
            self._receiver.set_controlled(self.is_controlled)

    def requestAbility(self, number: int, request: bytes, predicted: int) -> None:
        """Panda3D calls this on the authority, with a client's ``request`` and its ``number``.

        ``predicted`` says whether that client shows the cast already.
        """
        if self._sender is not None:
            self._sender.take_request(
                self.cr.getAvatarIdFromSender(), number, request, bool(predicted)
            )

    def answerAbility(self, player: int, number: int, answer: bytes, awaits_update: int) -> None:
        """Panda3D calls this on a client, with the ``answer`` to a ``player``'s request ``number``.

        ``awaits_update`` says whether an update of the same frame follows.
        """
        if self._receiver is not None and player == self.cr.doIdBase:
            self._receiver.take_answer(number, answer, bool(awaits_update))

    def requestAbilityBuild(self) -> None:
        """Panda3D calls this on the authority, when a client with other rules wants its build."""
        if self._sender is not None:
            session, asker = self._ability_session, self.cr.getAvatarIdFromSender()
            session.describe(self, asker, "addAbilityBuildPart", session.build.encode())

    def addAbilityBuildPart(self, part: bytes, last: int) -> None:
        """Panda3D calls this with each ``part`` of the authority's build, up to the ``last``."""
        if (receiver := self._receiver) is None or (parts := receiver.build_parts) is None:
            return
        if last:
            receiver.build_parts = None
            receiver.take_build(parts.finish(part))
        else:
            parts.add(part)

    def updateRequiredOtherFields(self, dclass: Any, di: Any) -> None:
        """Panda3D calls this on a client, to read the fields of the ``dclass`` from ``di``."""
        # The base class would announce the object here, before it has its state.
        self._is_generating = True
        try:
            dclass.receiveUpdateBroadcastRequired(self, di)
            dclass.receiveUpdateOther(self, di)
        finally:
            self._is_generating = False
        if (seen := self._ability_session.seen) is not None and not seen.shows_frames:
            seen.show_arrivals()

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

    def _despawn(self) -> None:
        if self._ability_session.is_safe_server:
            self.cr.despawn(self)
        else:  # Panda3D's server sends this back, and the repository then deletes the object.
            self.cr.sendDeleteMsg(self.doId)
            self._stop_replicating()

    def _set_up_session(self) -> Session:
        if not hasattr(self, "abilities"):
            name = type(self).__name__
            raise gt.GameplayTagError(f"{name}.__init__ must call replicate_abilities().")
        return self._ability_session

    def _number_of(self, actor: AbilityComponent) -> int | None:
        """An actor's number on this object's authority. None if it has another authority."""
        owned, seen = self._ability_session.owned, self._ability_session.seen
        if self._receiver is None:
            return None if owned is None else owned.known_number_of(actor)
        found = None if seen is None else seen.numbers.get(actor)
        return found[1] if found is not None and found[0] == self._receiver.owner else None

    def _is_in_game(self) -> bool:
        return self._sender is not None or self._receiver is not None

    def _ask(self, request: wire.Request, on_answer: OnAnswer | None) -> PendingAnswer:
        request.encode()  # Encode now, so that a request that is too long raises on a host too.
        pending = PendingAnswer(on_answer)
        if self._receiver is not None:
            self._receiver.ask(request, pending)
        else:
            pending._finish(GONE if self._sender is None else self._sender.serve(request))
        return pending


def _seen_by(session: Session, actor: AbilityComponent) -> SeenActors:
    session.seen = session.seen or SeenActors(session, actor.system)
    return session.seen


def _name(ability: Ability | str) -> str:
    return ability.name if isinstance(ability, Ability) else ability
