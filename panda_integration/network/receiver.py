"""A client's side of one replicated actor."""

from __future__ import annotations

from functools import partial
from typing import Any, Final

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import AbilityComponent, Cast, Mirror, Reason, Refusal
from gameplay_tags.adapter import run_all
from panda_integration.network.answers import PendingAnswer
from panda_integration.network.client import Client

GONE: Final = Refusal(Reason.ENDED, "The actor has left the game.")


class Receiver:
    """Keeps a replica up to date, and matches the answers to its requests."""

    def __init__(self, distributed: Any, client: Client, number: int) -> None:
        self._distributed, self._client, self._number = distributed, client, number
        self.component: AbilityComponent = distributed.abilities
        self.mirror = Mirror(self.component, client._catalog, client._find_actor)
        self._whole = b"", 0.0
        self._is_open = True
        self._is_announced = self._is_controlled = False
        self._pending: dict[int, PendingAnswer] = {}
        self._ended_casts: dict[int, Cast] = {}
        """While requests are pending, since a cast may end before its answer is read."""
        self._listener = self.component.on_cast(ended=self._note_ended)
        client._ends[number], client._actor_numbers[self.component] = self, number

    def expect_whole(self, packet: bytes, moment: float) -> None:
        self._whole = packet, moment
        self._client._note_arrival(self)

    def show_whole(self) -> None:
        self.apply(*self._whole)

    def announce(self) -> None:
        if self._is_open and not self._is_announced:
            self._is_announced, distributed = True, self._distributed
            tell = partial(self.set_controlled, self._is_controlled)
            run_all([distributed.announceGenerate, distributed.postGenerateMessage, tell])

    def apply(self, packet: bytes, moment: float) -> None:
        if self._is_open:
            try:
                update = self._client._codec.decode(packet)
                self.mirror.apply(update, self._client._server_clock.age_of(moment))
            except gt.GameplayTagError as error:  # Later updates would build on the lost one.
                self._client._fail(error)

    def set_controlled(self, is_controlled: bool) -> None:
        self._is_controlled = is_controlled
        if self._is_open and self._is_announced:
            self._client._note_control(self._distributed, is_controlled)

    def ask(self, packet: bytes, pending: PendingAnswer) -> None:
        number = next(self._client._request_numbers) % 2**32
        self._pending[number] = pending
        self._client.sendUpdate(self._distributed, "requestAbility", [number, packet])

    def take_answer(self, number: int, packet: bytes) -> None:
        if number not in self._pending:
            return
        answer = wire.decode_answer(packet)
        casts = self._ended_casts | {cast.id: cast for cast in self.component.casts}
        pending = self._pending.pop(number)
        if not self._pending:
            self._ended_casts = {}
        pending._finish(answer if isinstance(answer, Refusal) else casts.get(answer, GONE))

    def close(self) -> None:
        self._is_open = False
        self._listener.cancel()
        if self._client._ends.get(self._number) is self:
            del self._client._ends[self._number]
        lose_control = partial(self._client._note_control, self._distributed, False)
        refusals = [partial(pending._finish, GONE) for pending in self._pending.values()]
        run_all([lose_control, *refusals, self.mirror.close])

    def _note_ended(self, cast: Cast) -> None:
        if self._pending:
            self._ended_casts[cast.id] = cast
