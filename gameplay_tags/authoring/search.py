"""Searching a tree of tags, for ``list`` and the editor."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from gameplay_tags.registry import TagSnapshot
from gameplay_tags.tag import GameplayTag

_texts: WeakKeyDictionary[TagSnapshot, list[str]] = WeakKeyDictionary()


def search_tags(snapshot: TagSnapshot, text: str) -> list[GameplayTag]:
    """A snapshot's tags whose name or description has every word of the text, with their parents.

    Letter case does not count.
    """
    tags, words = snapshot.in_name_order(), text.casefold().split()
    if not words:
        return list(tags)
    if snapshot not in _texts:
        _texts[snapshot] = [f"{name} {about}".casefold() for name, about, _ in snapshot.rows()]
    texts = _texts[snapshot]
    hits = [n for n, candidate in enumerate(texts) if words[0] in candidate]
    for word in words[1:]:
        hits = [n for n in hits if word in texts[n]]
    shown: dict[GameplayTag | None, None] = {None: None}
    for tag in map(tags.__getitem__, hits):
        if tag.parent not in shown:
            shown.update(dict.fromkeys(tag.path))
        shown[tag] = None
    return list(filter(None, shown))
