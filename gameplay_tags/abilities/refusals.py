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
    """The kind of thing that stood in the way."""

    MISSING = "missing"
    """A tag, a target or the ability itself is lacking."""
    BLOCKED = "blocked"
    """A tag, a cast or an effect is in the way."""
    COOLDOWN = "cooldown"
    """It has no charge left."""
    COST = "cost"
    """The cost cannot be paid."""
    IMMUNE = "immune"
    """An effect protects the target."""
    ENDED = "ended"
    """The actor has ended."""
    CHANCE = "chance"
    """The effect's ``chance`` failed."""
    RANGE = "range"
    """The target or the point is too far away."""


@dataclass(frozen=True, slots=True)
class Refusal:
    """A value that is false, and says why. ``str`` gives a sentence for the HUD."""

    reason: Reason
    """Its kind."""
    message: str
    """A sentence, which ``str`` gives too."""
    tags: tuple[GameplayTag, ...] = ()
    """The tags that are missing, in the way or cooling down, or the attribute that is short."""
    subject: Subject = "owner"
    """Whose tags they are."""
    needed: float | None = None
    """For a cost, how much of the attribute it takes."""
    available: float | None = None
    """For a cost, how much there is to spend."""

    def dealt(self, attribute: TagLike) -> float:
        """0 for any ``attribute``, so that what ``apply`` gave can be asked without a test."""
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
