"""Abilities and effects as immutable definitions. They may name tags that load later."""

from __future__ import annotations

import enum
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Final

from ..errors import ArgumentTypeError, GameplayTagError, quote
from ..queries import QueryLike, TagQuery, TagRequirements, as_query
from ..tag import TagLike, TagsLike, check_name, each, name_of
from .errors import RuleError

if TYPE_CHECKING:
    from .casts import Cast
    from .effects import ActiveEffect

ENDLESS: Final = math.inf
SHORTEST: Final = 0.001


class Refresh(enum.Enum):
    """What another stack does to the time that is left."""

    RESET = "reset"
    KEEP = "keep"
    EXTEND = "extend"


def _names(tags: TagsLike) -> tuple[str, ...]:
    return tuple(check_name(name_of(tag)) for tag in each(tags))


def _condition(condition: QueryLike | TagRequirements | None) -> TagQuery | None:
    if isinstance(condition, TagRequirements):
        return condition.to_query()
    return None if condition is None else as_query(condition)


def _seconds(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        raise ArgumentTypeError(f"Expected seconds as a number, not {value!r}.")
    if not (value == 0 or value >= SHORTEST):
        raise RuleError(f"Expected 0, or at least {SHORTEST} seconds, not {value!r}.")
    return float(value)


def _stack_limit(value: object) -> object:
    if value is not None and (type(value) is not int or not 1 <= value <= 1_000_000):
        raise RuleError(f"Expected a whole number from 1 to 1,000,000, not {value!r}.")
    return value


def _effects(effects: Effect | Sequence[Effect]) -> tuple[Effect, ...]:
    listed = (effects,) if isinstance(effects, Effect) else tuple(effects)
    if not all(isinstance(effect, Effect) for effect in listed):
        raise ArgumentTypeError("Expected Effect definitions.")
    return listed


def _cooldown(effect: object) -> object:
    if effect is not None and not (isinstance(effect, Effect) and effect.grants):
        raise RuleError("A cooldown is an effect that grants a tag. See cooldown().")
    return effect


def _hook(hook: object) -> object:
    if hook is not None and not callable(hook):
        raise ArgumentTypeError(f"Expected a function, not {type(hook).__name__}.")
    return hook


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return MappingProxyType({key: _frozen(item) for key, item in value.items()})
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _data(value: object) -> object:
    if not isinstance(value, Mapping):
        raise ArgumentTypeError(f"Expected a table, not {type(value).__name__}.")
    return _frozen(value)


_KINDS: Final[Mapping[str, Callable[[Any], object]]] = {
    "tags": _names,
    "condition": _condition,
    "seconds": _seconds,
    "stacks": _stack_limit,
    "refresh": Refresh,
    "effects": _effects,
    "cooldown": _cooldown,
    "hook": _hook,
    "data": _data,
}


def _field(kind: str, default: Any = None) -> Any:
    return field(default_factory=lambda: default, metadata={"kind": kind}, repr=False)


@dataclass(frozen=True, eq=False)
class Definition:
    """What abilities and effects share."""

    name: str
    _: KW_ONLY
    tags: TagsLike = _field("tags", ())
    """Its identity: what other rules match it by."""
    data: Mapping[str, Any] = _field("data", {})
    """The game's own numbers, such as damage or mana, for its hooks."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise RuleError(f"A definition needs a name, not {self.name!r}.")
        for name, kind in self.field_kinds().items():
            try:
                object.__setattr__(self, name, _KINDS[kind](getattr(self, name)))
            except (GameplayTagError, TypeError, ValueError, OverflowError) as error:
                raise self.fault(name, str(error)) from None

    @classmethod
    def field_kinds(cls) -> dict[str, str]:
        return {one.name: one.metadata["kind"] for one in fields(cls) if one.metadata}

    def fault(self, field_name: str, message: str) -> RuleError:
        kind = type(self).__name__.lower()
        return RuleError(f"{kind} {quote(self.name)}, field {quote(field_name)}: {message}")

    def names_by_field(self) -> dict[str, tuple[str, ...]]:
        """The tag names that each field mentions."""
        return {
            name: value if kind == "tags" else value.names
            for name, kind in self.field_kinds().items()
            if kind in ("tags", "condition") and (value := getattr(self, name))
        }

    @cached_property
    def linked_effects(self) -> tuple[Effect, ...]:
        """The effects that it can apply, directly or through others."""
        direct = [
            effect
            for name, kind in self.field_kinds().items()
            if kind in ("effects", "cooldown")
            for effect in _effects(getattr(self, name) or ())
        ]
        return tuple(
            dict.fromkeys(one for effect in direct for one in (effect, *effect.linked_effects))
        )

    @cached_property
    def tag_names(self) -> tuple[str, ...]:
        """Every tag name that using it may need."""
        by_field = [one.names_by_field() for one in (self, *self.linked_effects)]
        return tuple(dict.fromkeys(n for one in by_field for names in one.values() for n in names))


@dataclass(frozen=True, eq=False, kw_only=True)
class Effect(Definition):
    """Something that happens to an actor: at once, for a time, in ticks, or until it is removed."""

    duration: float = _field("seconds", 0)
    """Seconds. 0 is instant, and ``ENDLESS`` lasts until it is removed."""
    period: float = _field("seconds", 0)
    grants: TagsLike = _field("tags", ())
    """Held while it is switched on, once for each stack."""
    requires: QueryLike | TagRequirements | None = _field("condition")
    """What the target must match for it to apply."""
    ongoing: QueryLike | TagRequirements | None = _field("condition")
    """While the target does not match, it is switched off; its time still runs."""
    ends_when: QueryLike | TagRequirements | None = _field("condition")
    removes: TagsLike = _field("tags", ())
    """Ends the target's effects whose identity or granted tags are at or below these."""
    immunity: QueryLike | TagRequirements | None = _field("condition")
    """While it is on, refuses effects whose identity and granted tags match."""
    max_stacks: int | None = _field("stacks")
    """With a limit, applying it again adds a stack. With none, each application stands alone."""
    refresh: Refresh | str = _field("refresh", Refresh.RESET)
    at_max_stacks: Sequence[Effect] = _field("effects", ())
    on_apply: Callable[[ActiveEffect], object] | None = _field("hook")
    on_tick: Callable[[ActiveEffect], object] | None = _field("hook")
    on_remove: Callable[[ActiveEffect], object] | None = _field("hook")

    def __post_init__(self) -> None:
        super().__post_init__()
        lasting = "period grants ongoing ends_when immunity max_stacks on_remove"
        for name in lasting.split() if not self.duration else ():
            if getattr(self, name):
                raise self.fault(name, "An instant effect cannot have this. Give it a duration.")
        if self.on_tick and not self.period:
            raise self.fault("on_tick", "This needs a period.")
        if self.at_max_stacks and not self.max_stacks:
            raise self.fault("at_max_stacks", "This needs max_stacks.")


@dataclass(frozen=True, eq=False, kw_only=True)
class Ability(Definition):
    """Something that an actor does: it starts, executes after its cast time, channels, and ends."""

    owned: TagsLike = _field("tags", ())
    """Held by the owner while it is active."""
    required: TagsLike = _field("tags", ())
    blocked: TagsLike = _field("tags", ())
    """The owner may hold none of these. Gaining one interrupts it."""
    query: QueryLike | TagRequirements | None = _field("condition")
    """A further condition on the owner. Gaining a tag that it forbids interrupts too."""
    source: QueryLike | TagRequirements | None = _field("condition")
    target: QueryLike | TagRequirements | None = _field("condition")
    cancels: TagsLike = _field("tags", ())
    """Starting it cancels the owner's active abilities with these identity tags."""
    blocks: TagsLike = _field("tags", ())
    """While it is active, the owner cannot start abilities with these identity tags."""
    triggers: TagsLike = _field("tags", ())
    """An event with one of these tags, or one below them, activates it."""
    cooldown: Effect | None = _field("cooldown")
    cast_time: float = _field("seconds", 0)
    channel_time: float = _field("seconds", 0)
    period: float = _field("seconds", 0)
    self_effects: Sequence[Effect] = _field("effects", ())
    target_effects: Sequence[Effect] = _field("effects", ())
    can_pay: Callable[[Cast], object] | None = _field("hook")
    pay: Callable[[Cast], object] | None = _field("hook")
    on_start: Callable[[Cast], object] | None = _field("hook")
    on_execute: Callable[[Cast], object] | None = _field("hook")
    on_tick: Callable[[Cast], object] | None = _field("hook")
    on_end: Callable[[Cast], object] | None = _field("hook")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.on_tick and not (self.period and self.channel_time):
            raise self.fault("on_tick", "This needs a period and a channel_time.")

    @cached_property
    def owner_query(self) -> TagQuery:
        """``required``, ``blocked`` and ``query`` as one."""
        return TagRequirements(self.required, self.blocked, _condition(self.query)).to_query()


def query_of(condition: object) -> TagQuery | None:
    """A condition field as it is stored."""
    return condition if isinstance(condition, TagQuery) else None


def cooldown(tag: TagLike, seconds: float) -> Effect:
    """The usual cooldown: an effect, named after its tag, that grants the tag for a time."""
    return Effect(name_of(tag), duration=seconds, grants=tag)
