"""Shortest-form base-128 integers, as the baked and wire formats use them."""

from gameplay_tags.errors import ArgumentValueError


def varint(number: int) -> bytes:
    """Encode a number that is not negative."""
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """The number at an offset, and the offset after it. IndexError if the data ends first."""
    number = 0
    for step in range(5):
        byte = data[at + step]
        number |= (byte & 127) << 7 * step
        if byte < 128:
            if step and not byte:
                raise ArgumentValueError("is padded, not in its shortest form")
            return number, at + step + 1
    raise ArgumentValueError("is longer than five bytes")
