"""The answer to a request, which comes later."""

from __future__ import annotations

from collections.abc import Callable, Generator

from gameplay_tags.abilities import Cast, Refusal


class PendingAnswer:
    """What a request gives. ``await`` it in a coroutine task to get the cast or the refusal.

    Every request is answered: if the actor or the connection ends first, by a refusal.
    """

    def __init__(self, on_answer: Callable[[Cast | Refusal], object] | None) -> None:
        self.answer: Cast | Refusal | None = None
        """The cast or the refusal, or None until it has come."""
        self._on_answer = on_answer

    def __await__(self) -> Generator[None, None, Cast | Refusal]:
        # Not a future: Panda3D cannot remove a task while it awaits one.
        while self.answer is None:
            yield
        return self.answer

    def finish(self, answer: Cast | Refusal) -> None:
        """Called for you when the answer comes."""
        self.answer, on_answer, self._on_answer = answer, self._on_answer, None
        if on_answer is not None:
            on_answer(answer)
