"""What the inspector says about the selected actors."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from panda3d.core import ClockObject

import gameplay_tags as gt
from gameplay_tags.adapter import difference, split_names
from panda_integration.editor.hit_log import HitLog
from panda_integration.editor.labels import label_of, name_of_owner
from panda_integration.editor.lettering import ACCENT, BAD, DIM, GOOD, TEXT, WARNING
from panda_integration.editor.rows import Look
from panda_integration.scene import TaggedActor, stored_text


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

    def note(_: object) -> None:
        nonlocal before
        now, time = (
            {tag: tags.count_exact(tag) for tag in tags},
            ClockObject.get_global_clock().frame_time,
        )
        for tag, delta in difference(before, now).items():
            colour = GOOD if delta > 0 else DIM
            changes.appendleft(Look(f"{delta:+} {tag}", f"at {time:.1f} s", colour, 1))
        before = now

    return tags.observe(note), changes


def describe(selection: Sequence[TaggedActor], timeline: Timeline, hits: HitLog) -> list[Line]:
    if not selection:
        return [Line(Look("Choose an actor from the list, or click it in the scene.", colour=DIM))]
    first = selection[0]
    title = label_of(first) if len(selection) == 1 else f"{len(selection)} actors"
    lines = [Line(Look(f"Tags of {title}", colour=ACCENT)), *_tags(selection)]
    sections = {
        "Recent hits": list(_hits(first, hits)),
        "Attributes": list(_attributes(first)),
        "Effects": list(_effects(first)),
        "Abilities": list(_abilities(first)),
        "Recent changes": timeline.of(first),
    }
    for heading, looks in sections.items():
        if looks:
            of_whom = f" of {label_of(first)}" if len(selection) > 1 else ""
            lines += map(Line, [Look(heading + of_whom, colour=ACCENT), *looks])
    return lines


def _tags(selection: Sequence[TaggedActor]) -> Iterator[Line]:
    counts: dict[gt.GameplayTag, list[int]] = {}
    explicit: set[gt.GameplayTag] = set()
    stored: Counter[gt.GameplayTag] = Counter()
    for actor in selection:
        explicit.update(actor.tags)
        stored.update(set(filter(None, map(gt.try_request, split_names(stored_text(actor.node))))))
        for tag in actor.tags.with_parents():
            counts.setdefault(tag, []).append(actor.tags.count(tag))
    grants = selection[0].tags.grants() if len(selection) == 1 else []
    for tag in sorted({*counts, *(above for kept in stored for above in kept.path)}):
        held = counts.get(tag, [])
        mixed = 0 < len(held) < len(selection) or len(set(held)) > 1
        notes = [f"mixed: on {len(held)} of {len(selection)}"] if mixed else []
        if stored[tag]:
            on_all = stored[tag] == len(selection)
            notes.append("persistent" if on_all else f"persistent on {stored[tag]}")
        if holders := [_holder(grant) for grant in grants if tag in grant.counts]:
            notes.append("held by " + ", ".join(holders))
        low, high = min(held, default=0), max(held, default=0)
        text = f"{tag.label}  x{low}-{high}" if high > low else f"{tag.label}  x{low}"
        colour = WARNING if mixed else TEXT if tag in explicit else DIM
        detail = "; ".join(notes) or ("" if tag in explicit else "implied")
        yield Line(Look(text, detail, colour, tag.depth), tag)


def _holder(grant: gt.Grant) -> str:
    return f"{grant.source} (loose)" if grant.loose else str(grant.source)


def _hits(actor: TaggedActor, log: HitLog) -> Iterator[Look]:
    for hit, time, source, target in log.of(actor.abilities) if actor.abilities else ():
        summary, *steps = hit.explain().splitlines()
        is_taken = hit.target is actor.abilities
        who = (f"Taken from {source}" if source else "Taken") if is_taken else f"Dealt to {target}"
        if hit.killed:
            who = f"Killed by {source or hit.effect}" if is_taken else f"Killed {target}"
        colour = BAD if is_taken and hit.raw < 0 else GOOD if hit.raw > 0 else TEXT
        yield Look(who, f"at {time:.1f} s", colour, 1)
        yield Look(summary, depth=2)
        if len(steps) > 1:
            yield from (Look(step.strip(), colour=DIM, depth=2) for step in steps)


def _attributes(actor: TaggedActor) -> Iterator[Look]:
    if (component := actor.abilities) is None:
        return
    for tag in component.attributes:
        value, *parts = component.attributes.explain(tag).splitlines()
        yield Look(value, depth=1)
        yield from (Look(part.strip(), colour=DIM, depth=2) for part in parts)


def _effects(actor: TaggedActor) -> Iterator[Look]:
    for active in actor.abilities.effects if actor.abilities else ():
        left = "endless" if active.time_left == float("inf") else f"{active.time_left:.1f} s left"
        stacks = f"  x{active.stacks}" if active.stacks > 1 else ""
        notes = [left] if active.is_on else [left, "switched off"]
        if source := name_of_owner(active.source and active.source.owner):
            notes.append(f"from {source}")
        yield Look(f"{active}{stacks}", ", ".join(notes), depth=1)


def _abilities(actor: TaggedActor) -> Iterator[Look]:
    if (component := actor.abilities) is None:
        return
    for ability in component.abilities:
        try:
            refusal = component.status(ability).refusal
        except Exception as error:  # The game's own cost hook, which may expect a target.
            yield Look(ability.name, repr(error), BAD, 1)
        else:
            verdict = "ready" if refusal is None else str(refusal)
            yield Look(ability.name, verdict, GOOD if refusal is None else TEXT, 1)
