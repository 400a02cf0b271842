"""The answer to a request, which comes later."""

from __future__ import annotations

from collections.abc import Callable, Generator

from gameplay_tags.abilities import Cast, Refusal
from gameplay_tags.adapter import Listeners
from panda_integration.network.listeners import tell


class PendingAnswer:
    """The result of a request. ``await`` it in a coroutine task to get the cast or the refusal.

    Every request gets an answer. If the actor or the connection ends first, it is a refusal.
    """

    def __init__(self, on_answer: Callable[[Cast | Refusal], object] | None) -> None:
        self.answer: Cast | Refusal | None = None
        """The cast or the refusal, or None until it has come."""
        self.predicted: Cast | None = None
        """The cast predicted on this client, if any. If accepted, ``answer`` is the same cast."""
        self._listeners = Listeners()
        if on_answer is not None:
            self._listeners.add(on_answer)

    def __await__(self) -> Generator[None, None, Cast | Refusal]:
        # Not a future: Panda3D cannot remove a task while it awaits one.
        while self.answer is None:
            yield
        return self.answer

    def _finish(self, answer: Cast | Refusal) -> None:
        self.answer = answer
        try:
            tell(self._listeners.calls(answer))
        finally:
            self._listeners.cancel_all()
