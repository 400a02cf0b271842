"""Sets of slots as ints with one bit for each, so that ``&``, ``|`` and ``^`` cover all at once."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import compress
from operator import itemgetter
from typing import Generic, TypeVar

_Item = TypeVar("_Item")

_DIGITS_TO_FLAGS = bytes.maketrans(b"01", b"\0\1")
# With fewer than 1 slot in this many set, finding each set bit beats scanning every slot.
_SPARSE = 20
# Gathering a slot's flag costs as much as passing over this many slots.
_GATHERING = 3
# With fewer than 1 item in this many left out, copying the slices between them is fastest.
_NEARLY_ALL = 50


def pick(by_slot: Sequence[_Item], mask: int) -> list[_Item]:
    """The items whose slots are in the mask, in order."""
    if mask.bit_count() * _SPARSE > mask.bit_length():
        return list(compress(by_slot, _flags(mask)[::-1]))
    picked = []
    digits = f"{mask:b}"
    last, at = len(digits) - 1, digits.rfind("1")
    while at >= 0:
        picked.append(by_slot[last - at])
        at = digits.rfind("1", 0, at)
    return picked


class Shortlist(Generic[_Item]):
    """The items of one mask, cached so that picking a subset need not scan every slot."""

    __slots__ = ("_gather", "_items", "_mask", "_slots")

    def __init__(self, by_slot: Sequence[_Item], mask: int) -> None:
        self._mask = mask
        self._slots = pick(range(mask.bit_length()), mask)
        self._items = list(map(by_slot.__getitem__, self._slots))
        self._gather = itemgetter(*[-1 - slot for slot in self._slots])
        """Selects this list's slots from a mask's flags, which run from the last slot down."""

    @staticmethod
    def pays(picked: int, listed: int, slots: int) -> bool:
        """Whether a shortlist beats ``pick`` for ``picked`` of ``listed`` items in ``slots``."""
        if picked < 2 or picked * _SPARSE < listed:
            return False
        return listed * _GATHERING < slots or (listed - picked) * _NEARLY_ALL < listed

    def pick(self, mask: int) -> list[_Item]:
        """Like the function ``pick``, for a mask that is a subset of this list's."""
        items, left_out = self._items, self._mask ^ mask
        if left_out.bit_count() * _NEARLY_ALL >= len(items):
            flags = _flags(mask | 1 << self._mask.bit_length())
            return list(compress(items, self._gather(flags)))
        picked: list[_Item] = []
        start = 0
        for slot in pick(range(left_out.bit_length()), left_out):
            at = bisect_left(self._slots, slot, start)
            picked += items[start:at]
            start = at + 1
        picked += items[start:]
        return picked


def _flags(mask: int) -> bytes:
    """One byte for each slot, from the last in the mask down."""
    return f"{mask:b}".encode().translate(_DIGITS_TO_FLAGS)
