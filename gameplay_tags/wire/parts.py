"""The numbers, names and lists that packets are made of. docs/networking.md gives the layout."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from gameplay_tags.errors import ArgumentValueError, WireError
from gameplay_tags.formats import read_varint, varint
from gameplay_tags.wire.packets import checked

_DOUBLE = struct.Struct("<d")
_NO_NUMBER, _SAME_DOUBLE, _NEW_DOUBLE, _SHORT_NUMBERS = range(4)
_NO_ACTOR, _NAMED_ACTOR, _NUMBERED_ACTORS = range(3)
_LARGEST_SHORT = 2**22
_PAST_VARINTS = 2**35


class Writer:
    """Builds one packet, which starts with the byte of its kind."""

    def __init__(self, kind: bytes, time: int = 0) -> None:
        self.data, self.time = bytearray(kind), time
        self._last_double: float | None = None

    def count(self, number: int) -> None:
        if 0 <= number < 128:
            self.data.append(number)
        elif 0 <= number < _PAST_VARINTS:
            self.data += varint(number)
        else:
            raise WireError(f"A packet holds whole numbers from 0 to 2**35, not {number}.")

    def number(self, number: float | None) -> None:
        """Write a number exactly. Small integers, thousandths and repeats take few bytes."""
        if number is None:
            self.data.append(_NO_NUMBER)
        elif number == self._last_double:
            self.data.append(_SAME_DOUBLE)
        elif abs(number) < _LARGEST_SHORT and number == (whole := int(number)):
            self.count(_SHORT_NUMBERS + 2 * _unsigned(whole))
        elif abs(number) < _LARGEST_SHORT and number == (parts := round(number * 1000)) / 1000:
            self.count(_SHORT_NUMBERS + 2 * _unsigned(parts) + 1)
        else:
            self._last_double = number
            self.data.append(_NEW_DOUBLE)
            self.data += _DOUBLE.pack(number)

    def text(self, text: str) -> None:
        encoded = text.encode(errors="surrogatepass")
        self.count(len(encoded))
        self.data += encoded

    def name(self, name: str, positions: Mapping[str, int]) -> None:
        """Write the name's position, from 1. A name with no position is written as 0 and text."""
        self.count(position := positions.get(name, 0))
        if not position:
            self.text(name)

    def actor(self, actor: int | str | None) -> None:
        if isinstance(actor, str):
            self.count(_NAMED_ACTOR)
            self.text(actor)
        elif actor is not None and actor < 0:
            raise WireError(f"An actor is known by text or by a number from 0, not by {actor}.")
        else:
            self.count(_NO_ACTOR if actor is None else _NUMBERED_ACTORS + actor)

    def finish(self, noun: str, limit: int) -> bytes:
        if len(self.data) > limit:
            raise WireError(f"The {noun} takes {len(self.data):,} bytes. The limit is {limit:,}.")
        return bytes(self.data)


class Reader:
    """Reads what a ``Writer`` wrote. Get one from ``reading``."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 1
        self._last_double: float | None = None

    def count(self) -> int:
        if (number := self.data[self.at]) < 128:
            self.at += 1
        else:
            number, self.at = read_varint(self.data, self.at)
        return number

    def each(self) -> range:
        """Read a list's length as a range. Each entry takes a byte, so the packet size caps it."""
        return range(self.count())

    def number(self) -> float | None:
        code = self.count()
        if code >= _SHORT_NUMBERS:
            unsigned, is_thousandths = divmod(code - _SHORT_NUMBERS, 2)
            signed = -(unsigned + 1) // 2 if unsigned & 1 else unsigned // 2
            return signed / 1000 if is_thousandths else float(signed)
        if code == _NEW_DOUBLE:
            (double,) = _DOUBLE.unpack_from(self.data, self.at)
            if not math.isfinite(double):
                raise WireError("The packet has a number that is not finite.")
            self._last_double, self.at = double, self.at + _DOUBLE.size
        return None if code == _NO_NUMBER else self._last_double

    def text(self) -> str:
        size = self.count()
        start, self.at = self.at, self.at + size
        if self.at > len(self.data):
            raise WireError("The packet is truncated.")
        return self.data[start : self.at].decode(errors="surrogatepass")

    def name(self, names: Sequence[str]) -> str:
        if (position := self.count()) > len(names):
            raise WireError(f"The packet has a position past the {len(names):,} names.")
        return names[position - 1] if position else self.text()

    def actor(self) -> int | str | None:
        if (code := self.count()) == _NO_ACTOR:
            return None
        return self.text() if code == _NAMED_ACTOR else code - _NUMBERED_ACTORS


@contextmanager
def reading(data: bytes, kind: bytes, noun: str, limit: int) -> Iterator[Reader]:
    """A reader that must reach the packet's end exactly. Each fault becomes a ``WireError``."""
    reader = Reader(checked(data, limit))
    if not reader.data.startswith(kind):
        raise WireError(f"This is not {noun}, or another release wrote it.")
    try:
        yield reader
    except (IndexError, struct.error):
        raise WireError("The packet is truncated.") from None
    except UnicodeDecodeError:
        raise WireError("The packet has text that is not UTF-8.") from None
    except ArgumentValueError as error:
        raise WireError(f"The packet has a number that {error}.") from None
    if reader.at < len(reader.data):
        raise WireError(f"The packet has {len(reader.data) - reader.at:,} bytes after its end.")


def _unsigned(number: int) -> int:
    return 2 * number if number >= 0 else -2 * number - 1
