"""The mixin for the distributed objects of a ``ClientRepository``."""

from __future__ import annotations

import logging
from contextlib import ExitStack
from typing import Any

from direct.showbase.MessengerGlobal import messenger

import gameplay_tags as gt
from gameplay_tags import wire
from gameplay_tags.adapter import log
from panda_integration.network.protocol import REFUSED_EVENT
from panda_integration.network.session import Parts, Session, session_of
from panda_integration.scene import NodeLike, tags_of


class ReplicatedTags:
    """A mixin for a distributed object whose dclass inherits ``ReplicatedTags`` from ``DC_FILE``.

    List it before the Panda3D base class, and call ``replicate_tags`` in ``__init__``. The owner
    sends at most one update a frame. On other clients, the owner's counts replace the plain counts.
    Local grants, loose or not, are kept.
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
        self._manifest_parts: Parts | None = None
        """The parts of the owner's manifest received so far, while waiting for the rest."""
        self._undo_replication = ExitStack()

    def getGameplayTags(self) -> bytes:
        """Panda3D calls this on the owner, to generate the object and for each late joiner."""
        session = self._tag_session()
        if self._sent is None:
            listener = self._tags.observe(
                lambda _: session.changed.setdefault(self, self._send_tags)
            )
            self._undo_replication.callback(session.changed.pop, self, None)
            self._undo_replication.callback(listener.cancel)
        self._sent = session.tag_codec.encode(self._tags)
        return self._sent

    def setGameplayTags(self, state: bytes) -> None:
        """Panda3D calls this with the ``state`` that the owner has sent."""
        if self.cr.isLocalId(self.doId):
            return
        session = self._tag_session()
        if self._replica is None:
            # Plain counts, such as persistent tags, would count twice and outlive the owner's.
            self._replica = wire.Replica(self._tags, session.tag_codec, replace_plain=True)
            self._undo_replication.callback(self._replica.close)
        try:
            self._replica.apply(state)
        except wire.ManifestMismatchError:
            owner = self.cr.getAvatarIdFromSender()
            if owner not in session.asked:
                session.asked.add(owner)
                self._undo_replication.callback(session.asked.discard, owner)
                self._manifest_parts = Parts()
                self.sendUpdate("requestTagManifest")  # type: ignore[attr-defined]
        except gt.WireError as error:
            self.tags_refused(error)

    def requestTagManifest(self) -> None:
        """Panda3D calls this on the owner, when a client with other tags asks for their names."""
        if self._sent is not None:
            session, asker = self._tag_session(), self.cr.getAvatarIdFromSender()
            session.describe(self, asker, "addTagManifestPart", session.manifest)

    def addTagManifestPart(self, part: bytes, last: int) -> None:
        """Panda3D calls this with each ``part`` of the owner's manifest, up to the ``last``."""
        if self._manifest_parts is None:
            return
        if not last:
            self._manifest_parts.add(part)
        else:
            manifest, self._manifest_parts = self._manifest_parts.finish(part), None
            try:
                wire.agree(manifest, self._tag_session().tag_codec.snapshot)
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

    def _tag_session(self) -> Session:
        if not hasattr(self, "_tags"):
            raise gt.GameplayTagError(f"{type(self).__name__}.__init__ must call replicate_tags().")
        return session_of(self.cr)

    def _send_tags(self) -> None:
        if (before := self._sent) is not None and self.getGameplayTags() != before:
            self.sendUpdate("setGameplayTags", [self._sent])  # type: ignore[attr-defined]
