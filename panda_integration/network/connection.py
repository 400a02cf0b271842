"""What the replicated objects of one repository share."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from weakref import WeakKeyDictionary, finalize

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.adapter import run_all
from panda_integration.scene import current_scene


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


class Connection:
    """A repository's codec, and the updates that it sends at the end of each frame."""

    def __init__(self) -> None:
        self.codec = _FollowingCodec()
        self.changed: dict[object, Callable[[], None]] = {}
        """How each object sends what it has to send at the end of this frame."""
        self.asked: set[int] = set()
        """The owners whose tags differ, and who have been asked for their manifests."""
        self.next_manifest_at = 0.0
        self.sender = current_scene().each_frame(self._send_changes)

    @cached_property
    def manifest(self) -> bytes:
        return wire.manifest(self.codec.snapshot)

    def _send_changes(self) -> None:
        if self.changed:
            changed, self.changed = self.changed, {}
            run_all(changed.values())


_connections: WeakKeyDictionary[object, Connection] = WeakKeyDictionary()


def connection_of(repository: object) -> Connection:
    """The repository's connection, made on first use."""
    if repository not in _connections or not _connections[repository].sender.active:
        _connections[repository] = Connection()
        finalize(repository, _connections[repository].sender.cancel)
    return _connections[repository]
