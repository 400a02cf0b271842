"""The container that a node gets."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any
from weakref import WeakSet

import gameplay_tags as gt


class NodeTags(gt.TagCountContainer):
    """A count container that knows whether the game listens, so no listener is lost unseen."""

    __slots__ = ("_subscriptions", "on_listener")

    def __init__(self, tags: gt.TagsLike = ()) -> None:
        super().__init__(tags)
        self._subscriptions: WeakSet[gt.Subscription] | None = None
        self.on_listener: Callable[[], object] | None = None
        """Called each time that the game adds a listener."""

    @property
    def has_listeners(self) -> bool:
        return self._subscriptions is not None and any(one.active for one in self._subscriptions)

    def subscribe(
        self,
        callback: Callable[[gt.GameplayTag, int], object],
        tag: gt.TagLike | None = None,
        event: gt.TagEvent = gt.TagEvent.NEW_OR_REMOVED,
    ) -> gt.Subscription:
        return self._remember(super().subscribe(callback, tag, event))

    def on_change(self, callback: Callable[[], object]) -> gt.Subscription:
        return self._remember(super().on_change(callback))

    def watch(self, query: gt.QueryLike, callback: Callable[[bool], object]) -> gt.Subscription:
        return self._remember(super().watch(query, callback))

    def __reduce__(self) -> tuple[Any, ...]:
        return gt.TagCountContainer, (self.to_dict(),)  # A save must open without Panda3D.

    def _remember(self, subscription: gt.Subscription) -> gt.Subscription:
        if self._subscriptions is None:
            self._subscriptions = WeakSet()
        self._subscriptions.add(subscription)
        if self.on_listener is not None:
            self.on_listener()
        return subscription
