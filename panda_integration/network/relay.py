"""Panda3D's routing of messages by zone and owner, with each client's messages checked first."""

from __future__ import annotations

import struct
from collections import deque
from collections.abc import Collection, Mapping
from typing import Any

from direct.distributed.ServerRepository import ServerRepository
from panda3d.core import Datagram, UniqueIdAllocator

import gameplay_tags as gt
from panda_integration.network import protocol
from panda_integration.network.field_data import fits_class, fits_field
from panda_integration.network.players import Player

_IDS_EACH = 1_000_000
_MOST_OBJECTS_OF_A_CLIENT = 1000
_CREATE = struct.Struct("<IHI")
_UPDATE = struct.Struct("<IH")


class _Incoming(Datagram):
    """A message as ``ServerRepository`` expects one. Its connection is a player, or None."""

    sender: Player | None

    def getConnection(self) -> Player | None:
        return self.sender


class _ClientsByZone(dict[int, set[Any]]):
    """Gives an empty set for a missing zone. The base class looks up zones that we deleted."""

    def __missing__(self, zone: int) -> set[Any]:
        return set()


class Relay(ServerRepository):
    """A ``ServerRepository`` with no sockets. It fills the outboxes of its players.

    Its first client is the authority, in this process, whose connection is None.

    Args:
        dclasses: Each dclass by its number.
        client_classes: The names of those that clients may create.
    """

    def __init__(self, dclasses: Mapping[int, Any], client_classes: Collection[str]) -> None:
        # Skip the base __init__, which opens a blocking socket and starts tasks that nothing stops.
        self.clientsByConnection, self.clientsByDoIdBase = {}, {}
        self.zonesToClients, self.objectsByZoneId = _ClientsByZone(), {}
        self.needsFlush = set()
        self.doIdRange = _IDS_EACH
        self.idAllocator = UniqueIdAllocator(0, 0xFFFFFFFF // _IDS_EACH - 1)
        self.dclassesByNumber = dict(dclasses)
        self.cw = self.qcr = self.qcm = self  # type: ignore[assignment]
        self._client_classes = client_classes
        self.to_authority: deque[bytes] = deque()
        self.newcomer: Player | None = None
        """While the authority answers a new interest, the only player who needs its objects."""
        self.add(None)

    def add(self, player: Any) -> int:
        """Give a player its range of object IDs. Returns the first, which is its own ID."""
        client = self.Client(player, None, self.idAllocator.allocate() * _IDS_EACH + 1)  # type: ignore[arg-type]
        self.clientsByConnection[player] = self.clientsByDoIdBase[client.doIdBase] = client
        self.sendDoIdRange(client)
        return client.doIdBase

    def remove(self, player: Any) -> None:
        """Delete a player's own objects, and forget it."""
        client = self.clientsByConnection[player]
        self.handleClientDisconnect(client)
        self.needsFlush.clear()

    def route(self, message: bytes, sender: Player | None) -> None:
        """Pass on a message.

        Raises:
            WireError: It is malformed, or is not for a client to send. Nothing is passed on.
        """
        try:
            if not self._is_wanted(message[:2], message[2:], sender):
                return
        except struct.error:
            raise gt.WireError("A message is truncated.") from None
        datagram = _Incoming(message)
        datagram.sender = sender
        self.handleDatagram(datagram)  # type: ignore[arg-type]

    def send(self, datagram: Datagram, player: Player | None) -> None:
        """Queue a message for a player. The base class calls this on its connection writer."""
        (self.to_authority if player is None else player._outbox).append(datagram.get_message())

    def removeConnection(self, player: Player) -> None:
        """The server closes each link itself."""

    closeConnection = removeConnection

    def getDoIdBase(self, doId: int) -> int:
        # The base class gives the last ID of each range to the next client.
        return (doId - 1) // _IDS_EACH * _IDS_EACH + 1

    def updateClientInterestZones(self, client: Any) -> None:
        before = client.currentInterestZoneIds
        super().updateClientInterestZones(client)
        for zone in before - client.currentInterestZoneIds:
            if not self.zonesToClients[zone]:
                del self.zonesToClients[zone]

    def sendToZoneExcept(self, zoneId: int, datagram: Datagram, exceptionList: Any) -> None:
        message = datagram.get_message()
        if self.newcomer is not None and message.startswith(protocol.GENERATE):
            self.newcomer._outbox.append(message)
            return
        is_for_owners = message.startswith(protocol.REQUEST_GENERATES)
        for client in self.zonesToClients.get(zoneId, ()):
            if client in exceptionList or (is_for_owners and zoneId not in client.objectsByZoneId):
                continue
            player: Any = client.connection
            (self.to_authority if player is None else player._outbox).append(message)

    def _is_wanted(self, kind: bytes, body: bytes, sender: Any) -> bool:
        """False for a message that only came too late. An invalid one raises ``WireError``."""
        if kind == protocol.TARGETED_UPDATE:
            # With no body, this is Panda3D's heartbeat, which has the same number.
            if not body or struct.unpack_from("<I", body)[0] not in self.clientsByDoIdBase:
                return False
            return sender is None or self._may_update(body[4:], sender, is_targeted=True)
        if sender is None:
            return True
        if kind == protocol.UPDATE:
            return self._may_update(body, sender, is_targeted=False)
        if kind == protocol.CREATE:
            return self._may_create(body, sender)
        if kind == protocol.SET_INTEREST and len(body) % 4 == 0:
            return True
        if len(body) == {protocol.DELETE: 4, protocol.SET_ZONE: 8}.get(kind):
            if self.getDoIdBase(number := struct.unpack_from("<I", body)[0]) != sender.id:
                raise gt.WireError("Only an object's owner may move or delete it.")
            return number in self.clientsByConnection[sender].objectsByDoId
        raise gt.WireError("A message is of no known kind, or has the wrong length.")

    def _may_update(self, body: bytes, sender: Player, is_targeted: bool) -> bool:
        number, field_number = _UPDATE.unpack_from(body)
        owner = self.clientsByDoIdBase.get(self.getDoIdBase(number))
        if owner is None or (found := owner.objectsByDoId.get(number)) is None:
            return False
        field = found.dclass.get_field_by_index(field_number)
        if not fits_field(field, body[_UPDATE.size :]):
            raise gt.WireError(f"A message does not fit the fields of {found.dclass.get_name()}.")
        is_open_to_all = field.has_keyword("p2p") or field.has_keyword("clsend")
        if owner.doIdBase != sender.id and (is_targeted or not is_open_to_all):
            raise gt.WireError(f"Only an object's owner may send {field.get_name()}.")
        return True

    def _may_create(self, body: bytes, sender: Any) -> bool:
        _, class_number, number = _CREATE.unpack_from(body)
        dclass = self.dclassesByNumber.get(class_number)
        if dclass is None or dclass.get_name() not in self._client_classes:
            raise gt.WireError("A client may create only objects of the server's client_classes.")
        owned = self.clientsByConnection[sender].objectsByDoId
        if len(owned) >= _MOST_OBJECTS_OF_A_CLIENT and number not in owned:
            raise gt.WireError(f"A client may own {_MOST_OBJECTS_OF_A_CLIENT:,} objects at most.")
        if self.getDoIdBase(number) != sender.id or not fits_class(dclass, body[_CREATE.size :]):
            raise gt.WireError(f"A message does not fit the fields of {dclass.get_name()}.")
        return True
