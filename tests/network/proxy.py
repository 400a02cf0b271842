"""A slow network between two ports of 127.0.0.1."""

import queue
import random
import socket
import threading
import time
from contextlib import suppress


class Proxy:
    """Passes each connection on to a port, each way later by a delay and up to some jitter."""

    def __init__(self, port, delay, jitter=0):
        self._far_port, self._delay, self._jitter = port, delay, jitter
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port, self._sockets, self._stalled_until = self._listener.getsockname()[1], [], 0
        self._start(self._accept)

    def stall(self, seconds):
        self._stalled_until = time.monotonic() + seconds

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for one in (self._listener, *self._sockets):
            with suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)
            one.close()

    def _start(self, job, *arguments):
        def run():
            with suppress(OSError):
                job(*arguments)

        threading.Thread(target=run, daemon=True).start()

    def _accept(self):
        while True:
            ends = [
                self._listener.accept()[0],
                socket.create_connection(("127.0.0.1", self._far_port)),
            ]
            self._sockets += ends
            for source, destination in (ends, ends[::-1]):
                destination.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._start(self._read, source, chunks := queue.Queue())
                self._start(self._write, chunks, destination)

    def _read(self, source, chunks):
        rng, data = random.Random(1), True
        while data:
            data = source.recv(2**16)
            chunks.put((time.monotonic() + self._delay + rng.uniform(0, self._jitter), data))

    def _write(self, chunks, destination):
        while True:
            due, data = chunks.get()
            time.sleep(max(0, max(due, self._stalled_until) - time.monotonic()))
            if not data:
                return destination.shutdown(socket.SHUT_WR)
            destination.sendall(data)
