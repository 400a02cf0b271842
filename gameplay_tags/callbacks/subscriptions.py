"""Listeners, and the table that keeps them in order."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Final, Self, TypeAlias

from gameplay_tags.errors import ArgumentTypeError
from gameplay_tags.native import mypyc_attr


@mypyc_attr(allow_interpreted_subclasses=True, weakrefs=True)
class Subscription:
    """A listener's registration. As a context manager, it cancels on exit.

    Args:
        callback: The listener.
        on_cancel: Called once, with the subscription, when it is cancelled.
    """

    __slots__ = ("__weakref__", "_on_cancel", "callback")

    def __init__(
        self, callback: Callable[..., object], on_cancel: Callable[[Subscription], object]
    ) -> None:
        check_callable(callback)
        self.callback: Callable[..., object] | None = callback
        """The listener, or None once it is cancelled."""
        self._on_cancel: Callable[[Subscription], object] | None = on_cancel

    @property
    def active(self) -> bool:
        """Whether the listener is still subscribed."""
        return self.callback is not None

    def cancel(self) -> None:
        """Stop listening and let go of the callback. Safe to repeat, and inside a callback."""
        on_cancel, self._on_cancel, self.callback = self._on_cancel, None, None
        if on_cancel is not None:
            on_cancel(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()


Call: TypeAlias = tuple[Subscription, tuple[Any, ...]]
"""A listener, and the arguments that it is due to get."""


class Listeners(dict[Hashable, dict[Subscription, None]]):
    """Listeners by topic, each topic's in the order that they subscribed.

    A topic with no listeners has no key, so ``topic in listeners`` tests whether anyone listens.
    """

    __slots__ = ()

    def add(self, callback: Callable[..., object], topic: Hashable = None) -> Subscription:
        """Add a callback to a topic, until the subscription is cancelled."""
        subscription = Subscription(callback, partial(self._forget, topic))
        if topic in self:
            self[topic][subscription] = None
        else:
            self[topic] = {subscription: None}
        return subscription

    def calls(self, *arguments: object, topic: Hashable = None) -> list[Call]:
        """A call with these arguments to each of the topic's present listeners, for ``notify``."""
        return [(subscription, arguments) for subscription in self.get(topic, ())]

    def cancel_all(self) -> None:
        """Cancel the listeners of every topic."""
        for subscription in [one for topic in self.values() for one in topic]:
            subscription.cancel()

    def _forget(self, topic: Hashable, subscription: Subscription) -> None:
        del self[topic][subscription]
        if not self[topic]:
            del self[topic]


def enter_or_exit(
    on_enter: Callable[[Any], object] | None, on_exit: Callable[[Any], object] | None
) -> Callable[[Any, bool], None]:
    """One callback, ``(who, entered)``, for a watcher's optional ``on_enter`` and ``on_exit``."""
    for callback in filter(None, (on_enter, on_exit)):
        check_callable(callback)

    def tell(who: object, entered: bool) -> None:
        if callback := on_enter if entered else on_exit:
            callback(who)

    return tell


def check_callable(callback: object) -> None:
    """Raise unless the callback can be a listener. An ``async def`` would never be awaited."""
    if not callable(callback):
        raise ArgumentTypeError(f"A listener must be callable, not {type(callback).__name__}.")
    if is_async(callback):
        raise ArgumentTypeError(
            "A listener cannot be an async function, because nothing would await it."
        )


def is_async(function: object) -> bool:
    """Whether it is an ``async def``. Importing ``inspect`` for this would slow start-up."""
    code = getattr(function.func if type(function) is partial else function, "__code__", None)
    return code is not None and bool(code.co_flags & _CO_COROUTINE)


_CO_COROUTINE: Final = 0x80
