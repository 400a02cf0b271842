"""The authority, and the server that its players connect to."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Collection
from typing import Any, TypeVar

from direct.distributed.ClockDelta import globalClockDelta
from panda3d.core import Datagram

import gameplay_tags as gt
from gameplay_tags.abilities import (
    AbilitySystem,
    Definitions,
)
from gameplay_tags.adapter import Failures, enter_or_exit, log, quote
from panda_integration.network import protocol
from panda_integration.network.admission import Admission, check_is_safe_to_listen
from panda_integration.network.listeners import log_failures, tell
from panda_integration.network.own_connection import connect_to_itself
from panda_integration.network.players import Player
from panda_integration.network.relay import Relay
from panda_integration.network.repository import DcFiles, Repository

_Object = TypeVar("_Object")
_BYTES_A_MESSAGE = 256


class Server(Repository):
    """The authoritative game server. It is the ``ClientRepository`` of the objects that it owns.

    While it is open, errors from hooks and listeners on its thread are logged instead of raised,
    because a player can trigger them. Its traffic is not encrypted.

    Args:
        port: The port to listen on. 0 picks a free one, which the ``port`` attribute then gives.
        dc_files: The game's own ``.dc`` files. For an import of ``Orc/AI``, it uses ``OrcAI``.
        rules: A ``Rules``, or every ability and effect that actors may have.
        address: By default only this machine can connect. "0.0.0.0" lets any other.
        password: What clients must know. Any address but loopback needs one; "" lets everyone in.
        timeout: A player that says nothing for this many seconds is dropped.
        max_players: How many players may be connected. More are refused.
        max_backlog: A player that has this many bytes waiting to be sent is dropped.
        client_classes: The names of the dclasses whose objects clients may create and own.
        system: The ability system to use. By default, the plugin's ``ability_system()``.

    Raises:
        NetworkError: The port is in use, or the address is not this machine's.
        ArgumentValueError: The address needs a password, or a client class is unknown or has
            abilities.
    """

    def __init__(
        self,
        port: int,
        dc_files: DcFiles,
        rules: Definitions = (),
        *,
        address: str = protocol.LOOPBACK,
        password: str | None = None,
        timeout: float = protocol.SECONDS_OF_SILENCE,
        max_players: int = 32,
        max_backlog: int = protocol.MOST_BACKLOG,
        client_classes: Collection[str] = (),
        system: AbilitySystem | None = None,
    ) -> None:
        check_is_safe_to_listen(address, password)
        protocol.proof(password, b"")  # Raises if the password is not text.
        self._logging: gt.Subscription | None = None
        super().__init__(dc_files, "AI", rules, system)
        self._session.is_safe_server = True
        classes = [client_classes] if isinstance(client_classes, str) else list(client_classes)
        for name in classes:
            self._check_client_class(name)
        self._admission = Admission(address, port, password)
        self._undo.callback(self._stop_listening)
        self.port = self._admission.port
        """The port that it listens on."""
        self._max_players, self._max_backlog, self._timeout = max_players, max_backlog, timeout
        self._relay = Relay(self.dclassesByNumber, classes)
        self._players: dict[int, Player] = {}
        self._bytes_to_former_players = 0
        self._despawning: dict[int, None] = {}
        try:
            self._own_link = connect_to_itself(self)
        except protocol.NetworkError:
            self.close()
            raise
        self._undo.callback(self._own_link.close)
        self._undo.callback(self._close_connection)
        self._undo.enter_context(self._plugin.each_frame(self._run_frame))
        self._logging = log_failures()
        self._take_own_messages()

    @property
    def players(self) -> list[Player]:
        """The clients that are connected, in the order that they joined."""
        return list(self._players.values())

    @property
    def sender(self) -> Player | None:
        """In the handler of a field, the player who sent it. None if the server itself did."""
        return self._players.get(self.currentSenderId or 0)

    @property
    def bytes_sent(self) -> int:
        """The bytes sent to all players so far, not counting TCP overhead."""
        return self._bytes_to_former_players + sum(one.bytes_sent for one in self.players)

    def on_player(
        self,
        joined: Callable[[Player], object] | None = None,
        left: Callable[[Player], object] | None = None,
    ) -> gt.Subscription:
        """Call back when players join or leave. A client whose build differs never joins.

        Args:
            joined: Gets each new ``Player``.
            left: Gets the ``Player`` when it has left, for any reason. Its ``actors`` are still
                listed, and stay in the game unless you despawn them.
        """
        return self._listeners.add(enter_or_exit(joined, left))

    def spawn(
        self,
        distributed: _Object,
        controller: Player | None = None,
        *,
        zone: int = protocol.FIRST_ZONE,
    ) -> _Object:
        """Make a new distributed object appear on the clients, and return it.

        Args:
            distributed: The object. Its class, or a base class, must be named after its dclass.
            controller: For a ``ReplicatedAbilities``, the player who may send its requests.
            zone: Only clients that have an interest in this zone see it.

        Raises:
            ArgumentValueError: It has no dclass, or has been spawned already.
            NetworkError: The server is closed.
        """
        made: Any = distributed
        names = [kind.__name__ for kind in type(made).__mro__]
        name = next((one for one in names if one in self.dclassesByName), None)
        if not self.is_open:
            raise protocol.NetworkError("The server is closed.")
        if name is None:
            raise gt.ArgumentValueError(f"The .dc files have no dclass {quote(names[0])}.")
        if hasattr(made, "doId"):
            raise gt.ArgumentValueError(f"This {names[0]} has been spawned already. Make another.")
        if controller is not None:
            made.controller = controller
        try:
            self.createDistributedObject(name, made, zone)
        except Exception:  # Otherwise it would fail again for each player who joins.
            self.deleteObject(getattr(made, "doId", 0))
            raise
        return distributed

    def despawn(self, distributed: Any) -> None:
        """Delete an object everywhere at the end of this frame. Safe to repeat.

        A ``ReplicatedAbilities`` despawns itself when its actor ends, as when its node is removed.

        Args:
            distributed: What was spawned.
        """
        number = getattr(distributed, "doId", 0)
        if number in self.doId2do and self.doId2do[number] is distributed:
            self._despawning[number] = None

    def close(self) -> None:
        """End every connection, and delete each of its distributed objects. Safe to repeat."""
        try:
            super().close()
        finally:
            if self._logging is not None:
                self._logging.cancel()

    # Overrides of ClientRepository's connection methods.

    def send(self, datagram: Datagram) -> None:
        if self.is_open:
            self._relay.route(datagram.get_message(), None)

    def deallocateChannel(self, doId: int) -> None:
        """Panda3D calls this to free a ``doId``. It does nothing: ``deleteObject`` frees each."""

    def sendDisconnect(self) -> None:
        self.close()

    def sendDeleteMsg(self, doId: int) -> None:
        self.despawn(self.doId2do.get(doId))

    def _run_frame(self) -> None:
        failures = Failures()
        self._session.follow_reloads()
        self._take_own_messages()
        for player, hashes in self._admission.arrivals():
            failures.attempt(self._admit, player, hashes)
        for player in self.players:
            self._take_messages(player)
        for player in self.players:
            if player.why_left is not None:
                failures.attempt(self._let_go, player)
        if self.is_open:
            self.flush()
            for message in self._own_link.receive(protocol.MOST_BACKLOG):
                self._relay.route(message, None)
            failures.attempt(self._session.end_frame)
        despawning, self._despawning = self._despawning, {}
        for number in despawning:
            failures.attempt(self._delete, number)
        self._send_frames()
        self._admission.drain()
        failures.raise_all()

    def _admit(self, player: Player, hashes: bytes) -> None:
        build = self._session.build
        if not hashes.startswith(protocol.identity(self.hashVal, b"")):
            player.drop("The host has other .dc files.")
        elif hashes != protocol.identity(self.hashVal, build.digest) and player.why_left is None:
            player._outbox.append(protocol.BUILD + build.encode())
            player.drop("The host has other tags or rules.")
        elif len(self._players) >= self._max_players or not self.is_open:
            player.drop("The game is full.")
        if player.why_left is not None:
            log(logging.INFO, "Refused a client at %s. %s", player.address, player.why_left)
            self._say_goodbye(player)
            return
        player.id, player._heard_at = self._relay.add(player), time.monotonic()
        self._players[player.id] = player
        tell(self._listeners.calls(player, True))

    def _take_messages(self, player: Player) -> None:
        """Handle as many of a player's messages as its rate limit allows.

        The rest wait, and the socket is not read again until they are done.
        """
        now, inbox = time.monotonic(), player._inbox
        try:
            if not inbox:
                inbox.extend(player._link.receive())
            if inbox:
                player._heard_at = now
            while inbox and player.why_left is None and player._message_limit.allow(now):
                self._take_message(player, inbox.popleft())
        except gt.WireError as error:
            log(logging.WARNING, "Dropped the client at %s. %s", player.address, error)
            player.drop(f"The host refused a message. {error}")
        except Exception as error:
            log(logging.ERROR, "Dropped the client at %s.", player.address, error=error)
            player.drop("The host failed on a message.")
        if not player._link.is_open and not inbox:
            player.drop("The player has disconnected.")
        elif now - player._heard_at > self._timeout:
            player.drop(f"The player has said nothing for {self._timeout:g} seconds.")

    def _take_message(self, player: Player, message: bytes) -> None:
        if message == protocol.DISCONNECT:
            player.drop("The player has disconnected.")
            return
        if message.startswith(protocol.PING) and len(message) == 2 + protocol.PING_BODY.size:
            (sent_at,) = protocol.PING_BODY.unpack(message[2:])
            network_time = globalClockDelta.getRealNetworkTime(bits=32)
            pong = protocol.PONG_BODY.pack(sent_at, network_time, min(self._timeout, 1e9))
            player._outbox.append(protocol.PONG + pong)
            return
        waiting = len(player._outbox)
        self._relay.route(message, player)
        self._take_own_messages(player)
        player._message_limit.charge(len(message) // _BYTES_A_MESSAGE)
        if message.startswith(protocol.SET_INTEREST):
            player._message_limit.charge((len(player._outbox) - waiting) / 4)

    def _take_own_messages(self, cause: Player | None = None) -> None:
        messages = self._relay.to_authority
        while messages and self.is_open:
            message = messages.popleft()
            if cause is None or not message.startswith(protocol.REQUEST_GENERATES):
                self._dispatch_from_client(message)
                continue
            self._relay.newcomer = cause
            try:
                self._dispatch(message)
            except Exception as error:
                log(logging.ERROR, "Could not send the game to %s.", cause, error=error)
                cause.drop("The host could not send the game.")
            finally:
                self._relay.newcomer = None
        self.currentSenderId = None

    def _let_go(self, player: Player) -> None:
        if self._players.pop(player.id, None) is None:
            return
        self._relay.remove(player)
        if self._session.owned is not None:
            self._session.owned.limits.pop(player.id, None)
        self._say_goodbye(player)
        self._bytes_to_former_players += player.bytes_sent
        self._take_own_messages()
        try:
            tell(self._listeners.calls(player, False))
        finally:
            for actor in list(player.actors):
                actor.controller = None

    def _say_goodbye(self, player: Player) -> None:
        player._outbox.append(protocol.GOODBYE + str(player.why_left).encode(errors="replace"))
        self._send_frame(player)
        if self.is_open:
            self._admission.linger(player)
        else:
            player._link.close()

    def _delete(self, number: int) -> None:
        if number in self.doId2do:
            super().sendDeleteMsg(number)
            self.deleteObject(number)

    def _send_frames(self) -> None:
        for player in self.players:
            player._link.send()
            if player._link.backlog > self._max_backlog:
                log(logging.WARNING, "Dropped the client at %s: it is not reading.", player.address)
                player.drop(f"The player fell over {self._max_backlog:,} bytes behind.")
                player._link.close()
            elif player._outbox:
                self._send_frame(player)

    def _send_frame(self, player: Player) -> None:
        player._link.send([*player._outbox, protocol.END_OF_FRAME])
        player._outbox.clear()

    def _check_client_class(self, name: str) -> None:
        if (dclass := self.get_dc_file().get_class_by_name(name)) is None:
            raise gt.ArgumentValueError(f"The .dc files have no dclass {quote(name)}.")
        if dclass.get_field_by_name("setAbilityState") is not None:
            raise gt.ArgumentValueError(f"{name} has abilities, so only the server can own one.")

    def _stop_listening(self) -> None:
        for player in self.players:
            player.drop("The host has left.")
            self._say_goodbye(player)
            self._bytes_to_former_players += player.bytes_sent
        self._players.clear()
        self._admission.close()
