"""A player's end of the connection."""

from __future__ import annotations

import logging
import math
import socket
import struct
import time
from collections import deque
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

from direct.showbase.MessengerGlobal import messenger
from panda3d.core import Datagram

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import AbilitySystem, Definitions
from gameplay_tags.adapter import Failures, enter_or_exit, log
from panda_integration.network import protocol
from panda_integration.network.clocks import ServerClock
from panda_integration.network.link import Link
from panda_integration.network.listeners import tell
from panda_integration.network.protocol import NetworkError
from panda_integration.network.repository import DcFiles, Repository

_SECONDS_TO_CONNECT = 5.0
_GENERATE = struct.Struct("<HIIHI")
_FROM_AUTHORITY = protocol.AUTHORITY.to_bytes(4, "little")


class Client(Repository):
    """Shows a server's objects, as their ``ClientRepository``. To reconnect, make another.

    Its ability system takes on the server's ``time_scale``.

    Args:
        port: The server's.
        dc_files: The game's own ``.dc`` files.
        rules: The same as the server's. Their hooks are never run.
        address: The server's machine. By default, this one.
        zones: Where it has an interest. ``setInterestZones`` changes that.
        timeout: The connection ends if the server says nothing for this many seconds.
        system: The world, if it is not the plugin's ``ability_system()``.

    Raises:
        NetworkError: Nothing is listening there.
    """

    seconds_to_reload = 5.0
    """After a reload at one end, how long the game waits for the other before it is refused."""

    def __init__(
        self,
        port: int,
        dc_files: DcFiles,
        rules: Definitions = (),
        *,
        address: str = protocol.LOOPBACK,
        zones: Iterable[int] = (protocol.FIRST_ZONE,),
        timeout: float = 60.0,
        system: AbilitySystem | None = None,
    ) -> None:
        super().__init__(dc_files, "", rules, system)
        try:
            connection = socket.create_connection((address, port), _SECONDS_TO_CONNECT)
        except (OSError, OverflowError) as error:
            raise NetworkError(f"Cannot connect to {address}:{port}: {error}") from None
        self.error: gt.GameplayTagError | None = None
        """Why the connection has ended, unless by ``close``."""
        self.controlled: list[Any] = []
        """The ``ReplicatedAbilities`` objects that this client controls."""
        self._codec = wire.UpdateCodec(self._build)
        self._server_clock = ServerClock(self.system)
        self._frame_time = 0.0
        """The server's time in the frame that is being read."""
        self._request_numbers = count()
        self._link = Link(connection, protocol.MOST_FRAME_FROM_SERVER)
        self._outbox = [protocol.hello(self.hashVal, self._build.digest)]
        self._frames: deque[list[bytes]] = deque()
        self._their_build, self._mirrored_catalog = self._build, self._catalog
        self._differs_since: float | None = None
        self._goodbye: str | None = None
        self._timeout, self._heard_at = timeout, time.monotonic()
        self._arriving: dict[Any, None] = {}
        self._undo.callback(self._hang_up)
        self._undo.enter_context(self._plugin.each_frame(self._receive, early=True))
        self._undo.enter_context(self._plugin.each_frame(self._flush))
        self.setInterestZones(list(zones))
        self._flush()

    @property
    def is_ready(self) -> bool:
        """Whether the server has accepted it, and it is still connected."""
        return self.is_open and self.haveCreateAuthority()

    @property
    def bytes_sent(self) -> int:
        """How many bytes it has sent, without TCP's own."""
        return self._link.bytes_sent

    @property
    def bytes_received(self) -> int:
        """How many bytes it has received, without TCP's own."""
        return self._link.bytes_received

    def on_control(
        self,
        gained: Callable[[Any], object] | None = None,
        lost: Callable[[Any], object] | None = None,
    ) -> gt.Subscription:
        """Hear of the ``ReplicatedAbilities`` objects that this client controls.

        Args:
            gained: Gets each from now on, when it has its state and has been announced.
            lost: Gets it when it passes to another, or is about to be deleted.
        """
        return self._listeners.add(enter_or_exit(gained, lost), "control")

    def on_disconnect(self, callback: Callable[[gt.GameplayTagError], object]) -> gt.Subscription:
        """Hear why the connection has ended, unless by ``close``. With no listener, it is logged.

        Args:
            callback: Gets a ``NetworkError`` or, if the builds differ, a ``ManifestMismatchError``.
                The distributed objects have been deleted by then.
        """
        return self._listeners.add(callback, "disconnect")

    # For the mixin.

    def _note_arrival(self, receiver: Any) -> None:
        """Show an object's state once all that came with it exist, since it may name them."""
        self._arriving[receiver] = None

    def _note_control(self, distributed: Any, is_controlled: bool) -> None:
        """Tell the listeners, if this is news."""
        if is_controlled != (distributed in self.controlled):
            (self.controlled.append if is_controlled else self.controlled.remove)(distributed)
            tell(self._listeners.calls(distributed, is_controlled, topic="control"))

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

    # What ClientRepository asks of its connection.

    def send(self, datagram: Datagram) -> None:
        message = datagram.get_message()
        if len(message) > protocol.MOST_FRAME_FROM_CLIENT // 2:
            raise gt.WireError(f"The message has {len(message):,} bytes. The limit is 64 KiB.")
        if self.is_open:
            self._outbox.append(message)

    def _flush(self) -> None:
        # A frame for each, so that no number of messages makes one too large.
        self._link.send(b"".join(wire.encode_frame([message]) for message in self._outbox))
        self._outbox.clear()
        if self._link.backlog > protocol.MOST_BACKLOG:
            self._fail(NetworkError("The host has stopped reading."))

    def _hang_up(self) -> None:
        self._link.send(b"".join(wire.encode_frame([message]) for message in self._outbox))
        self._link.close()
        self._frames.clear()
        self._server_clock.close()

    def _receive(self) -> None:
        if not self._server_clock.may_read():
            return
        failures, now, before = Failures(), time.monotonic(), self._link.bytes_received
        try:
            for frame in self._link.receive():
                self._look_ahead(frame)
                self._frames.append(frame)
            if self._link.bytes_received > before:
                self._heard_at = now
            if not self._builds_agree(now):
                return
        except gt.WireError as error:
            self._fail(error)
            return
        newest_clock = self._frames and protocol.CLOCK.unpack(self._frames[-1][0])
        if newest_clock and (seconds := self._server_clock.follow(*newest_clock)):
            for receiver in self._ends.values():
                receiver.mirror.shift(seconds)
        while self._frames:
            self._take_frame(self._frames.popleft(), failures)
        if self._goodbye is not None or not self._link.is_open:
            failures.attempt(self._fail, NetworkError(self._goodbye or "The connection was lost."))
        elif now - self._heard_at > self._timeout:
            silence = NetworkError(f"The host has said nothing for {self._timeout:g} seconds.")
            failures.attempt(self._fail, silence)
        failures.raise_all()

    def _look_ahead(self, frame: list[bytes]) -> None:
        """Note what decides whether the frames before this one can be shown."""
        is_clock = frame and len(frame[0]) == protocol.CLOCK.size
        moment, scale = protocol.CLOCK.unpack(frame[0]) if is_clock else (math.nan, 0)
        if not math.isfinite(moment) or not 0 <= scale < math.inf:
            raise gt.WireError("This is not a gameplay tags server, or it has another release.")
        for message in frame[1:]:
            if message.startswith(protocol.BUILD):
                self._their_build = wire.Build.decode(message[2:])
            elif message.startswith(protocol.GOODBYE):
                self._goodbye = "".join(
                    filter(str.isprintable, message[2:].decode(errors="replace"))
                )

    def _builds_agree(self, now: float) -> bool:
        """False while one end has reloaded, and the other may be about to. Then it raises."""
        self._follow_reloads()
        if self._their_build.digest != self._build.digest:
            self._differs_since = self._differs_since or now
            if self._goodbye is not None or now - self._differs_since >= self.seconds_to_reload:
                self._build.check(self._their_build)
            return False
        self._differs_since = None
        if self._mirrored_catalog is not self._catalog:
            self._mirrored_catalog = self._catalog
            for receiver in self._ends.values():
                receiver.mirror.use_rules(self._catalog)
        return True

    def _take_frame(self, frame: list[bytes], failures: Failures) -> None:
        """New objects first, so that the rest can name them."""
        self._frame_time = protocol.CLOCK.unpack(frame[0])[0]
        rest: list[bytes] = []
        for message in frame[1:]:
            is_generate = message.startswith(protocol.GENERATE) and len(message) >= _GENERATE.size
            if is_generate or message.startswith(protocol.BUILD):
                if not is_generate or _GENERATE.unpack_from(message)[-1] in self.doId2do:
                    self._take_rest(rest, failures)  # What came before must not come after.
                self._take_message(message, failures)
            elif not self.haveCreateAuthority():
                self._take_message(message, failures)
            else:
                rest.append(message)
        self._take_rest(rest, failures)

    def _take_rest(self, messages: list[bytes], failures: Failures) -> None:
        if self._arriving:
            arriving, self._arriving = self._arriving, {}
            for receiver in arriving:
                failures.attempt(receiver.show_whole)
            for receiver in self._ends.values():
                receiver.mirror.find_missing_actors()
            for receiver in arriving:
                failures.attempt(receiver.announce)
        for message in messages:
            self._take_message(message, failures)
        messages.clear()

    def _take_message(self, message: bytes, failures: Failures) -> None:
        if not self.is_open or message.startswith(protocol.GOODBYE):
            return
        if message.startswith(protocol.BUILD):
            self._codec = wire.UpdateCodec(wire.Build.decode(message[2:]))
        elif message[:2] in (protocol.GENERATE, protocol.FIELD) and message[2:6] != _FROM_AUTHORITY:
            self._dispatch_from_client(message)
        else:
            failures.attempt(self._dispatch, message)
