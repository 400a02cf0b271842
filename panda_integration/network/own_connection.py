"""The server's connection to itself, for what Panda3D sends from C++."""

import secrets
import socket

from direct.distributed.ClientRepository import ClientRepository
from panda3d.core import Datagram, URLSpec

from panda_integration.network import protocol
from panda_integration.network.link import Link

_SECONDS_TO_CONNECT = 5.0


def connect_to_itself(repository: ClientRepository) -> Link:
    """Connect the repository to a loopback socket, and return the other end.

    A ``DistributedSmoothNode`` writes its moves straight to that connection, bypassing Python.
    """
    token = secrets.token_bytes(16)  # Another program on this machine could connect first.
    expected = len(token).to_bytes(2, "little") + token
    try:
        with socket.create_server((protocol.LOOPBACK, 0)) as listener:
            listener.settimeout(_SECONDS_TO_CONNECT)
            repository.connect_native(
                URLSpec(f"tcp://{protocol.LOOPBACK}:{listener.getsockname()[1]}")
            )
            repository.send_datagram(Datagram(token))
            repository.flush()
            connection = listener.accept()[0]
            with connection:
                connection.settimeout(_SECONDS_TO_CONNECT)
                if connection.recv(len(expected)) == expected:
                    return Link(connection.dup())
    except OSError as error:
        raise protocol.NetworkError(f"The server cannot connect to itself: {error}") from None
    raise protocol.NetworkError("Another program took the server's connection to itself.")
