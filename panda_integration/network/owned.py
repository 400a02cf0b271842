"""The authority's side of replicated actors: sending their state, and serving requests."""

from __future__ import annotations

import logging
import time
from collections import defaultdict, deque
from collections.abc import Callable
from itertools import count
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import (
    AbilityComponent,
    AbilitySystem,
    Cast,
    Reason,
    Recorder,
    Refusal,
    Update,
)
from gameplay_tags.adapter import log, quote, run_all
from panda_integration.network import protocol
from panda_integration.network.listeners import log_failures
from panda_integration.network.session import Session

if TYPE_CHECKING:
    from panda_integration.network.replicated_abilities import ReplicatedAbilities

_SECONDS_BETWEEN_CLOCKS = 1.0
_GRACE = 0.2
"""Jitter can make a predicted request early. It waits up to this long for a cooldown or cast."""
_NOT_YOURS = Refusal(Reason.BLOCKED, "You do not control this actor.")
_TOO_MANY = Refusal(Reason.BLOCKED, "Too many requests.")
_MOST_WAITING = 64


class OwnedActors:
    """The replicated actors that one repository owns. They share one ability system."""

    def __init__(self, session: Session, system: AbilitySystem) -> None:
        self.session, self.system = session, system
        self.senders: dict[int, Sender] = {}
        """Keyed by the actor numbers that updates use."""
        self.limits: defaultdict[int, wire.RateLimit] = defaultdict(wire.RateLimit)
        """A request rate limit for each client."""
        self.waiting: dict[Sender, None] = {}
        self.timed_zones: set[int] = set()
        """The zones that have been sent the clock in this frame."""
        self._numbers: WeakKeyDictionary[AbilityComponent, int] = WeakKeyDictionary()
        self._unused_numbers = count(1)
        self._digest, self._clock_due = session.digest, 0.0
        self._last_clock = system.time_played, system.time_scale
        self._left_out: set[tuple[str, str]] = set()

    def number_of(self, actor: AbilityComponent) -> int:
        """The actor's number in updates, assigned on first use, even before it is spawned."""
        if actor not in self._numbers:
            self._numbers[actor] = next(self._unused_numbers)
        return self._numbers[actor]

    def known_number_of(self, actor: AbilityComponent) -> int | None:
        return self._numbers.get(actor)

    def find_actor(self, number: int | str) -> AbilityComponent | None:
        sender = self.senders.get(number) if isinstance(number, int) else None
        return None if sender is None else sender.component

    def encode(self, update: Update) -> bytes:
        return self.session.codec.encode(update, self._note_left_out)

    def end_frame(self) -> None:
        self.timed_zones, waiting, self.waiting = set(), self.waiting, {}
        if self._digest != self.session.digest:
            self._digest = self.session.digest
            for sender in self.senders.values():
                sender.send_whole_soon()
        (last_time, last_scale), system, now = self._last_clock, self.system, time.monotonic()
        self._last_clock = system.time_played, system.time_scale
        has_jumped = system.time_played - last_time > protocol.MOST_LAG * system.time_scale
        if has_jumped or system.time_scale != last_scale or now >= self._clock_due:
            self._clock_due = now + _SECONDS_BETWEEN_CLOCKS
            for sender in self.senders.values():
                sender.send_clock()
        run_all([sender.serve_waiting for sender in waiting])

    def _note_left_out(self, noun: str, name: str) -> None:
        if (noun, name) not in self._left_out:
            self._left_out.add((noun, name))
            advice = "It is no longer registered" if noun == "tag" else "Add it to Server's rules"
            log(logging.ERROR, "Clients cannot see the %s %s. %s.", noun, quote(name), advice)


class _Asked(NamedTuple):
    asker: int
    number: int
    request: wire.Request
    waits_until: float


class Sender:
    """Sends one actor's answers and changes, at the end of each frame that has some."""

    def __init__(
        self, distributed: ReplicatedAbilities, owned: OwnedActors, despawn: Callable[[], object]
    ) -> None:
        self._distributed, self._owned, self._despawn = distributed, owned, despawn
        self._session, self.component = owned.session, distributed.abilities
        self.number = owned.number_of(self.component)
        if self.number in owned.senders:
            raise gt.ArgumentValueError("Another object replicates this actor already.")
        self._recorder = Recorder(self.component, owned.number_of, self._send_soon)
        self._requests: deque[_Asked] = deque()
        self._answers: list[tuple[int, int, Cast | Refusal]] = []
        self._must_send_whole = False
        self._logging = log_failures()
        owned.senders[self.number] = self
        if self.component.is_closed:
            self._send_soon()

    def generate(self) -> list[object]:
        """The arguments of ``setAbilityState``. A state too long for them is sent afterwards."""
        self._session.follow_reloads()
        state = self._owned.encode(self._recorder.whole())
        if len(state) > protocol.PART_BYTES and not self._session.is_safe_server:
            self.send_whole_soon()
            state = b""
        return [*self._header(), state]

    def send_whole_soon(self) -> None:
        self._must_send_whole = True
        self._send_soon()

    def send_clock(self) -> None:
        if (zone := self._distributed.zoneId) not in self._owned.timed_zones:
            self._owned.timed_zones.add(zone)
            self._send("setAbilityClock", self._header()[2:])

    def take_request(self, asker: int, number: int, packet: bytes, is_predicted: bool) -> None:
        try:
            request = wire.Request.decode(packet)
        except gt.WireError as error:
            self._answer(asker, number, Refusal(Reason.BLOCKED, str(error)))
            return
        now, is_in_control = time.monotonic(), asker == self._distributed._controller_id
        is_free = request.verb == "aim" and is_in_control  # A beam may be turned in each frame.
        if not (is_free or self._owned.limits[asker].allow(now)):
            self._answer(asker, number, _TOO_MANY)
        elif not is_in_control or len(self._requests) >= _MOST_WAITING:
            self._answer(asker, number, _TOO_MANY if is_in_control else _NOT_YOURS)
        else:
            self._requests.append(_Asked(asker, number, request, now + _GRACE * is_predicted))
            self.serve_waiting()

    def serve_waiting(self) -> None:
        while self._requests and not self._is_early(self._requests[0]):
            asker, number, request, _ = self._requests.popleft()
            is_in_control = asker == self._distributed._controller_id
            self._answer(asker, number, self.serve(request) if is_in_control else _NOT_YOURS)
        if self._requests:
            self._owned.waiting[self] = None

    def serve(self, request: wire.Request) -> Cast | Refusal:
        check = self._distributed.check_request
        return wire.serve(request, self.component, self._owned.find_actor, check)

    def close(self) -> None:
        self._recorder.close()
        self._logging.cancel()
        self._requests.clear()
        self._session.changed.pop(self, None)
        del self._owned.senders[self.number]

    def _is_early(self, asked: _Asked) -> bool:
        """Whether the actor's own cooldown or cast is in the way, and is about to end."""
        actor, name = self.component, asked.request.ability
        if time.monotonic() >= asked.waits_until or name not in [a.name for a in actor.abilities]:
            return False
        try:
            status = actor.status(name)
        except Exception:  # Serving it will say why.
            return False
        if status.refusal is not None and status.refusal.reason is Reason.COOLDOWN:
            return status.time_left <= _GRACE
        return not status and any(cast.time_left <= _GRACE for cast in actor.casts)

    def _answer(self, asker: int, number: int, answer: Cast | Refusal) -> None:
        self._answers.append((asker, number, answer))
        self._send_soon()

    def _send_soon(self) -> None:
        if self._owned.senders.get(self.number) is self:
            self._session.changed[self] = self._send_changes

    def _send_changes(self) -> None:
        if self._owned.senders.get(self.number) is not self:
            return
        try:
            if self._must_send_whole:
                self._must_send_whole = False
                self._send_state("setAbilityState", self._header(), self._recorder.whole())
            update, answers, self._answers = self._recorder.changes(), self._answers, []
            for asker, number, answer in answers:  # First, so that no prediction is shown twice.
                fields = [asker, number, wire.encode_answer(answer), update is not None]
                self._session.reply(self._distributed, asker, "answerAbility", fields)
            if update is not None:
                self.send_clock()
                self._send_state("updateAbilityState", [], update)
        except gt.WireError:
            self._despawn()  # Its replicas would be wrong from here on.
            raise
        if self.component.is_closed:
            self._despawn()

    def _send_state(self, field: str, header: list[object], update: Update) -> None:
        packet = self._owned.encode(update)
        *parts, last = [packet] if self._session.is_safe_server else protocol.in_parts(packet)
        for part in parts:
            self._send("addAbilityPart", [part])
        self._send(field, [*header, last])

    def _header(self) -> list[object]:
        system = self._owned.system
        return [self.number, self._session.digest, system.time_played, system.time_scale]

    def _send(self, field: str, arguments: list[object]) -> None:
        self._distributed.cr.sendUpdate(self._distributed, field, arguments)
