"""What the inspector says about the selected actors."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from panda3d.core import ClockObject

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, difference, split_names

from ..scene import TaggedActor
from .lettering import ACCENT, BAD, DIM, GOOD, TEXT, WARNING
from .rows import Look


class Line(NamedTuple):
    look: Look
    tag: gt.GameplayTag | None = None


class Timeline:
    """The recent changes to some actors' explicit tags, for as long as they are followed."""

    def __init__(self) -> None:
        self._followed: dict[TaggedActor, tuple[gt.Subscription, deque[Look]]] = {}

    def follow(self, actors: Collection[TaggedActor]) -> None:
        for actor in self._followed.keys() - actors:
            self._followed.pop(actor)[0].cancel()
        for actor in actors:
            if actor not in self._followed:
                self._followed[actor] = _record(actor.tags)

    def of(self, actor: TaggedActor) -> Sequence[Look]:
        return self._followed[actor][1] if actor in self._followed else ()


def _record(tags: gt.TagCountContainer) -> tuple[gt.Subscription, deque[Look]]:
    changes: deque[Look] = deque(maxlen=40)
    before = {tag: tags.count_exact(tag) for tag in tags}

    def note() -> None:
        nonlocal before
        now, time = (
            {tag: tags.count_exact(tag) for tag in tags},
            ClockObject.get_global_clock().frame_time,
        )
        for tag, delta in difference(before, now).items():
            colour = GOOD if delta > 0 else DIM
            changes.appendleft(Look(f"{delta:+} {tag}", f"at {time:.1f} s", colour, 1))
        before = now

    return tags.on_change(note), changes


def describe(selection: Sequence[TaggedActor], timeline: Timeline) -> list[Line]:
    if not selection:
        return [Line(Look("Choose an actor from the list, or click it in the scene.", colour=DIM))]
    first = selection[0]
    title = first.node.name if len(selection) == 1 else f"{len(selection)} actors"
    lines = [Line(Look(f"Tags of {title}", colour=ACCENT)), *_tags(selection)]
    sections = {
        "Effects": list(_effects(first)),
        "Abilities": list(_abilities(first)),
        "Recent changes": timeline.of(first),
    }
    for heading, looks in sections.items():
        if looks:
            of_whom = f" of {first.node.name}" * (len(selection) > 1)
            lines += map(Line, [Look(heading + of_whom, colour=ACCENT), *looks])
    return lines


def _tags(selection: Sequence[TaggedActor]) -> Iterator[Line]:
    counts: dict[gt.GameplayTag, list[int]] = {}
    explicit: set[gt.GameplayTag] = set()
    stored: Counter[gt.GameplayTag] = Counter()
    for actor in selection:
        explicit.update(actor.tags)
        stored.update(set(filter(None, map(gt.try_request, split_names(actor.node.get_tag(KEY))))))
        for tag in actor.tags.with_parents():
            counts.setdefault(tag, []).append(actor.tags.count(tag))
    grants = selection[0].tags.grants() if len(selection) == 1 else []
    for tag in sorted({*counts, *(link for kept in stored for link in kept.path)}):
        held = counts.get(tag, [])
        mixed = 0 < len(held) < len(selection) or len(set(held)) > 1
        notes = [f"mixed: on {len(held)} of {len(selection)}"] * mixed
        if stored[tag]:
            notes.append("persistent" + f" on {stored[tag]}" * (stored[tag] < len(selection)))
        if holders := [f"{g.source}{' (loose)' * g.loose}" for g in grants if tag in g.counts]:
            notes.append("held by " + ", ".join(holders))
        low, high = min(held, default=0), max(held, default=0)
        text = f"{tag.label}  x{low}" + f"-{high}" * (high > low)
        colour = WARNING if mixed else TEXT if tag in explicit else DIM
        detail = "; ".join(notes) or "implied" * (tag not in explicit)
        yield Line(Look(text, detail, colour, tag.depth), tag)


def _effects(actor: TaggedActor) -> Iterator[Look]:
    for active in actor.abilities.effects if actor.abilities else ():
        left = "endless" if active.time_left == float("inf") else f"{active.time_left:.1f} s left"
        stacks = f"  x{active.stacks}" * (active.stacks > 1)
        yield Look(f"{active}{stacks}", left + ", switched off" * (not active.is_on), depth=1)


def _abilities(actor: TaggedActor) -> Iterator[Look]:
    if (component := actor.abilities) is None:
        return
    for ability in component.abilities:
        try:
            refusal = component.check(ability)
        except Exception as error:  # The game's own cost hook, which may expect a target.
            yield Look(ability.name, repr(error), BAD, 1)
        else:
            verdict = "ready" if refusal is None else str(refusal)
            yield Look(ability.name, verdict, GOOD if refusal is None else TEXT, 1)
