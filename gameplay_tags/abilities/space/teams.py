"""Friends and foes, by their tags below one root such as ``Team``."""

from __future__ import annotations

from gameplay_tags.containers import ReadableTags
from gameplay_tags.tag import GameplayTag


def is_friend(own: ReadableTags, other: ReadableTags, root: GameplayTag) -> bool:
    """Whether the other holds one of the owner's own tags below the root. The owner always does."""
    held = other.total_counts
    teams = [tag for tag in own.exact_counts if tag is not root and root in tag.path]
    return other is own or any(team in held for team in teams)


def is_foe(own: ReadableTags, other: ReadableTags, root: GameplayTag) -> bool:
    has_team = other.total_counts.get(root, 0) > other.exact_counts.get(root, 0)
    return has_team and not is_friend(own, other, root)
