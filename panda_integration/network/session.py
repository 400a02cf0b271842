"""What the replicated objects of one repository share, whichever kind of repository it is."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary, finalize

from direct.showbase.MessengerGlobal import messenger

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.abilities import Definitions, Mirror
from gameplay_tags.adapter import Listeners, log, run_all
from panda_integration.network import protocol
from panda_integration.network.listeners import tell
from panda_integration.scene import current_scene

if TYPE_CHECKING:
    from panda_integration.network.owned import OwnedActors
    from panda_integration.network.seen import SeenActors

_SECONDS_BETWEEN_DESCRIPTIONS = 1.0


class _FollowingCodec(wire.CompactCodec):
    """Keeps working after a reload, whether or not the other end has reloaded too."""

    _latest: wire.CompactCodec | None = None

    def encode(self, counts: gt.ReadableTags) -> bytes:
        unchanged = gt.current_registry().snapshot.manifest_hash == self.snapshot.manifest_hash
        return super().encode(counts) if unchanged else wire.encode(counts)

    def decode(self, data: bytes) -> dict[gt.GameplayTag, int]:
        try:
            return super().decode(data)
        except wire.ManifestMismatchError:
            if self._latest is None or self._latest.snapshot is not gt.current_registry().snapshot:
                self._latest = wire.CompactCodec()
        return self._latest.decode(data)


class Session:
    """A repository's rules and codecs, and what its objects send at the end of each frame.

    ``Server`` and ``Client`` call ``end_frame`` themselves, and change the attributes that say how
    they differ from Panda3D's own repositories.
    """

    def __init__(self) -> None:
        self.tag_codec = _FollowingCodec()
        self.listeners = Listeners()
        self.changed: dict[object, Callable[[], object]] = {}
        """For each changed object, the function that sends its changes at the end of the frame."""
        self.asked: set[int] = set()
        """The owners whose tags or rules differ, and who have been asked to describe theirs."""
        self.is_safe_server = False
        """True on a ``Server``, which can send long messages, and to a client that has left."""
        self.owned: OwnedActors | None = None
        self.seen: SeenActors | None = None
        """Its own ability actors (``owned``) and its replicas (``seen``). None until needed."""
        self.each_frame: gt.Subscription | None = None
        self.rules: Definitions | None = None
        self._snapshot: gt.TagSnapshot | None = None
        self._next_description_at = 0.0

    @cached_property
    def manifest(self) -> bytes:
        return wire.manifest(self.tag_codec.snapshot)

    def use_rules(self, rules: Definitions) -> None:
        is_used_once = isinstance(rules, Iterable) and iter(rules) is rules
        self.rules = list(rules) if is_used_once else rules  # type: ignore[arg-type]
        self._read_build(self.rules)

    def follow_reloads(self) -> None:
        if self.rules is not None:
            is_stale = self._snapshot is not gt.current_registry().snapshot
            if is_stale or any(one.newest is not one for one in self._definitions):
                self._read_build(self.rules)

    def end_frame(self) -> None:
        self.follow_reloads()
        steps = [one.end_frame for one in (self.owned, self.seen) if one is not None]
        run_all([*steps, self._send_changes])

    def reply(self, distributed: Any, asker: int, field: str, arguments: list[object]) -> None:
        """Send a field to the asker.

        With Panda3D's own server it is broadcast, because a message to a client that has left
        crashes that server.
        """
        if self.is_safe_server:
            distributed.cr.sendUpdateToChannel(distributed, asker, field, arguments)
        else:
            distributed.cr.sendUpdate(distributed, field, arguments)

    def describe(self, distributed: Any, asker: int, field: str, data: bytes) -> None:
        """Send a manifest or a build in parts, so that the asker can say what differs."""
        key = distributed, field, asker if self.is_safe_server else 0

        def send() -> None:
            if distributed.cr is None or distributed.doId not in distributed.cr.doId2do:
                return
            if time.monotonic() < self._next_description_at:
                self.changed[key] = send
                return
            self._next_description_at = time.monotonic() + _SECONDS_BETWEEN_DESCRIPTIONS
            parts = protocol.in_parts(data)
            for number, part in enumerate(parts, 1):
                self.reply(distributed, asker, field, [part, number == len(parts)])

        self.changed[key] = send

    def refuse(self, error: gt.GameplayTagError, number: int) -> None:
        """An owner's state cannot be shown. A ``Client`` then ends its connection."""
        if "refused" in self.listeners:
            tell(self.listeners.calls(error, topic="refused"))
        else:
            log(logging.ERROR, "Refused the state of object %s. %s", number, error)
            messenger.send(protocol.REFUSED_EVENT, [error])

    def _read_build(self, rules: Definitions) -> None:
        self._snapshot = gt.current_registry().snapshot
        self.catalog = Mirror.catalog(rules)
        self._definitions = [*self.catalog.abilities.values(), *self.catalog.effects.values()]
        self.build = wire.Build(rules, self._snapshot)
        self.digest = int.from_bytes(self.build.digest[:8], "little")
        self.codec = wire.UpdateCodec(self.build)

    def _send_changes(self) -> None:
        changed, self.changed = self.changed, {}
        run_all(changed.values())


class Parts:
    """Joins what comes in parts, up to a limit."""

    def __init__(self) -> None:
        self._data = bytearray()

    def add(self, part: bytes) -> None:
        if len(self._data) < protocol.MOST_JOINED_BYTES:
            self._data += part

    def finish(self, last: bytes) -> bytes:
        data, self._data = bytes(self._data) + last, bytearray()
        return data


_sessions: WeakKeyDictionary[object, Session] = WeakKeyDictionary()


def session_of(repository: object) -> Session:
    """A repository's session. One of Panda3D's own repositories gets one on first use."""
    session: Session | None = getattr(repository, "_session", None) or _sessions.get(repository)
    if session is None or (session.each_frame is not None and not session.each_frame.active):
        session = _sessions[repository] = Session()
        session.each_frame = current_scene().each_frame(session.end_frame)
        finalize(repository, session.each_frame.cancel)
    return session
