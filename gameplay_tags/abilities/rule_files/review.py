"""Finding rules that load but cannot work. Code can add rules, so unsure cases are skipped."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches
from typing import Any, TypeAlias

from gameplay_tags.abilities.casts import OWN_FIGURES
from gameplay_tags.abilities.definitions import (
    HIT_OCCASIONS,
    PARTS,
    TUNED_FIELDS,
    Ability,
    Attribute,
    Effect,
    Reaction,
    every_modifier,
    fields_in_use,
    formulas_in_description,
    values_read_by,
)
from gameplay_tags.abilities.numbers import ALWAYS_KNOWN
from gameplay_tags.abilities.rule_files.rules import Rules
from gameplay_tags.errors import quote
from gameplay_tags.queries import Leaf, Node, TagQuery
from gameplay_tags.tag import is_within, lineage

Doubt: TypeAlias = tuple[str, str, str, str]
"""An entry's section and name, its field, and what is wrong."""


class Review:
    """Looks through a set of rules. ``elsewhere`` has the tags that the game's other files name."""

    def __init__(self, rules: Rules, elsewhere: Collection[str]) -> None:
        self._rules, self._elsewhere = rules, _with_parents(elsewhere)
        abilities, effects = rules.abilities.values(), rules.effects.values()
        sheets = [*rules.attributes.values(), *(kind.attributes for kind in rules.actors.values())]
        self._attributes = {tag for sheet in sheets for tag in sheet}
        self._held = {name for one in effects for name in (*one.grants.names, *one.tags.names)}
        self._in_auras = {effect.aura.effect for effect in effects if effect.aura}
        reactions = [reaction for effect in effects for reaction in effect.reactions]
        tables = [one.numbers for one in abilities] + [one.numbers for one in effects]
        tables += [one.numbers for one in reactions]
        self._supplied = {name for table in tables for name in table}
        self._supplied |= {name for ability in abilities for name in ability.values}
        self._marks = _with_parents(
            name for effect in effects for _, one in every_modifier(effect) for name in one.marks
        )
        self._identities = {frozenset(_with_parents(one.tags.names)) for one in abilities}
        hitting = {effect.tags.names for effect in effects if effect.changes}
        self._hits = {frozenset(_with_parents(names)) for names in hitting}
        for ability in abilities:
            # A hook may apply any effect on its behalf.
            has_hook = any(kind in ("hook", "coroutine") for _, kind, _ in fields_in_use(ability))
            linked = {one.tags.names for one in ability.linked if isinstance(one, Effect)}
            for names in hitting if has_hook else hitting & linked:
                self._hits.add(frozenset(_with_parents((*names, *ability.tags.names))))

    def doubts(self) -> Iterator[Doubt]:
        for name, ability in self._rules.abilities.items():
            yield from (("ability", name, *doubt) for doubt in self._of_ability(ability))
        for name, effect in self._rules.effects.items():
            yield from (("effect", name, *doubt) for doubt in self._of_effect(effect))
        for name, kind in self._rules.actors.items():
            for message in filter(None, map(_base_past_max, kind.attributes.items())):
                yield "actor", name, "attributes", message

    def _of_ability(self, ability: Ability) -> Iterator[tuple[str, str]]:
        for name in ability.required.names:
            if any(is_within(name, blocked) for blocked in ability.blocked.names):
                yield "required", f"It requires {quote(name)}, which it is also blocked by."
        if _is_longer(ability.period, ability.channel_time) and ability.channel_time:
            yield "period", "It is longer than the channel_time, so it never ticks."
        for name in filter(self._is_no_attribute, ability.cost):
            yield "cost", f"{quote(name)} is no attribute of any actor."
        effects = (
            *ability.self_effects,
            *ability.target_effects,
            *ability.tick_effects,
            *ability.cooldown,
        )
        yield from self._typos(ability, {*ability.numbers, *ability.values}, effects)

    def _of_effect(self, effect: Effect) -> Iterator[tuple[str, str]]:
        is_prolonged = effect.refresh == "extend" or effect.expire == "one"
        may_last_longer = effect.tick_on_apply or is_prolonged or effect in self._in_auras
        if _is_longer(effect.period, effect.duration) and not may_last_longer:
            yield "period", "It is longer than the duration, so it never ticks."
        for field, modifier in every_modifier(effect):
            # A modifier still applies if its attribute is defined later, but a change is lost.
            name = modifier.attribute
            if (field == "changes" or name in self._held) and self._is_no_attribute(name):
                yield field, f"{quote(name)} is no attribute of any actor."
            if self._never_matches(modifier.against, self._hits):
                yield field, f"No hit has tags that match {quote(str(modifier.against))}."
        for reaction in effect.reactions:
            candidates = self._identities if reaction.on == "cast" else self._hits
            if reaction.on in (*HIT_OCCASIONS, "cast") and self._never_matches(
                reaction.against, candidates
            ):
                yield "reactions", f"Nothing has tags that match {quote(str(reaction.against))}."
            for _, message in self._typos(
                reaction, {*reaction.numbers, *effect.numbers}, reaction.apply
            ):
                yield "reactions", message
        for one in effect.tunes:
            known = {*TUNED_FIELDS, *self._supplied}
            if one.number not in known and (meant := _meant(one.number, known)):
                yield "tunes", f"No ability has {quote(one.number)}. Did you mean {quote(meant)}?"
            if self._never_matches(one.of, self._identities):
                yield "tunes", f"No ability has tags that match {quote(str(one.of))}."
            elif self._is_only_on_other_abilities(one.number, one.of):
                yield (
                    "tunes",
                    f"No ability that matches {quote(str(one.of))} has {quote(one.number)}.",
                )
        yield from self._typos(effect, set(effect.numbers), ())

    def _typos(
        self, record: Ability | Effect | Reaction, supplied: set[str], effects: Iterable[Effect]
    ) -> Iterator[tuple[str, str]]:
        reads = [(field, name, "") for field, name in _values_read_in(record)]
        for effect in effects:
            reads += [("numbers", name, effect.name) for _, name in _values_read_in(effect)]
        unread = supplied - {name for _, name, _ in reads}
        for field, name, reader in dict.fromkeys(reads):
            known = {*supplied, *ALWAYS_KNOWN, *(OWN_FIGURES if field == "description" else ())}
            if name not in known and (
                meant := _meant(name, unread if name in self._supplied else known)
            ):
                who = f"The effect {quote(reader)}" if reader else "A formula"
                yield (
                    field,
                    f"{who} reads {quote(name)}, but is given {quote(meant)}. One is misspelt.",
                )

    def _is_only_on_other_abilities(self, number: str, query: TagQuery | None) -> bool:
        having = [one for one in self._rules.abilities.values() if number in one.numbers]
        identities = {frozenset(_with_parents(one.tags.names)) for one in having}
        return number not in TUNED_FIELDS and self._never_matches(query, identities)

    def _is_no_attribute(self, name: str) -> bool:
        if name in self._attributes:
            return False
        return name in self._held or (bool(self._attributes) and name not in self._elsewhere)

    def _never_matches(
        self, query: TagQuery | None, candidates: Collection[frozenset[str]]
    ) -> bool:
        if query is None or not candidates:
            return False
        optional = self._marks | self._elsewhere if query.names else set()
        return not any(True in _answers(query.tree, held, optional) for held in candidates)


def _answers(node: Node, held: frozenset[str], optional: set[str]) -> set[bool]:
    """The results that a query can give for ``held`` plus any of the ``optional`` tags."""
    if isinstance(node, Leaf):
        if node.comparison or node.exact or node.name in optional:
            return {True, False}
        return {node.name in held}
    answers = [_answers(child, held, optional) for child in node.children]
    decides = node.kind != "all"
    found = {decides} if any(decides in one for one in answers) else set()
    if all((not decides) in one for one in answers):
        found.add(not decides)
    return {not one for one in found} if node.kind == "none" else found


def _values_read_in(record: Any) -> Iterator[tuple[str, str]]:
    for field, kind, value in fields_in_use(record):
        amounts: list[object] = [value]
        if kind == "description":
            amounts = [*formulas_in_description(value)]
        elif kind in PARTS:
            amounts = [part for _, _, part in fields_in_use(value)]
        elif kind == "area":
            amounts = [value.size, value.spread, value.most]
        elif kind in ("modifiers", "tunes"):
            amounts = [part for one in value for part in (one.amount, getattr(one, "chance", None))]
        elif kind in ("costs", "numbers"):
            amounts = [
                part for one in value.values() for part in (one if kind == "numbers" else [one])
            ]
        yield from ((field, name) for name in values_read_by(amounts))
        for reaction in value if kind == "reactions" and isinstance(record, Effect) else ():
            own = reaction.numbers
            yield from ((field, name) for _, name in _values_read_in(reaction) if name not in own)


def _meant(name: str, known: Iterable[str]) -> str | None:
    """The known name that this may be a typo of. ``damage2`` and ``damage_low`` are not typos."""

    def is_variant(other: str) -> bool:
        short, long = sorted((name, other), key=len)
        is_numbered = short.rstrip("0123456789") == long.rstrip("0123456789")
        return is_numbered or long.startswith(short + "_") or long.endswith("_" + short)

    by_lower = {one.lower(): one for one in sorted(known) if not is_variant(one)}
    close = get_close_matches(name.lower(), by_lower, 1, 0.8)
    return by_lower[close[0]] if close else None


def _is_longer(period: object, duration: object) -> bool:
    return isinstance(period, float) and isinstance(duration, float) and period > duration


def _base_past_max(named: tuple[str, Attribute]) -> str | None:
    tag, one = named
    if isinstance(one.base, float) and isinstance(one.max, float) and one.base > one.max:
        return f"{quote(tag)} starts at {one.base:g}, which is above its max of {one.max:g}."
    return None


def _with_parents(names: Iterable[str]) -> set[str]:
    return {part for name in names for part in lineage(name)}
