"""The server's listening socket, and the connections that are joining or leaving."""

import hmac
import ipaddress
import secrets
import socket
import time
from collections.abc import Iterator

import gameplay_tags as gt
from panda_integration.network import protocol
from panda_integration.network.link import Link
from panda_integration.network.players import Player

_MOST_WAITING = 64
_SECONDS_TO_WAIT = 10.0
_FIRST_DELAY, _LONGEST_DELAY = 0.25, 8.0
_SECONDS_TO_FORGET = 600.0
_MOST_SUSPECTS = 4096
_PROOF_BYTES = 32


def check_is_safe_to_listen(address: str, password: str | None) -> None:
    try:
        is_loopback = address == "localhost" or ipaddress.ip_address(address).is_loopback
    except ValueError:
        is_loopback = False
    if password is None and not is_loopback:
        raise gt.ArgumentValueError(
            f'Other machines could reach "{address}", so the server needs a password. '
            'To let everyone in on purpose, pass password="".'
        )


class Guesses:
    """Slows password guessing: each wrong guess doubles the wait for that address."""

    def __init__(self) -> None:
        self._suspects: dict[object, tuple[float, float]] = {}
        """When each last guessed wrong, and how long it must then wait."""

    def may_try(self, address: str, now: float) -> bool:
        return now >= sum(self._suspects.get(_network_of(address), ()))

    def note_wrong(self, address: str, now: float) -> None:
        last, delay = self._suspects.pop(_network_of(address), (now, 0.0))
        delay = 2 * delay if delay and now - last < _SECONDS_TO_FORGET else _FIRST_DELAY
        self._suspects[_network_of(address)] = now, min(delay, _LONGEST_DELAY)
        if len(self._suspects) > _MOST_SUSPECTS:
            del self._suspects[next(iter(self._suspects))]


def _network_of(address: str) -> object:
    """The key for an address. IPv6 is grouped by /64, because one user has a whole /64."""
    return ipaddress.ip_network((address, 64), strict=False) if ":" in address else address


class Admission:
    """Accepts connections and checks passwords. Waiting ones are limited in number and time."""

    def __init__(self, address: str, port: int, password: str | None) -> None:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            self._socket = socket.create_server((address, port), family=family)
        except (OSError, OverflowError, TypeError, UnicodeError) as error:
            raise protocol.NetworkError(f"Cannot listen on {address}:{port}: {error}") from None
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self._password, self._guesses = password, Guesses()
        self._arriving: list[Player] = []
        self._leaving: list[Player] = []

    def arrivals(self) -> Iterator[tuple[Player, bytes]]:
        """Yield each player that has sent its hello, with its hashes.

        A rejected player has ``why_left`` set.
        """
        self._accept()
        for player in list(self._arriving):
            if not player._inbox:
                player._inbox.extend(player._link.receive())
            if player._inbox and self._guesses.may_try(player.address, time.monotonic()):
                self._arriving.remove(player)
                yield player, self._read_hello(player)
        self._arriving = _still_waiting(self._arriving)

    def linger(self, player: Player) -> None:
        """Keep a connection open until the other end has read why it is ending."""
        player._heard_at = time.monotonic()
        self._leaving.append(player)

    def drain(self) -> None:
        for player in self._leaving:
            player._link.drain()
        self._leaving = _still_waiting(self._leaving)

    def close(self) -> None:
        for player in (*self._arriving, *self._leaving):
            player._link.close()
        self._socket.close()

    def _accept(self) -> None:
        for _ in range(_MOST_WAITING):
            try:
                connection, (address, *_) = self._socket.accept()
            except OSError:
                break
            self._arriving.append(player := Player(Link(connection), address))
            player._challenge = secrets.token_bytes(16)
            player._link.send([protocol.CHALLENGE + protocol.VERSION + player._challenge])

    def _read_hello(self, player: Player) -> bytes:
        start, said = protocol.HELLO + protocol.VERSION, player._inbox.popleft()
        proof, hashes = said[len(start) :][:_PROOF_BYTES], said[len(start) + _PROOF_BYTES :]
        if not said.startswith(start):
            player.drop("The host has another release of gameplay tags.")
        elif self._password and not hmac.compare_digest(
            proof, protocol.proof(self._password, player._challenge)
        ):
            self._guesses.note_wrong(player.address, time.monotonic())
            player.drop("The password is wrong.")
        return hashes


def _still_waiting(players: list[Player]) -> list[Player]:
    for place, player in enumerate(reversed(players)):
        if place >= _MOST_WAITING or time.monotonic() > player._heard_at + _SECONDS_TO_WAIT:
            player._link.close()
    return [player for player in players if player._link.is_open]
