"""Why an ability or effect was refused."""

from __future__ import annotations

import enum
from dataclasses import dataclass
from typing import Literal, TypeAlias

from gameplay_tags.containers import ReadableTags
from gameplay_tags.queries import TagQuery
from gameplay_tags.tag import GameplayTag, TagLike, handle_of

Subject: TypeAlias = Literal["owner", "source", "target"]


class Reason(enum.Enum):
    """Why an ability or an effect was refused: the ``reason`` of a ``Refusal``."""

    MISSING = "missing"
    """A tag, a target or the ability itself is lacking."""
    BLOCKED = "blocked"
    """A tag, a cast or an effect is in the way."""
    COOLDOWN = "cooldown"
    """The ability is on cooldown, with no charge left."""
    COST = "cost"
    """The cost cannot be paid."""
    IMMUNE = "immune"
    """Another effect makes the target immune."""
    ENDED = "ended"
    """The actor has been closed."""
    CHANCE = "chance"
    """The effect's ``chance`` failed."""
    RANGE = "range"
    """The target or the point is too far away."""


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why an ability or effect was refused. It is falsy, and ``str`` gives text for the HUD."""

    reason: Reason
    """The kind of refusal."""
    message: str
    """A sentence, which ``str`` gives too."""
    tags: tuple[GameplayTag, ...] = ()
    """The tags that are missing, in the way or cooling down, or the attribute that is short."""
    subject: Subject = "owner"
    """Whose tags those are: "owner", "source" or "target"."""
    needed: float | None = None
    """For a cost, how much of the attribute it takes. For range, the distance to the aim."""
    available: float | None = None
    """For a cost, how much there is to spend. For range, the ability's range."""

    def dealt(self, attribute: TagLike) -> float:
        """Always 0, for any ``attribute``, so ``apply(...).dealt(...)`` is safe after a refusal."""
        handle_of(attribute)
        return 0.0

    def __bool__(self) -> Literal[False]:
        return False

    def __str__(self) -> str:
        return self.message


ENDED = Refusal(Reason.ENDED, "The actor has ended.")


def refusal_by(query: TagQuery, tags: ReadableTags, subject: Subject = "owner") -> Refusal:
    """The refusal for a query that the tags do not match."""
    why = query.explain(tags)
    message = str(why) if subject == "owner" else f"{subject.title()}: {why}"
    if blocking := why.blocking:
        return Refusal(Reason.BLOCKED, message, blocking, subject)
    return Refusal(Reason.MISSING, message, why.missing, subject)
