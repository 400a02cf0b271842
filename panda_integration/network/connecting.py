"""Opening a repository's connection on another thread, so that no frame waits for it."""

import socket
import threading
import time

from panda3d.core import URLSpec
from panda3d.direct import CConnectionRepository

from panda_integration.network.protocol import NetworkError

_SECONDS_TO_CONNECT = 10.0


class Connecting:
    """A connection attempt.

    Panda3D locks the repository meanwhile, so do not use the repository until ``is_connected``.

    It uses Panda3D's *native* connection, which does not block on a partial message or a full
    buffer.
    """

    def __init__(self, repository: CConnectionRepository, address: str, port: int) -> None:
        self._repository, self._place = repository, f"{address}:{port}"
        try:
            address.encode("idna")
            is_port = 0 < port < 2**16
        except (AttributeError, TypeError, ValueError) as error:
            raise NetworkError(f"Cannot connect to {self._place}: {error}") from None
        if not is_port:
            raise NetworkError(f"Cannot connect to {self._place}: a port is from 1 to 65,535")
        self.is_connected = self._is_abandoned = False
        self._cause: str | None = None
        self._began_at, self._lock = time.monotonic(), threading.Lock()
        threading.Thread(target=self._connect, args=(address, port), daemon=True).start()

    def failure(self, timeout: float) -> NetworkError | None:
        cause, seconds = self._cause, min(timeout, _SECONDS_TO_CONNECT)
        if cause is None and not self.is_connected and time.monotonic() > self._began_at + seconds:
            cause = f"There was no answer in {seconds:g} seconds."
        return None if cause is None else NetworkError(f"Cannot connect to {self._place}. {cause}")

    def abandon(self) -> None:
        with self._lock:
            self._is_abandoned = True
            if self.is_connected:
                CConnectionRepository.disconnect(self._repository)

    def _connect(self, address: str, port: int) -> None:
        try:
            found = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM)
        except OSError as error:
            self._cause = f"{error.strerror}."
            return
        for host in [str(place[0]) for *_, place in found]:
            url = URLSpec(f"tcp://[{host}]:{port}" if ":" in host else f"tcp://{host}:{port}")
            if not self._is_abandoned and self._repository.connect_native(url):
                with self._lock:
                    self.is_connected = True
                    if self._is_abandoned:
                        CConnectionRepository.disconnect(self._repository)
                return
        self._cause = "Nothing is listening there, or the way is blocked."
