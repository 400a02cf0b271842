"""Tags in Panda3D's own idioms: messenger events, coroutine tasks and intervals."""

from __future__ import annotations

from collections.abc import Callable, Generator
from functools import partial
from itertools import count
from types import coroutine

from direct.interval.Interval import Interval
from direct.showbase.MessengerGlobal import messenger
from panda3d.core import NodePath

import gameplay_tags as gt
from gameplay_tags.adapter import as_query, request_all
from panda_integration.scene.graph import NodeLike
from panda_integration.scene.nodes import actor_of, tags_of


def added_event(tag: gt.TagLike) -> str:
    """The event that ``send_events`` sends when ``tag`` appears on an actor."""
    return f"gameplay-tag-added-{gt.request(tag)}"


def removed_event(tag: gt.TagLike) -> str:
    """The event that ``send_events`` sends when ``tag`` goes from an actor."""
    return f"gameplay-tag-removed-{gt.request(tag)}"


def send_events(node_path: NodeLike, tag: gt.TagLike | None = None) -> gt.Subscription:
    """Send messenger events as tags come and go. Each event carries the NodePath.

    Handlers run when the change has settled, so they may change anything.

    Args:
        node_path: The actor.
        tag: The one tag to report, or None for every tag.
    """
    actor = actor_of(node_path)

    def send(event: str) -> None:
        if subscription.active:
            # Made now, because a path that was kept would keep the node alive.
            messenger.send(event, [NodePath.any_path(actor.node)])

    def note(changed: gt.GameplayTag, held: int) -> None:
        gt.defer(partial(send, added_event(changed) if held else removed_event(changed)))

    subscription = actor.tags.subscribe(note, tag)
    return subscription


async def wait_for(node_path: NodeLike, query: gt.QueryLike) -> bool:
    """In a coroutine task, wait until an actor matches. False if the actor ends first.

    To abandon the wait, remove the task.

    Args:
        node_path: The actor.
        query: What its tags must satisfy, if only for a moment.
    """
    actor, query, answers = actor_of(node_path), as_query(query), list[bool]()
    del node_path  # Waiting must not keep the node alive.

    def check(_: object = None) -> None:
        if not answers and query.matches(actor.tags):
            answers.append(True)

    def give_up() -> None:
        answers.append(False)

    check()
    with actor.tags.observe(check, numbers=True), actor.on_end(give_up):
        # Not a future: Panda3D cannot remove a task while it awaits one.
        while not answers:
            await _next_frame()
    return answers[0]


@coroutine
def _next_frame() -> Generator[None, None, None]:
    yield


class TagInterval(Interval):
    """An interval that grants tags to an actor while it plays. Pausing or finishing removes them.

    Args:
        node_path: The actor.
        tags: The tags to hold.
        duration: How many seconds it plays.
        name: The interval's name, which ``holders`` shows. By default, a new one.
    """

    _numbers = count(1)

    def __init__(
        self, node_path: NodeLike, tags: gt.TagsLike, duration: float, name: str | None = None
    ) -> None:
        super().__init__(name or f"TagInterval-{next(self._numbers)}", duration)
        self._container = tags_of(node_path)
        self._tags = request_all(tags)
        self._grant: gt.Grant | None = None
        self._ending = False

    def privStep(self, t: float) -> None:
        super().privStep(t)
        if self._grant is None and not self._ending:
            self._grant = self._container.grant(self._tags, self.getName())

    def privInstant(self) -> None:
        self._end(super().privInstant)

    def privFinalize(self) -> None:
        self._end(super().privFinalize)

    def privReverseInstant(self) -> None:
        self._end(super().privReverseInstant)

    def privReverseFinalize(self) -> None:
        self._end(super().privReverseFinalize)

    def privInterrupt(self) -> None:
        self._end(super().privInterrupt)

    def _end(self, inherited: Callable[[], None]) -> None:
        """Release the tags, then call the inherited ending, whose last step must not grant them."""
        grant, self._grant, self._ending = self._grant, None, True
        try:
            if grant is not None:
                grant.release()
        finally:
            inherited()
            self._ending = False
