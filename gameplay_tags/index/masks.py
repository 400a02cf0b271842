"""Sets of slots as ints with one bit for each, so that ``&``, ``|`` and ``^`` cover all at once."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import compress
from operator import itemgetter
from typing import Generic, TypeVar

_Item = TypeVar("_Item")

_DIGITS_TO_FLAGS = bytes.maketrans(b"01", b"\0\1")
# Where under one slot in this many is in a mask, seeking each beats a pass over every slot.
_SPARSE = 20
# Gathering a slot's flag costs as much as passing over this many slots.
_GATHERING = 3
# Where under one item in this many is left out, copying the runs between them is quickest.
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
    """The items of a mask, kept so that picking some of them passes over no other slot."""

    __slots__ = ("_gather", "_items", "_mask", "_slots")

    def __init__(self, by_slot: Sequence[_Item], mask: int) -> None:
        self._mask = mask
        self._slots = pick(range(mask.bit_length()), mask)
        self._items = list(map(by_slot.__getitem__, self._slots))
        self._gather = itemgetter(*[-1 - slot for slot in self._slots])
        """Takes its slots' flags from those of a mask, which has the last slot first."""

    @staticmethod
    def pays(picked: int, listed: int, slots: int) -> bool:
        """Whether it beats ``pick`` for so many items, of so many listed, among so many slots."""
        if picked < 2 or picked * _SPARSE < listed:
            return False
        return listed * _GATHERING < slots or (listed - picked) * _NEARLY_ALL < listed

    def pick(self, mask: int) -> list[_Item]:
        """``pick`` for a mask that has no slot but these."""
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
