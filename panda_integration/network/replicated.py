"""The mixin for the distributed objects of a ``ClientRepository``."""

from __future__ import annotations

import logging
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Final

from direct.showbase.MessengerGlobal import messenger

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.adapter import log

from ..config import is_frozen
from ..filenames import to_filename
from ..scene import AnyPath, tags_of
from .connection import Connection, connection_of

DC_SOURCE: Final = Path(__file__).with_name("gameplay_tags.dc")
# BuildApps puts the file beside a frozen game, and so on its model path.
DC_FILE: Final = DC_SOURCE.name if is_frozen() else str(to_filename(DC_SOURCE))
REFUSED_EVENT: Final = "gameplay-tags-refused"
_PART_BYTES = 60_000  # A blob, and a whole message, must fit 64 KiB.
_MOST_PARTS = 1000


class ReplicatedTags:
    """A mixin for a distributed object whose dclass inherits ``ReplicatedTags`` from ``DC_FILE``.

    List it before the Panda3D base class, and call ``replicate_tags`` in ``__init__``. The owner
    sends at most one update a frame. On other clients, the owner's counts take the place of the
    plain ones; local grants, loose or not, stay.
    """

    cr: Any
    doId: int

    def replicate_tags(self, actor: AnyPath | gt.TagCountContainer) -> None:
        """Choose the node, or the container, whose tags this object sends or receives."""
        self._tags = actor if isinstance(actor, gt.TagCountContainer) else tags_of(actor)
        self._sent: bytes | None = None
        self._replica: wire.Replica | None = None
        self._manifest_parts: list[bytes] = []
        self._undo_replication = ExitStack()

    def getGameplayTags(self) -> bytes:
        """Panda3D calls this on the owner, to generate the object and for each late joiner."""
        connection = self._connection()
        if self._sent is None:
            listener = self._tags.observe(
                lambda _: connection.changed.setdefault(self, self._send_tags)
            )
            self._undo_replication.callback(connection.changed.pop, self, None)
            self._undo_replication.callback(listener.cancel)
        self._sent = connection.codec.encode(self._tags)
        return self._sent

    def setGameplayTags(self, state: bytes) -> None:
        if self.cr.isLocalId(self.doId):
            return
        connection = self._connection()
        if self._replica is None:
            # Plain counts, such as persistent tags, would count twice and outlive the owner's.
            self._replica = wire.Replica(self._tags, connection.codec, replace_plain=True)
            self._undo_replication.callback(self._replica.close)
        try:
            self._replica.apply(state)
        except wire.ManifestMismatchError:
            owner = self.cr.getAvatarIdFromSender()
            if owner not in connection.asked:
                connection.asked.add(owner)
                self._undo_replication.callback(connection.asked.remove, owner)
                self.sendUpdate("requestTagManifest")  # type: ignore[attr-defined]
        except gt.WireError as error:
            self.tags_refused(error)

    def requestTagManifest(self) -> None:
        manifest, asker = self._connection().manifest, self.cr.getAvatarIdFromSender()
        for start in range(0, len(manifest), _PART_BYTES):
            part = manifest[start : start + _PART_BYTES], start + _PART_BYTES >= len(manifest)
            self.cr.sendUpdateToChannel(self, asker, "addTagManifestPart", list(part))

    def addTagManifestPart(self, part: bytes, last: int) -> None:
        self._manifest_parts.append(part)
        if last or len(self._manifest_parts) == _MOST_PARTS:
            parts, self._manifest_parts = self._manifest_parts, []
            try:
                wire.agree(b"".join(parts), self._connection().codec.snapshot)
            except gt.WireError as error:
                self.tags_refused(error)

    def tags_refused(self, error: gt.WireError) -> None:
        """The owner's state was not applied. This logs why, and sends ``REFUSED_EVENT``."""
        log(logging.ERROR, "Refused the tags of object %s. %s", self.doId, error)
        messenger.send(REFUSED_EVENT, [error])

    def disable(self) -> None:
        self._sent = self._replica = None
        self._undo_replication.close()
        super().disable()  # type: ignore[misc]

    def _connection(self) -> Connection:
        if not hasattr(self, "_tags"):
            raise gt.GameplayTagError(f"{type(self).__name__}.__init__ must call replicate_tags().")
        return connection_of(self.cr)

    def _send_tags(self) -> None:
        if (before := self._sent) is not None and self.getGameplayTags() != before:
            self.sendUpdate("setGameplayTags", [self._sent])  # type: ignore[attr-defined]
