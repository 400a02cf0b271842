"""The mixin for the distributed objects of a ``ClientRepository``."""

from __future__ import annotations

import logging
import time
from contextlib import ExitStack
from typing import Any

from direct.showbase.MessengerGlobal import messenger

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.adapter import log
from panda_integration.network.connection import Connection, connection_of
from panda_integration.network.protocol import REFUSED_EVENT
from panda_integration.scene import NodeLike, tags_of

_PART_BYTES = 60_000  # A blob, and a whole message, must fit 64 KiB.
_MOST_PARTS = 1000
_SECONDS_BETWEEN_MANIFESTS = 1.0


class ReplicatedTags:
    """A mixin for a distributed object whose dclass inherits ``ReplicatedTags`` from ``DC_FILE``.

    List it before the Panda3D base class, and call ``replicate_tags`` in ``__init__``. The owner
    sends at most one update a frame. On other clients, the owner's counts take the place of the
    plain ones; local grants, loose or not, stay.
    """

    cr: Any
    """The object's repository, which Panda3D sets."""
    doId: int
    """The object's ID, which Panda3D sets."""

    def replicate_tags(self, actor: NodeLike | gt.TagCountContainer) -> None:
        """Choose the actor, a node or a container, whose tags this object sends or receives."""
        self._tags = actor if isinstance(actor, gt.TagCountContainer) else tags_of(actor)
        self._sent: bytes | None = None
        self._replica: wire.Replica | None = None
        self._manifest_parts: list[bytes] | None = None
        """What has come of the owner's manifest, while this object waits for it."""
        self._undo_replication = ExitStack()

    def getGameplayTags(self) -> bytes:
        """Panda3D calls this on the owner, to generate the object and for each late joiner."""
        connection = self._connection()
        if self._sent is None:
            listener = self._tags.observe(
                lambda _: connection.changed.setdefault(self, self._send_tags)
            )
            self._undo_replication.callback(connection.changed.pop, self, None)
            self._undo_replication.callback(connection.changed.pop, (self, "manifest"), None)
            self._undo_replication.callback(listener.cancel)
        self._sent = connection.codec.encode(self._tags)
        return self._sent

    def setGameplayTags(self, state: bytes) -> None:
        """Panda3D calls this with the ``state`` that the owner has sent."""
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
                self._manifest_parts = []
                self.sendUpdate("requestTagManifest")  # type: ignore[attr-defined]
        except gt.WireError as error:
            self.tags_refused(error)

    def requestTagManifest(self) -> None:
        """Panda3D calls this on the owner, when a client with other tags asks for their names."""
        if self._sent is not None:
            self._connection().changed[self, "manifest"] = self._send_manifest

    def addTagManifestPart(self, part: bytes, last: int) -> None:
        """Panda3D calls this with each ``part`` of the owner's manifest, up to the ``last``."""
        if self._manifest_parts is None:
            return
        self._manifest_parts.append(part)
        if last or len(self._manifest_parts) == _MOST_PARTS:
            parts, self._manifest_parts = self._manifest_parts, None
            try:
                wire.agree(b"".join(parts), self._connection().codec.snapshot)
            except gt.WireError as error:
                self.tags_refused(error)

    def tags_refused(self, error: gt.WireError) -> None:
        """The owner's state was not applied. This logs the error, and sends ``REFUSED_EVENT``."""
        log(logging.ERROR, "Refused the tags of object %s. %s", self.doId, error)
        messenger.send(REFUSED_EVENT, [error])

    def disable(self) -> None:
        """Panda3D calls this when the object leaves a client's view. Replication stops."""
        self._stop_replicating_tags()
        super().disable()  # type: ignore[misc]

    def delete(self) -> None:
        """Panda3D calls this when the object is deleted. Replication stops."""
        self._stop_replicating_tags()  # A DistributedObjectAI is never disabled.
        super().delete()  # type: ignore[misc]

    def _stop_replicating_tags(self) -> None:
        self._sent = self._replica = self._manifest_parts = None
        self._undo_replication.close()

    def _send_manifest(self) -> None:
        """To the whole zone, because a message for a client that has left ends Panda3D's server."""
        if self._sent is None:
            return
        connection = self._connection()
        if time.monotonic() < connection.next_manifest_at:
            connection.changed[self, "manifest"] = self._send_manifest
            return
        connection.next_manifest_at = time.monotonic() + _SECONDS_BETWEEN_MANIFESTS
        manifest = connection.manifest
        for start in range(0, len(manifest), _PART_BYTES):
            part = [manifest[start : start + _PART_BYTES], start + _PART_BYTES >= len(manifest)]
            self.sendUpdate("addTagManifestPart", part)  # type: ignore[attr-defined]

    def _connection(self) -> Connection:
        if not hasattr(self, "_tags"):
            raise gt.GameplayTagError(f"{type(self).__name__}.__init__ must call replicate_tags().")
        return connection_of(self.cr)

    def _send_tags(self) -> None:
        if (before := self._sent) is not None and self.getGameplayTags() != before:
            self.sendUpdate("setGameplayTags", [self._sent])  # type: ignore[attr-defined]
