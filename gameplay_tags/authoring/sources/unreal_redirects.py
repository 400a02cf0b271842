"""Filters bad redirects as Unreal does: report each, and keep the rest."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping

from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.limits import MAX_REDIRECTS
from gameplay_tags.tag import TagRedirect


def sift_redirects(
    redirects: Iterable[TagRedirect],
    tags: Container[str],
    settled: Mapping[str, str],
    notes: list[Problem],
) -> list[TagRedirect]:
    """The redirects that our rules allow. ``settled`` are from other files, and take priority."""
    targets, first = dict(settled), dict[str, TagRedirect]()
    repeats = []
    for redirect in redirects:
        if redirect.old in targets:
            repeats.append(redirect)
        else:
            targets[redirect.old], first[redirect.old] = redirect.new, redirect
        if len(first) > MAX_REDIRECTS:
            message = f"There are more than {MAX_REDIRECTS:,} redirects, which is the limit."
            raise RegistryError.at(redirect.source, redirect.line, message)

    def drop(redirect: TagRedirect, why: str) -> None:
        message = (
            f"Dropped the redirect from {quote(redirect.old)} to {quote(redirect.new)}: {why}."
        )
        notes.append(Problem(redirect.source, redirect.line, message))

    ends = _ends(targets, tags)
    for redirect in repeats:
        if ends.get(redirect.new, redirect.new) != ends[redirect.old]:
            drop(redirect, f"it already leads to {quote(targets[redirect.old])}")
    kept = []
    for redirect in first.values():
        if redirect.old in tags:
            drop(redirect, "the old name is still a tag")
        elif (end := ends[redirect.old]) is None:
            drop(redirect, "it leads in a circle")
        else:  # Unreal follows a chain past a name that is still a tag, where ours would stop.
            kept.append(redirect._replace(new=end) if redirect.new in tags else redirect)
    return kept


def _ends(targets: Mapping[str, str], tags: Container[str]) -> dict[str, str | None]:
    """Where each chain ends. A circle ends at a tag that is in it, if there is one."""
    ends: dict[str, str | None] = {}
    for name in targets:
        chain: list[str] = []
        seen = set()
        while name in targets and name not in ends and name not in seen:
            chain.append(name)
            seen.add(name)
            name = targets[name]
        end = ends.get(name, name)
        if name in seen:
            circle = chain[chain.index(name) :]
            end = next((one for one in circle if one in tags), None)
            ends.update({one: one for one in circle if one in tags})
        for one in chain:
            ends.setdefault(one, end)
    return ends
