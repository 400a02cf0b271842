"""A client's side of replicated actors: showing their state, and asking for casts."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Final
from weakref import WeakKeyDictionary

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import AbilityComponent, AbilitySystem, Cast, Mirror, Reason, Refusal
from gameplay_tags.adapter import run_all
from panda_integration.network.answers import PendingAnswer
from panda_integration.network.clocks import OwnerClock, Stalls
from panda_integration.network.listeners import tell
from panda_integration.network.session import Parts, Session

if TYPE_CHECKING:
    from panda_integration.network.replicated_abilities import ReplicatedAbilities

GONE: Final = Refusal(Reason.ENDED, "The actor has left the game.")


class SeenActors:
    """The replicas in one repository. They share one ability system."""

    def __init__(self, session: Session, system: AbilitySystem) -> None:
        self.session, self.system = session, system
        self.receivers: dict[tuple[int, int], Receiver] = {}
        """Keyed by the owner's ID and the owner's number for the actor."""
        self.numbers: WeakKeyDictionary[AbilityComponent, tuple[int, int]] = WeakKeyDictionary()
        """Each component's key in ``receivers``, kept after its receiver has closed."""
        self.clocks: dict[int, OwnerClock] = {}
        self.stalls = Stalls(system)
        self.request_numbers = count()
        self.seconds_to_reload = 5.0
        self.arriving: dict[Receiver, None] = {}
        self.shows_frames = False
        """Whether the repository calls ``show_arrivals`` itself, after a frame's generates."""
        self.held: dict[Receiver, None] = {}
        """The receivers on hold because their owner has other tags or rules."""
        self._own_scale: float | None = None
        self._catalog, self._has_moved_clocks = session.catalog, False

    def follow_clock(self, owner: int, moment: float, scale: float) -> None:
        if not (math.isfinite(moment) and 0 <= scale < math.inf):
            raise gt.WireError("The owner's clock is no time.")
        clock = self.clocks.get(owner) or self.clocks.setdefault(owner, OwnerClock(self.system))
        before = clock.offset, clock.scale
        clock.follow(moment, scale, self.stalls.unread_for)
        self._has_moved_clocks |= before != (clock.offset, clock.scale)
        owned = self.session.owned
        if scale != before[1] and not (owned and owned.senders):  # An authority keeps its own pace.
            self._own_scale = self.system.time_scale if self._own_scale is None else self._own_scale
            self.system.time_scale = scale

    def show_arrivals(self) -> None:
        """Give all new replicas their state before announcing any: they may name each other."""
        arriving, self.arriving = self.arriving, {}
        if arriving:
            finding = [one.mirror.find_missing_actors for one in self.receivers.values()]
            showing = [one.catch_up for one in arriving]
            run_all([*showing, *finding, *[one.announce for one in arriving]])

    def settle(self) -> None:
        """Apply local reloads, and the clock messages that have just been read."""
        if self._catalog is not self.session.catalog:
            self._catalog = self.session.catalog
            for receiver in self.receivers.values():
                receiver.mirror.use_rules(self._catalog)
        due = list(self.receivers.values() if self._has_moved_clocks else self.held)
        self._has_moved_clocks = False
        run_all([step for one in due for step in (one.catch_up, one.announce)])

    def end_frame(self) -> None:
        if not self.shows_frames:
            self.stalls.may_read()
            self.settle()

    def forget(self, receiver: Receiver, key: tuple[int, int]) -> None:
        if self.receivers.get(key) is receiver:
            del self.receivers[key]
        self.held.pop(receiver, None)
        if not self.receivers:
            self.close()

    def close(self) -> None:
        """Give the system its own time scale again."""
        if self._own_scale is not None:
            self.system.time_scale = self._own_scale
        self._own_scale, self.clocks = None, {}


class Receiver:
    """Keeps one replica up to date, and matches the answers to its requests."""

    def __init__(
        self, distributed: ReplicatedAbilities, seen: SeenActors, owner: int, number: int
    ) -> None:
        self._distributed, self._seen, self._session = distributed, seen, seen.session
        self.owner, self.number, self.component = owner, number, distributed.abilities
        self.mirror = Mirror(self.component, seen.session.catalog, self._find_actor)
        self.parts = Parts()
        self.build_parts: Parts | None = None
        """The parts of the owner's build received so far, while waiting for the rest."""
        self._unshown: deque[Callable[[], object]] = deque()
        self._digest, self._differs_since = 0, 0.0
        self._offset: float | None = None
        self._is_open, self._has_state, self._awaits_whole = True, False, True
        self._is_announced = self._is_controlled = self._has_told_control = False
        self._pending: dict[int, PendingAnswer] = {}
        self._answered: list[tuple[PendingAnswer, int | Refusal]] = []
        """Answers held back until the update that follows them arrives."""
        self._ended_casts: dict[int, Cast] = {}
        """Casts that ended while requests were pending.

        A cast may end before its answer is read.
        """
        self._listener = self.component.on_cast(ended=self._note_ended)
        seen.receivers[owner, number], seen.numbers[self.component] = self, (owner, number)

    def take_whole(self, digest: int, last_part: bytes, is_generate: bool) -> None:
        """Queue a full state. An empty one means that it was too long, and will follow."""
        if packet := self.parts.finish(last_part):
            self._digest, self._awaits_whole = digest, False
            self._unshown.append(partial(self._apply, digest, packet, self._clock().moment))
        if self._is_announced or not is_generate:
            self._show_now()
        else:
            self._seen.arriving[self] = None

    def take_update(self, last_part: bytes) -> None:
        packet = self.parts.finish(last_part)
        if not self._awaits_whole:
            self._unshown.append(partial(self._apply, self._digest, packet, self._clock().moment))
            self._show_now()

    def take_answer(self, number: int, packet: bytes, awaits_update: bool) -> None:
        self._unshown.append(partial(self._note_answer, number, packet, awaits_update))
        self._show_now()

    def take_build(self, packet: bytes) -> None:
        self._session.asked.discard(self.owner)
        try:
            self._session.build.check(wire.Build.decode(packet))
        except gt.WireError as error:
            self._session.asked.add(self.owner)
            self._unshown.clear()
            self._awaits_whole = True
            self._session.refuse(error, self._distributed.doId)

    def catch_up(self) -> None:
        """Apply the queued messages, unless the builds differ: a reload may be on its way."""
        if not self._is_open or self._awaits_whole:
            return
        if self._digest != self._session.digest:
            self._wait_for_reload()
            return
        self._seen.held.pop(self, None)
        self._differs_since, clock = 0.0, self._clock()
        if self._offset is not None and clock.offset is not None and clock.offset != self._offset:
            self.mirror.shift(clock.offset - self._offset)
        self._offset = clock.offset
        while self._unshown and self._is_open:
            self._unshown.popleft()()
        if clock.scale == 0 and self._is_open:
            self.mirror.drop_leads()

    def announce(self) -> None:
        if self._is_open and self._has_state and not self._is_announced:
            self._is_announced, distributed = True, self._distributed
            control = partial(self.set_controlled, self._is_controlled)
            run_all([distributed.announceGenerate, distributed.postGenerateMessage, control])

    def set_controlled(self, is_controlled: bool) -> None:
        self._is_controlled = is_controlled
        if self._is_announced and is_controlled != self._has_told_control:
            self._has_told_control = is_controlled
            tell(self._session.listeners.calls(self._distributed, is_controlled, topic="control"))

    def ask(self, request: wire.Request, pending: PendingAnswer) -> None:
        packet, number = request.encode(), next(self._seen.request_numbers) % 2**32
        target = None if request.target is None else self._find_actor(request.target)
        self._pending[number], distributed = pending, self._distributed
        may_predict = request.verb == "activate" and self._is_controlled
        try:
            if may_predict and (target is not None or request.target is None):
                name, point, values = request.ability, request.point, request.values
                pending.predicted = self.mirror.predict(name, target, point=point, values=values)
        finally:
            if self._is_open:
                fields = [number, packet, pending.predicted is not None]
                distributed.cr.sendUpdate(distributed, "requestAbility", fields)

    def close(self) -> None:
        self._is_open = False
        self._listener.cancel()
        self._seen.forget(self, (self.owner, self.number))
        if self.build_parts is not None:
            self._session.asked.discard(self.owner)
        unanswered = [*[pending for pending, _ in self._answered], *self._pending.values()]
        refusals = [partial(pending._finish, GONE) for pending in unanswered]
        run_all([partial(self.set_controlled, False), *refusals, self.mirror.close])

    def _show_now(self) -> None:
        self._seen.show_arrivals() if self in self._seen.arriving else self.catch_up()
        if self._has_state and not self._is_announced:
            self._seen.arriving[self] = None
            self._seen.show_arrivals()

    def _clock(self) -> OwnerClock:
        return self._seen.clocks[self.owner]

    def _find_actor(self, number: int | str) -> AbilityComponent | None:
        found = self._seen.receivers.get((self.owner, number)) if isinstance(number, int) else None
        return None if found is None else found.component

    def _wait_for_reload(self) -> None:
        self._seen.held[self] = None
        self._differs_since = self._differs_since or time.monotonic()
        is_late = time.monotonic() - self._differs_since >= self._seen.seconds_to_reload
        if is_late and self.owner not in self._session.asked:
            self._session.asked.add(self.owner)
            self.build_parts = Parts()
            self._distributed.cr.sendUpdate(self._distributed, "requestAbilityBuild", [])

    def _apply(self, digest: int, packet: bytes, moment: float) -> None:
        try:
            if digest == self._session.digest:  # Otherwise a whole state follows.
                self._has_state = True
                self.mirror.apply(self._session.codec.decode(packet), self._clock().age_of(moment))
        except gt.GameplayTagError as error:  # Later updates would build on the lost one.
            self._awaits_whole = True
            self._unshown.clear()
            self._session.refuse(error, self._distributed.doId)
        finally:
            self._finish_answers()

    def _note_answer(self, number: int, packet: bytes, awaits_update: bool) -> None:
        if (pending := self._pending.pop(number, None)) is not None:
            self._answered.append((pending, answer := wire.decode_answer(packet)))
            if pending.predicted is not None:
                self.mirror.answer(pending.predicted, answer if isinstance(answer, int) else None)
            if not awaits_update:
                self._finish_answers()

    def _finish_answers(self) -> None:
        if not (self._answered and self._is_open):
            return
        answered, self._answered = self._answered, []
        casts = self._ended_casts | {cast.id: cast for cast in self.component.casts}
        if not self._pending:
            self._ended_casts = {}
        calls = []
        for pending, answer in answered:
            cast = None if isinstance(answer, Refusal) else pending.predicted or casts.get(answer)
            calls.append(
                partial(pending._finish, cast or (answer if isinstance(answer, Refusal) else GONE))
            )
        run_all(calls)

    def _note_ended(self, cast: Cast) -> None:
        if self._pending or self._answered:
            self._ended_casts[cast.id] = cast
