"""Which containers hold each tag, and a query's matches among all of them at once.

Each container has a slot, in the order of adding, so the bits of a mask give matches in that order.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any, Generic, TypeVar

from gameplay_tags.counts import ChangeLog, TagCountContainer
from gameplay_tags.index.masks import Shortlist, pick
from gameplay_tags.queries import Leaf, Node, compares, is_plain
from gameplay_tags.tag import GameplayTag, request

Key = TypeVar("Key")

# Cache a bitmap only for a tag that over 1 slot in this many holds. It is then smaller than the
# tag's set.
_COMMON = 256


class Row(ChangeLog, Generic[Key]):
    """One container in the table."""

    __slots__ = ("key", "number", "slot")

    key: Key
    number: int
    """Its place in the order of adding. Unlike the slot, it never changes."""
    slot: int


class Table(Generic[Key]):
    """The rows of an index, and the holders of each tag as of the last ``catch_up``."""

    def __init__(self) -> None:
        self.rows: dict[Key, Row[Key]] = {}
        self.changed: set[Row[Key]] = set()
        """The rows that ``catch_up`` has yet to read."""
        self.names_changed = False
        """Whether a reload may have changed what names mean, since the index last looked."""
        self._numbers = count()
        self._attributes: set[GameplayTag] = set()
        """The tags that any container has had as attributes."""
        self._holders: defaultdict[GameplayTag, set[Row[Key]]] = defaultdict(set)
        self.pack()

    def forget_names(self) -> None:
        self.names_changed = True

    def add(self, key: Key, container: TagCountContainer) -> Row[Key]:
        row = self.rows[key] = Row(container, self.changed)
        row.key, row.number, row.slot = key, next(self._numbers), len(self._slot_rows)
        self._slot_rows.append(row)
        self._slot_keys.append(key)
        if row.slot % 8 == 0:
            self._vacant.append(0)
        return row

    def remove(self, row: Row[Key]) -> None:
        del self.rows[row.key]
        for tag in row.close():
            self._holders[tag].discard(row)
            if tag in self._shortlists:
                del self._shortlists[tag]
        slot = row.slot
        self._slot_rows[slot] = self._slot_keys[slot] = None
        self._vacant[slot >> 3] |= 1 << (slot & 7)

    @property
    def needs_packing(self) -> bool:
        """Whether a third of the slots are vacant. New rows go last, so slots are not reused."""
        return len(self._slot_rows) > len(self.rows) * 3 // 2 + 64

    def pack(self) -> None:
        """Renumber the slots to close the gaps. This invalidates every earlier mask."""
        self._slot_rows: list[Any] = list(self.rows.values())
        self._slot_keys: list[Any] = list(self.rows)
        for slot, row in enumerate(self._slot_rows):
            row.slot = slot
        # Bytes and not masks, because changing one bit of an int copies all of it.
        self._vacant = bytearray((len(self.rows) + 7) // 8)
        self._bits: dict[GameplayTag, bytearray] = {}
        """The holders of common tags that queries have named. Vacant slots may still be set."""
        self._shortlists: dict[GameplayTag, Shortlist[Key] | None] = {}
        """Each tag's holders, cached at its second search since it changed. The first sets None."""

    def catch_up(self) -> dict[GameplayTag, list[Row[Key]]]:
        """Read the changes. Returns the rows in which each tag's count may have changed."""
        touched: dict[GameplayTag, list[Row[Key]]] = {}
        holders = self._holders
        for row in self.changed:
            held = row.container.total_counts
            if row.container.numbers is not None:
                self._attributes.update(row.container.numbers.attribute_tags())
            for tag in row.take():
                if tag in held:
                    holders[tag].add(row)
                else:
                    holders[tag].discard(row)
                if tag in touched:
                    touched[tag].append(row)
                else:
                    touched[tag] = [row]
        self.changed.clear()
        for tag, rows in touched.items():
            self._shortlists.pop(tag, None)
            if tag in self._bits:
                self._mend_bits(tag, rows)
        return touched

    def select(self, tree: Node) -> int:
        """The mask of the rows that match."""
        occupied = ((1 << len(self._slot_rows)) - 1) ^ int.from_bytes(self._vacant, "little")
        return self._select(tree, occupied)

    def rows_in(self, mask: int) -> list[Row[Key]]:
        return pick(self._slot_rows, mask)

    def keys_in(self, mask: int, tree: Node) -> list[Key]:
        """The keys in ``mask``. Uses the shortlist of a tag that ``tree`` requires, if faster."""
        needs = tree.children if not isinstance(tree, Leaf) and tree.kind == "all" else (tree,)
        leaves = [need for need in needs if isinstance(need, Leaf) and not self._may_read(need)]
        tags = [request(leaf.name) for leaf in leaves if not leaf.accepts(0)]
        if tags:
            tag = min(tags, key=lambda tag: len(self._holders[tag]))
            pays = Shortlist.pays(mask.bit_count(), len(self._holders[tag]), len(self._slot_keys))
            if pays and self._is_common(tag) and (shortlist := self._shortlist(tag)):
                return shortlist.pick(mask)
        return pick(self._slot_keys, mask)

    def _shortlist(self, tag: GameplayTag) -> Shortlist[Key] | None:
        if tag not in self._shortlists:
            self._shortlists[tag] = None
        elif self._shortlists[tag] is None:
            self._shortlists[tag] = Shortlist(self._slot_keys, self.select(Leaf(tag.name)))
        return self._shortlists[tag]

    def _mend_bits(self, tag: GameplayTag, rows: list[Row[Key]]) -> None:
        if not self._is_common(tag):
            del self._bits[tag]
            return
        bits, holders = self._bits[tag], self._holders[tag]
        if len(bits) < len(self._vacant):
            bits += bytes(len(self._vacant) - len(bits))
        for row in rows:
            if row in holders:
                bits[row.slot >> 3] |= 1 << (row.slot & 7)
            else:
                bits[row.slot >> 3] &= ~(1 << (row.slot & 7))

    def _is_common(self, tag: GameplayTag) -> bool:
        return len(self._holders.get(tag, ())) * _COMMON > len(self._slot_rows)

    def _select(self, node: Node, among: int) -> int:
        """The mask of those among the given slots that match."""
        if isinstance(node, Leaf) and self._may_read(node):
            tag, rows = request(node.name), self.rows_in(among)
            passing = [row for row in rows if node.accepts(node.measure(row.container, tag))]
            return int.from_bytes(self._bits_of(passing), "little")
        if isinstance(node, Leaf):
            holding = among & self._holding_any([node])
            return holding if is_plain(node) else self._compare(node, holding, among)
        if node.kind == "all":
            for child in node.children:
                among = self._select(child, among)
            return among
        plain = [child for child in node.children if isinstance(child, Leaf) and is_plain(child)]
        found = among & self._holding_any(plain)
        for child in node.children:
            if not is_plain(child):
                found |= self._select(child, among ^ found)
        return found if node.kind == "any" else among ^ found

    def _may_read(self, leaf: Leaf) -> bool:
        """Whether the test may read an attribute. Attributes are not listed among held tags."""
        return leaf.is_percent or (compares(leaf) and request(leaf.name) in self._attributes)

    def _holding_any(self, leaves: list[Leaf]) -> int:
        mask = 0
        rare: list[Row[Key]] = []
        for leaf in leaves:
            tag = request(leaf.name)
            if tag not in self._bits and self._is_common(tag):
                self._bits[tag] = self._bits_of(self._holders[tag])
            if tag in self._bits:
                mask |= int.from_bytes(self._bits[tag], "little")
            else:
                rare += self._holders.get(tag, ())
        return mask | int.from_bytes(self._bits_of(rare), "little") if rare else mask

    def _compare(self, leaf: Leaf, holding: int, among: int) -> int:
        """``_select`` for a test of a count, given the slots that hold the tag at all."""
        tag, accepts, rows = request(leaf.name), leaf.accepts, self.rows_in(holding)
        if leaf.exact:
            passing = [row for row in rows if accepts(row.container.exact_counts.get(tag, 0))]
        else:
            passing = [row for row in rows if accepts(row.container.total_counts[tag])]
        mask = int.from_bytes(self._bits_of(passing), "little")
        return mask | (among ^ holding) if accepts(0) else mask

    def _bits_of(self, rows: Iterable[Row[Key]]) -> bytearray:
        bits = bytearray(len(self._vacant))
        for row in rows:
            bits[row.slot >> 3] |= 1 << (row.slot & 7)
        return bits
