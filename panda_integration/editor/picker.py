"""The tag picker: a searchable tree that can go in any tool."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags.authoring import search_tags
from panda_integration.editor.lettering import DIM, TEXT
from panda_integration.editor.rows import Look, RowList
from panda_integration.editor.widgets import CONTROL, GAP, Button, Field, Panel

__all__ = ["TagPicker"]

_OPEN_UP_TO = 60


def _hides_any(snapshot: gt.TagSnapshot) -> bool:
    """Whether any tag is hidden. If none is, a large tree can skip its check of each tag."""
    return any(flags for _, _, flags in snapshot.rows())


class TagPicker(Panel):
    """A tree of tags to search and choose from, for a tool of your own.

    Args:
        parent: ``base.pixel2d`` or a node below it, since ``place`` sizes the picker in pixels.
        on_pick: Gets the tag at a click or Enter.
        root: Offer only this tag and those below it.
        on_highlight: Gets the highlighted tag, or None, as that changes.
    """

    def __init__(
        self,
        parent: NodePath[Any],
        on_pick: Callable[[gt.GameplayTag], object],
        *,
        root: gt.TagLike | None = None,
        on_highlight: Callable[[gt.GameplayTag | None], object] = lambda tag: None,
    ) -> None:
        self._root = None if root is None else gt.request(root)
        super().__init__(parent)
        self._on_pick, self._on_highlight = on_pick, on_highlight
        self.selected: gt.GameplayTag | None = None
        """The highlighted tag, if any."""
        self.snapshot = gt.current_registry().snapshot
        """The tags that it offers. ``show_snapshot`` changes them."""
        self._show_hidden = False
        self._hides_any = _hides_any(self.snapshot)
        self._worth_showing: dict[gt.GameplayTag, bool] = {}
        # A small tree starts open. In a large one, these are the branches that were opened.
        self._starts_open = len(self.snapshot) <= _OPEN_UP_TO
        self._toggled = set() if self._starts_open or self._root is None else {self._root}
        self.search = Field(self.frame, "Search names and descriptions", self._searched)
        """The search field. ``search.focus()`` gives it the keyboard."""
        self._hidden_button = Button(self.frame, "Hidden", self._toggle_hidden)
        self._list = RowList(self.frame, self._look, lambda tag, _: self._pick(tag), self._fold)
        for key, step in (("arrow_up", -1), ("arrow_down", 1), ("page_up", -10), ("page_down", 10)):
            self.search.on_key(key, lambda _, step=step: self._move(step), repeats=True)  # type: ignore[misc]
        self.search.on_key("arrow_right", lambda _: self._fold_by_key(opening=True))
        self.search.on_key("arrow_left", lambda _: self._fold_by_key(opening=False))
        self.search.on_enter(lambda: self._pick(self.selected) if self.selected else None)
        self._following = gt.current_registry().subscribe(self.show_snapshot)
        self.place(0, 0, 360, 400)
        self._refill()

    def stop_following(self) -> None:
        """No longer follow the registry, so that only ``show_snapshot`` changes its tags."""
        self._following.cancel()

    def show_snapshot(self, snapshot: gt.TagSnapshot) -> None:
        """Offer the tags of a ``snapshot``. To keep them past a reload, ``stop_following``."""
        if snapshot is not self.snapshot:
            self.snapshot, self._worth_showing, self._hides_any = snapshot, {}, _hides_any(snapshot)
            self._refill()

    def select(self, tag: gt.GameplayTag) -> None:
        """Highlight a tag. To show it, this may clear the search, unfold or show hidden tags."""
        if tag not in self._list.items:
            self.search.text = ""
            self._toggled ^= {parent for parent in tag.path[:-1] if not self._is_open(parent)}
            if not self._is_visible(tag):
                self._toggle_hidden()
            self._refill()
        if tag in self._list.items:
            self._highlight(self._list.items.index(tag))

    def _lay_out(self) -> None:
        self.search.place(0, 0, self.width - 80 - GAP, CONTROL)
        self._hidden_button.place(self.width - 80, 0, 80, CONTROL)
        self._list.place(0, CONTROL + GAP, self.width, self.height - CONTROL - GAP)

    def destroy(self) -> None:
        """Destroy the picker, and stop following the registry."""
        self.stop_following()
        super().destroy()

    def _refill(self) -> None:
        root, tags = self._root, list[gt.GameplayTag]()
        if self.search.text.strip():
            tags = search_tags(self.snapshot, self.search.text)
            if root is not None or self._hides_any:
                tags = [t for t in tags if (root is None or root in t.path) and self._is_visible(t)]
        else:
            stack = list(reversed(self.snapshot.children())) if root is None else [root]
            while stack:
                if self._is_visible(tag := stack.pop()):
                    tags.append(tag)
                    if self._is_open(tag):
                        stack += reversed(self.snapshot.children(tag))
        if self.selected is not None and self.selected not in tags:
            self.selected = None
        self._list.show(tags)
        self._on_highlight(self.selected)

    def _is_visible(self, tag: gt.GameplayTag) -> bool:
        """A branch is hidden when nothing in it is visible."""
        if self._show_hidden or not self._hides_any:
            return True
        if tag not in self._worth_showing:
            children, own = self.snapshot.children(tag), not self.snapshot.flags(tag)
            own = own and (not children or bool(self.snapshot.description(tag)))
            self._worth_showing[tag] = own or any(map(self._is_visible, children))
        return self._worth_showing[tag]

    def _is_open(self, tag: gt.GameplayTag) -> bool:
        return (tag in self._toggled) != self._starts_open

    def _look(self, tag: gt.GameplayTag) -> Look:
        foldable = self.snapshot.children(tag) and not self.search.text.strip()
        return Look(
            tag.label,
            self.snapshot.description(tag),
            DIM if self.snapshot.flags(tag) else TEXT,
            tag.depth - (self._root.depth if self._root else 1),
            tag is self.selected,
            ("-" if self._is_open(tag) else "+") if foldable else "",
        )

    def _searched(self) -> None:
        self.selected, self._list.top = None, 0
        self._refill()
        # Start on the first tag that matches for itself, and not only as a parent.
        tags, words = self._list.items, self.search.text.casefold().split()
        for n, tag in enumerate(tags if words else ()):
            if (
                n + 1 == len(tags)
                or tags[n + 1].parent is not tag
                or words[-1] in tag.label.casefold()
            ):
                self._highlight(n)
                return

    def _highlight(self, position: int) -> None:
        self.selected = self._list.items[position]
        self._list.reveal(position)
        self._on_highlight(self.selected)

    def _move(self, step: int) -> None:
        if tags := self._list.items:
            at = -1 if self.selected is None else tags.index(self.selected)
            self._highlight(max(0, min(len(tags) - 1, at + step)))

    def _pick(self, tag: gt.GameplayTag) -> None:
        self._highlight(self._list.items.index(tag))
        self.search.focus()
        self._on_pick(tag)

    def _fold(self, tag: gt.GameplayTag) -> None:
        self._toggled ^= {tag}
        self._refill()

    def _fold_by_key(self, *, opening: bool) -> None:
        tag = self.selected
        if tag is None or self.search.text:
            return
        if self.snapshot.children(tag) and self._is_open(tag) != opening:
            self._fold(tag)
        elif not opening and tag.parent in self._list.items:
            self._highlight(self._list.items.index(tag.parent))

    def _toggle_hidden(self) -> None:
        self._show_hidden = not self._show_hidden
        self._hidden_button.set(on=self._show_hidden)
        self._refill()
