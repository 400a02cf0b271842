"""Why a query does not match, as data and as a sentence."""

from __future__ import annotations

from typing import Literal, NamedTuple

from gameplay_tags.containers import ReadableTags
from gameplay_tags.queries.nodes import Group, Leaf, Node
from gameplay_tags.queries.text import number_text, to_text
from gameplay_tags.tag import GameplayTag, request

_AMOUNTS = {
    ">=": "at least",
    ">": "more than",
    "<=": "at most",
    "<": "fewer than",
    "==": "exactly",
    "!=": "other than",
}
_OPPOSITES = {">=": "<", ">": "<=", "<=": ">", "<": ">=", "==": "!=", "!=": "=="}


class FailedCondition(NamedTuple):
    """One condition of a query that the container fails."""

    condition: str
    """What would have to hold, as query text."""
    missing: tuple[GameplayTag, ...]
    """Tags that are absent, or have too low a count. Several may be alternatives."""
    blocking: tuple[GameplayTag, ...]
    """The container's explicit tags that prevent the match."""
    reason: str
    """A clause such as ``needs Class.Mage or Class.Cleric``."""


class Explanation:
    """The result of ``explain``. It is true when the query matches; ``str`` gives a sentence."""

    __slots__ = ("failures",)

    def __init__(self, failures: tuple[FailedCondition, ...]) -> None:
        self.failures = failures
        """Each condition that is not met."""

    @property
    def matches(self) -> bool:
        """Whether the query matches."""
        return not self.failures

    @property
    def missing(self) -> tuple[GameplayTag, ...]:
        """The ``missing`` tags of every failure, each listed once."""
        return tuple(dict.fromkeys(tag for failure in self.failures for tag in failure.missing))

    @property
    def blocking(self) -> tuple[GameplayTag, ...]:
        """The ``blocking`` tags of every failure, each listed once."""
        return tuple(dict.fromkeys(tag for failure in self.failures for tag in failure.blocking))

    def __bool__(self) -> bool:
        return self.matches

    def __str__(self) -> str:
        sentence = "; ".join(failure.reason for failure in self.failures) or "matches"
        return f"{sentence[0].upper()}{sentence[1:]}."

    def __repr__(self) -> str:
        return f"<Explanation: {self}>"


def explain_tree(tree: Node, owned: ReadableTags) -> Explanation:
    return Explanation(tuple(dict.fromkeys(_failures(tree, owned, wanted=True))))


def _failures(node: Node, owned: ReadableTags, *, wanted: bool) -> list[FailedCondition]:
    """What keeps the node from having the wanted value. Empty if it has it."""
    if isinstance(node, Leaf):
        return _leaf_failures(node, owned, wanted=wanted)
    of_children = wanted != (node.kind == "none")
    results = [_failures(child, owned, wanted=of_children) for child in node.children]
    if (node.kind == "all") == of_children:  # Every child must have that value.
        return [failure for result in results for failure in result]
    if not all(results):
        return []
    if len(results) == 1:
        return results[0]
    every = [failure for result in results for failure in result]
    return [
        FailedCondition(
            _condition(node, wanted=wanted),
            tuple(tag for failure in every for tag in failure.missing),
            tuple(tag for failure in every for tag in failure.blocking),
            _either(results),
        )
    ]


def _either(options: list[list[FailedCondition]]) -> str:
    if not options:
        return "can never match"

    def need(failure: FailedCondition) -> str:
        blocked = failure.reason.removeprefix("blocked by ")
        return (
            failure.reason.removeprefix("needs ") if blocked == failure.reason else f"no {blocked}"
        )

    parts = [" and ".join(map(need, option)) for option in options]
    return "needs " + " or ".join(
        f"({part})" if len(option) > 1 else part
        for part, option in zip(parts, options, strict=True)
    )


def _leaf_failures(leaf: Leaf, owned: ReadableTags, *, wanted: bool) -> list[FailedCondition]:
    tag = request(leaf.name)
    if leaf.accepts(leaf.measure(owned, tag)) == wanted:
        return []
    if leaf.is_percent or leaf.attribute_in(owned, tag) is not None:
        return [_attribute_failure(leaf, tag, leaf.attribute_in(owned, tag), wanted=wanted)]
    count = owned.count_exact(tag) if leaf.exact else owned.count(tag)
    subject = f"{tag} itself" if leaf.exact else tag.name
    fault: Literal["missing", "blocking"] = "missing" if wanted else "blocking"
    if leaf.comparison:
        comparison = leaf.comparison if wanted else _OPPOSITES[leaf.comparison]
        too_many = comparison in ("<", "<=") or (count > leaf.number and comparison == "==")
        fault = "blocking" if too_many or (count and comparison == "!=") else "missing"
    blocking = () if fault == "missing" else (tag,) if leaf.exact else tuple(owned.filter(tag))
    if leaf.comparison:
        reason = f"needs {_AMOUNTS[comparison]} {leaf.number} {subject} (has {count})"
    elif wanted:
        reason = f"needs {subject}"
    else:
        reason = "blocked by " + " and ".join(map(str, blocking))
    missing = (tag,) if fault == "missing" else ()
    return [FailedCondition(_condition(leaf, wanted=wanted), missing, blocking, reason)]


def _attribute_failure(
    leaf: Leaf, tag: GameplayTag, present: float | None, *, wanted: bool
) -> FailedCondition:
    """An attribute is never ``blocking``, since only a tag that is held can be."""
    words = _AMOUNTS[leaf.comparison if wanted else _OPPOSITES[leaf.comparison]]
    has = "no maximum" if present is None else f"{present:g}{'%' if leaf.is_percent else ''}"
    reason = f"needs {words.replace('fewer', 'less')} {number_text(leaf)} {tag} (has {has})"
    return FailedCondition(_condition(leaf, wanted=wanted), (tag,), (), reason)


def _condition(node: Node, *, wanted: bool) -> str:
    return to_text(node if wanted else Group("none", (node,)))
