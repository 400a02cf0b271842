"""A player's end of the connection."""

from __future__ import annotations

import logging
import statistics
import struct
import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from direct.distributed.ClockDelta import globalClockDelta
from direct.showbase.MessengerGlobal import messenger
from panda3d.core import ClockObject, Datagram
from panda3d.direct import CConnectionRepository

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import AbilitySystem, Definitions
from gameplay_tags.adapter import Failures, enter_or_exit, log
from panda_integration.network import protocol
from panda_integration.network.connecting import Connecting
from panda_integration.network.protocol import NetworkError
from panda_integration.network.repository import DcFiles, Repository
from panda_integration.network.session import Parts

_GENERATE = struct.Struct("<HIIHI")
_FROM_AUTHORITY = protocol.AUTHORITY.to_bytes(4, "little")
_SECONDS_BETWEEN_PINGS = 1.0
_NOT_OUR_SERVER = "This is not a gameplay tags server, or it has another release."


class Client(Repository):
    """The ``ClientRepository`` that connects to a ``Server``. To reconnect, create a new one.

    It connects in the background, and calls ``on_disconnect`` listeners if that fails. Its ability
    system follows the server's ``time_scale``.

    Args:
        port: The server's port.
        dc_files: The game's own ``.dc`` files.
        rules: The same rules as the server's. Their hooks never run on a client.
        address: The server's host name or IP address. By default, this machine.
        password: The server's password. It is never sent over the network.
        zones: The zones whose objects it sees. ``setInterestZones`` changes them.
        timeout: The connection ends if the server says nothing for this many seconds.
        system: The ability system to use. By default, the plugin's ``ability_system()``.

    Raises:
        NetworkError: The address or the port is malformed.
    """

    seconds_to_reload = 5.0
    """After one end reloads, how long to wait for the other before a mismatch is an error."""

    def __init__(
        self,
        port: int,
        dc_files: DcFiles,
        rules: Definitions = (),
        *,
        address: str = protocol.LOOPBACK,
        password: str | None = None,
        zones: Iterable[int] = (protocol.FIRST_ZONE,),
        timeout: float = protocol.SECONDS_OF_SILENCE,
        system: AbilitySystem | None = None,
    ) -> None:
        super().__init__(dc_files, "", rules, system)
        protocol.proof(password, b"")  # Raises if the password is not text.
        self._connecting: Connecting | None = Connecting(self, address, port)
        self.error: gt.GameplayTagError | None = None
        """Why the connection ended. None while it is open, and after ``close``."""
        self.controlled: list[Any] = []
        """The ``ReplicatedAbilities`` objects that this client controls."""
        self.bytes_sent = 0
        """The bytes sent, not counting TCP overhead or the moves of smooth nodes."""
        self.bytes_received = 0
        """The bytes received, not counting TCP overhead."""
        self._password, self._timeout = password, timeout
        self._unsent: list[bytes] | None = []
        """Messages queued until the server's first message arrives. None after that."""
        self._has_frames = False
        """Whether the server is a ``Server``, and not one of Panda3D's own."""
        self._frame: list[bytes] = []
        self._parts = Parts()
        self._heard_at, self._ping_due = time.monotonic(), 0.0
        self._ping_every = min(_SECONDS_BETWEEN_PINGS, timeout / 4)
        self._round_trips: deque[float] = deque(maxlen=5)
        self._seen.shows_frames = True
        self._listeners.add(self._note_control, "control")
        self._listeners.add(self._fail, "refused")
        self._undo.callback(self._hang_up)
        self._undo.enter_context(self._plugin.each_frame(self._receive, early=True))
        self._undo.enter_context(self._plugin.each_frame(self._end_frame))
        self.setInterestZones(list(zones))

    @property
    def is_ready(self) -> bool:
        """Whether the server has accepted it, and it is still connected."""
        return self.is_open and self.haveCreateAuthority()

    @property
    def round_trip_time(self) -> float | None:
        """The ping in seconds: the median of the last five round trips. None until the first."""
        return statistics.median(self._round_trips) if self._round_trips else None

    def on_control(
        self,
        gained: Callable[[Any], object] | None = None,
        lost: Callable[[Any], object] | None = None,
    ) -> gt.Subscription:
        """Call back when this client gains or loses control of a ``ReplicatedAbilities``.

        Args:
            gained: Called with each object gained from now on, once it has its state and has been
                announced.
            lost: Called with an object when control passes to another player, or just before it is
                deleted.
        """
        return self._listeners.add(enter_or_exit(gained, lost), "control")

    def on_disconnect(self, callback: Callable[[gt.GameplayTagError], object]) -> gt.Subscription:
        """Call back when the connection fails or ends, except by ``close``.

        With no listener, the error is logged.

        Args:
            callback: Gets a ``NetworkError`` or, if the builds differ, a ``ManifestMismatchError``.
                The distributed objects have been deleted by then.
        """
        return self._listeners.add(callback, "disconnect")

    def _note_control(self, distributed: Any, is_controlled: bool) -> None:
        (self.controlled.append if is_controlled else self.controlled.remove)(distributed)

    def _fail(self, error: gt.GameplayTagError) -> None:
        """End the connection, and say why."""
        if not self.is_open:
            return
        self.error, failures = error, Failures()
        failures.attempt(self.close)
        if "disconnect" not in self._listeners:
            log(logging.ERROR, "Disconnected. %s", error)
        failures.deliver(self._listeners.calls(error, topic="disconnect"))
        if isinstance(error, wire.ManifestMismatchError):
            failures.attempt(messenger.send, protocol.REFUSED_EVENT, [error])
        failures.raise_all()

    # Overrides of ClientRepository's connection methods.

    def send(self, datagram: Datagram) -> None:
        if (size := datagram.get_length()) > protocol.MOST_MESSAGE:
            raise gt.WireError(f"The message has {size:,} bytes. The limit is 64 KiB.")
        if self._unsent is not None:
            self._unsent.append(datagram.get_message())
        elif self.is_open:
            self.bytes_sent += 2 + size
            self.send_datagram(datagram)

    def _end_frame(self) -> None:
        if self._unsent is not None:
            return
        if self._has_frames and time.monotonic() >= self._ping_due:
            self._ping_due = time.monotonic() + self._ping_every
            sent_at = ClockObject.get_global_clock().get_real_time()
            self.send(Datagram(protocol.PING + protocol.PING_BODY.pack(sent_at)))
        try:
            self._session.end_frame()
        finally:
            self.flush()

    def _hang_up(self) -> None:
        if self._connecting is None:
            self.flush()
            self._close_connection()
        else:
            self._connecting.abandon()
        self._frame = []
        self._seen.close()

    def _receive(self) -> None:
        if not (self._is_connected_yet() and self._seen.stalls.may_read()):
            return
        failures, now, before = Failures(), time.monotonic(), self.bytes_received
        self._seen.seconds_to_reload = self.seconds_to_reload
        self._session.follow_reloads()
        failures.attempt(self._seen.settle)
        try:
            while self.is_open and (message := self._next_message()) is not None:
                self._take_message(message, failures)
        except (gt.WireError, NetworkError) as error:
            failures.attempt(self._fail, error)
        if not self._has_frames:
            self._take_frame(failures)
        failures.attempt(self._seen.settle)
        if self.bytes_received > before:
            self._heard_at = now
        if not self._has_connection():
            failures.attempt(self._fail, NetworkError("The connection was lost."))
        elif now - self._heard_at > self._timeout and (self._has_frames or not self.is_ready):
            silence = NetworkError(f"The host has said nothing for {self._timeout:g} seconds.")
            failures.attempt(self._fail, silence)
        failures.raise_all()

    def _is_connected_yet(self) -> bool:
        if (connecting := self._connecting) is not None:
            if (error := connecting.failure(self._timeout)) is not None:
                self._fail(error)
            elif connecting.is_connected:
                self._connecting, self._heard_at = None, time.monotonic()
        return self._connecting is None

    def _has_connection(self) -> bool:
        return CConnectionRepository.is_connected(self)

    def _next_message(self) -> bytes | None:
        datagram = Datagram()
        try:
            if not self.check_datagram():
                return None
        except AssertionError:  # The message has no type, or the peer reset the connection.
            if self._has_connection():
                raise NetworkError(_NOT_OUR_SERVER) from None
            return None
        self.get_datagram(datagram)
        self.bytes_received += 2 + datagram.get_length()
        return datagram.get_message()

    def _take_message(self, message: bytes, failures: Failures) -> None:
        kind, body = message[:2], message[2:]
        if self._unsent is not None:
            self._answer_first_message(message)
        elif kind == protocol.PART and body.startswith(b"\0"):
            self._parts.add(body[1:])
        elif kind == protocol.PART:
            self._take_message(self._parts.finish(body[1:]), failures)
        elif kind == protocol.PONG and len(body) == protocol.PONG_BODY.size:
            self._take_pong(*protocol.PONG_BODY.unpack(body))
        elif kind == protocol.BUILD:
            self._session.build.check(wire.Build.decode(body))
        elif kind in (protocol.END_OF_FRAME, protocol.GOODBYE):
            self._take_frame(failures)
            if kind == protocol.GOODBYE:
                raise NetworkError("".join(filter(str.isprintable, body.decode(errors="replace"))))
        else:
            self._frame.append(message)

    def _answer_first_message(self, message: bytes) -> None:
        """A ``Server`` begins with its challenge, and one of Panda3D's own with a range of IDs."""
        unsent, start = self._unsent or [], protocol.CHALLENGE + protocol.VERSION
        if message.startswith(start):
            proof = protocol.proof(self._password, message[len(start) :])
            hashes = protocol.identity(self.hashVal, self._session.build.digest)
            unsent.insert(0, protocol.HELLO + protocol.VERSION + proof + hashes)
            self._has_frames = True
        elif message.startswith(protocol.ID_RANGE) and not self._password:
            self._frame.append(message)
        else:
            raise NetworkError(_NOT_OUR_SERVER)
        self._unsent = None
        for one in unsent:
            self.send(Datagram(one))

    def _take_pong(self, sent_at: float, network_time: int, timeout: float) -> None:
        """Record a round trip, and sync Panda3D's network time as a TimeManager does.

        Smooth nodes need that time.
        """
        seconds = max(0.0, ClockObject.get_global_clock().get_real_time() - sent_at)
        if seconds <= min(self._round_trips, default=seconds):
            globalClockDelta.resynchronize(sent_at + seconds / 2, network_time, seconds / 2 + 0.01)
        self._round_trips.append(seconds)
        self._ping_every = min(self._ping_every, timeout / 4)
        self._ping_due = min(self._ping_due, time.monotonic() + self._ping_every)

    def _take_frame(self, failures: Failures) -> None:
        """Dispatch a frame's messages. Generates go first, so the rest can refer to them."""
        frame, self._frame = self._frame, []
        rest: list[bytes] = []
        for message in frame:
            if message.startswith(protocol.GENERATE) and len(message) >= _GENERATE.size:
                # Panda3D's own server passes on an object's updates before its generate, too.
                may_be_stale = bool(rest) and not self._has_frames
                if may_be_stale or _GENERATE.unpack_from(message)[-1] in self.doId2do:
                    # Earlier messages must not be applied after this generate.
                    self._show_all(rest, failures)
                self._show(message, failures)
            elif self.haveCreateAuthority():
                rest.append(message)
            else:
                self._show(message, failures)
        self._show_all(rest, failures)

    def _show_all(self, messages: list[bytes], failures: Failures) -> None:
        failures.attempt(self._seen.show_arrivals)
        for message in messages:
            self._show(message, failures)
        messages.clear()

    def _show(self, message: bytes, failures: Failures) -> None:
        if not self.is_open:
            return
        if message[:2] in (protocol.GENERATE, protocol.FIELD) and message[2:6] != _FROM_AUTHORITY:
            self._dispatch_from_client(message)
        else:
            failures.attempt(self._dispatch, message)
