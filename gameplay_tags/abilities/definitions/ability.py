"""What an ability is, and the groups that give several the same conditions."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from gameplay_tags.abilities.definitions.amounts import Amount, StoredAmount
from gameplay_tags.abilities.definitions.areas import Area
from gameplay_tags.abilities.definitions.base import Definition, Record, field_table, fields_in_use
from gameplay_tags.abilities.definitions.effect import Effect
from gameplay_tags.abilities.definitions.fields import Stored, declare_field, field_for
from gameplay_tags.abilities.definitions.missile import Missile
from gameplay_tags.abilities.definitions.reaction import GivenNumbers, StoredNumbers
from gameplay_tags.containers import NamedTags
from gameplay_tags.errors import quote
from gameplay_tags.queries import QueryLike, TagQuery, TagRequirements
from gameplay_tags.registry import current_registry
from gameplay_tags.tag import TagLike, TagsLike, is_within, name_of

if TYPE_CHECKING:
    from gameplay_tags.abilities.casts import AbilityPlan, Cast


@dataclass(frozen=True, eq=False, kw_only=True)
class Ability(Definition):
    """An action, such as a spell: it starts, executes after its cast time, may channel, and ends.

    >>> dash = Ability("dash", cost={"Stat.Stamina": 20}, cooldown=cooldown("Cooldown.Dash", 4))

    It is immutable; ``dataclasses.replace`` makes a variant. Actors and saves know it by ``name``.

    Raises:
        RuleError: A field is malformed, or makes no sense with the others.
    """

    _noun: ClassVar[str] = "ability"
    _plan: ClassVar[AbilityPlan | None] = None

    tags: Stored[TagsLike, NamedTags] = declare_field(
        "tags",
        "Identity tags, which other rules (cancels, blocks, tunes) match this ability by.",
        (),
    )
    owned: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Tags that the owner has while the ability is active.", ()
    )
    required: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Tags that the owner must all have to start the ability.", ()
    )
    blocked: Stored[TagsLike, NamedTags] = declare_field(
        "tags",
        "Tags that keep the owner from starting the ability. Gaining one interrupts the cast.",
        (),
    )
    query: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition",
        "A query that the owner must match to start. Gaining a tag that it forbids interrupts the "
        "cast.",
    )
    ongoing: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "A query that the owner must match for the whole cast."
    )
    source: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "A query that the source must match. The source is the owner by default."
    )
    target: Stored[QueryLike | None, TagQuery | None] = declare_field(
        "condition", "A query that the target must match, at the start and again before execution."
    )
    aim: Literal["none", "actor", "point"] = declare_field(
        "choice",
        "What the ability must be aimed at. A target actor also serves as a point.",
        "none",
        ["none", "actor", "point"],
    )
    range: Stored[Amount | None, StoredAmount | None] = declare_field(
        "amount", "The maximum distance from the owner to the target or point."
    )
    friends: Stored[TagLike | None, str | None] = declare_field(
        "tag",
        "A parent tag for teams. Targets allies: actors that share a tag below it with the owner.",
    )
    foes: Stored[TagLike | None, str | None] = declare_field(
        "tag",
        "A parent tag for teams. Targets enemies: actors that have a tag below it, and share none "
        "with the owner.",
    )
    area: Area | None = declare_field(
        "area", "The area of effect. Every valid target inside it gets the effects."
    )
    missile: Missile | None = declare_field(
        "missile", "A projectile that carries target_effects to the target or point."
    )
    cancels: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Starting the ability cancels the owner's casts of abilities with these tags.", ()
    )
    blocks: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "While the ability is active, the owner cannot start abilities with these tags.", ()
    )
    triggers: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "An event with one of these tags, or one below them, activates the ability.", ()
    )
    cost: Stored[Mapping[TagLike, Amount] | Mapping[str, Amount], Mapping[str, StoredAmount]] = (
        declare_field("costs", "How much of each attribute the ability spends when it starts.", {})
    )
    cooldown: Stored[Effect | Iterable[Effect] | None, tuple[Effect, ...]] = declare_field(
        "cooldowns",
        "Cooldown effects that the ability starts. Their tags keep it from starting again.",
        (),
    )
    values: Mapping[str, tuple[float, float]] = declare_field(
        "ranges",
        "The values that a player may pass to the ability, each with its minimum and maximum.",
        {},
    )
    numbers: Stored[GivenNumbers, StoredNumbers] = declare_field(
        "numbers",
        "Named amounts for the formulas of the ability and its effects. A list has one amount per "
        "rank.",
        {},
    )
    cast_time: Stored[Amount, StoredAmount] = declare_field(
        "duration", "Seconds from the start of the cast to its execution (the wind-up).", 0
    )
    channel_time: Stored[Amount, StoredAmount] = declare_field(
        "duration", "Seconds that the cast channels after its execution.", 0
    )
    period: Stored[Amount, StoredAmount] = declare_field(
        "duration", "Seconds between ticks while it channels.", 0
    )
    self_effects: Stored[Effect | Iterable[Effect], tuple[Effect, ...]] = declare_field(
        "effects", "Effects applied to the owner when the ability executes.", ()
    )
    target_effects: Stored[Effect | Iterable[Effect], tuple[Effect, ...]] = declare_field(
        "effects", "Effects applied to the target, or the area, when the ability executes.", ()
    )
    tick_effects: Stored[Effect | Iterable[Effect], tuple[Effect, ...]] = declare_field(
        "effects", "Effects applied to the target, or the area, at each tick of the channel.", ()
    )
    cues: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Cues that burst (play once) when the ability executes.", ()
    )
    active_cues: Stored[TagsLike, NamedTags] = declare_field(
        "tags", "Cues that are on while the ability is active.", ()
    )
    predict: bool = declare_field(
        "flag",
        "Client-side prediction: a player's replica shows the cast before the authority answers.",
        True,
    )
    run: Callable[[Cast], Awaitable[object]] | None = declare_field(
        "coroutine", "An async function that starts at execution. The cast ends when it returns."
    )
    can_pay: Callable[[Cast], object] | None = declare_field(
        "hook", "A hook that returns whether a custom cost can be paid."
    )
    pay: Callable[[Cast], object] | None = declare_field("hook", "A hook that pays a custom cost.")
    on_start: Callable[[Cast], object] | None = declare_field(
        "hook", "Runs when the cast has started."
    )
    on_execute: Callable[[Cast], object] | None = declare_field(
        "hook", "Runs when the cast executes, before its effects."
    )
    on_tick: Callable[[Cast], object] | None = declare_field(
        "hook", "Runs at each tick while it channels."
    )
    on_end: Callable[[Cast], object] | None = declare_field(
        "hook", "Runs when the cast has ended, cancelled or not."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("on_tick", "tick_effects"):
            if getattr(self, name) and not (self.period and self.channel_time):
                raise self._fault(name, "This needs a period and a channel_time.")

    @cached_property
    def owner_query(self) -> TagQuery:
        """``required``, ``blocked``, ``query`` and ``ongoing`` as one query, for an AI's search."""
        query = _both(self.query, self.ongoing)
        return TagRequirements(self.required, self.blocked, query).to_query()


def _as_on_ability(name: str) -> Any:
    return field_for(field_table(Ability)[name])


@dataclass(frozen=True, eq=False)
class AbilityGroup(Record):
    """Shared conditions and ``owned`` tags for every ability with a tag at or below ``identity``.

    >>> spells = AbilityGroup("Ability.Spell", blocked="State.Silenced")
    >>> spells.extend(Ability("fireball", tags="Ability.Spell.Fire")).blocked
    FrozenTagContainer(['State.Silenced'])

    Raises:
        RuleError: A field is malformed.
    """

    _noun: ClassVar[str] = "group"

    identity: TagLike
    _: KW_ONLY
    owned: Stored[TagsLike, NamedTags] = _as_on_ability("owned")
    required: Stored[TagsLike, NamedTags] = _as_on_ability("required")
    blocked: Stored[TagsLike, NamedTags] = _as_on_ability("blocked")
    query: Stored[QueryLike | None, TagQuery | None] = _as_on_ability("query")
    ongoing: Stored[QueryLike | None, TagQuery | None] = _as_on_ability("ongoing")
    source: Stored[QueryLike | None, TagQuery | None] = _as_on_ability("source")
    target: Stored[QueryLike | None, TagQuery | None] = _as_on_ability("target")

    def _title(self) -> str:
        return f"group {quote(name_of(self.identity))}"

    def extend(self, ability: Ability) -> Ability:
        """The ability with the group's fields added, or unchanged if it is not in the group."""
        redirects = current_registry().snapshot.redirects
        root, *names = [redirects.get(n, n) for n in (name_of(self.identity), *ability.tags.names)]
        if not any(is_within(name, root) for name in names):
            return ability
        merged: dict[str, Any] = {}
        for name, kind, value in fields_in_use(self):
            own = getattr(ability, name)
            if kind == "tags":
                merged[name] = dict.fromkeys((*value.names, *own.names))
            else:
                merged[name] = _both(value, own)
        return replace(ability, **merged)


def _both(first: TagQuery | None, second: TagQuery | None) -> TagQuery | None:
    return first & second if first and second else first or second
