"""What a player asks of the authority, how that is checked, and the answer."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Final, Literal, Self, get_args

from gameplay_tags.abilities import (
    Ability,
    AbilityComponent,
    Cast,
    Formula,
    Reason,
    Refusal,
    RuleError,
    as_point,
)
from gameplay_tags.diagnostics import log
from gameplay_tags.errors import ArgumentTypeError, ArgumentValueError, WireError, printable, quote
from gameplay_tags.limits import MAX_PACKET_BYTES
from gameplay_tags.tag import try_request
from gameplay_tags.wire.parts import Writer, reading

Verb = Literal["activate", "release", "cancel", "aim"]

_REQUEST: Final = b"\x05"
_ANSWER: Final = b"\x06"
_MOST_REQUEST_BYTES: Final = 1024
_FURTHEST: Final = 1e30
"""Beyond this, a node's position would not be finite."""
_NO_POINT: Final = Refusal(Reason.MISSING, "Needs a point.", (), "target")
_VERBS: tuple[Verb, ...] = get_args(Verb)
_REASONS = tuple(Reason)
_SUBJECTS: Final = ("owner", "source", "target")


@dataclass(frozen=True, slots=True)
class Request:
    """One thing that a player asks its actor to do.

    Raises:
        ArgumentTypeError: The ability is not a name, or the values are not numbers by name.
        ArgumentValueError: The verb is unknown, or a value or the point is not finite.
    """

    verb: Verb
    """Whether to "activate", "release", "cancel", or "aim" an active cast at another point."""
    ability: str
    """The name of the ability."""
    target: int | str | None = None
    """The target actor's number or name, the same one that updates use."""
    values: Mapping[str, float] = field(default_factory=dict)
    """Numbers for the ability. Only the names in the ability's ``values`` are allowed."""
    point: tuple[float, float, float] | None = None
    """Where it is aimed."""

    def __post_init__(self) -> None:
        if self.verb not in _VERBS:
            raise ArgumentValueError(f"Expected one of {_VERBS}, not {self.verb!r}.")
        if not isinstance(self.ability, str):
            raise ArgumentTypeError(f"Expected a name, not {type(self.ability).__name__}.")
        if not isinstance(self.values, Mapping) or not all(
            isinstance(name, str) and isinstance(value, (int, float))
            for name, value in self.values.items()
        ):
            raise ArgumentTypeError('Expected values such as {"charge": 2}.')
        for name, value in self.values.items():
            if not abs(value) < 1e308:
                raise ArgumentValueError(f"The value {quote(name)} must be finite.")
        if self.point is not None:
            object.__setattr__(self, "point", as_point(self.point))

    def encode(self) -> bytes:
        """The packet. Names go as text, so that no reload can change what was asked.

        Raises:
            WireError: It would pass 1 KiB.
        """
        out = Writer(_REQUEST)
        out.count(_VERBS.index(self.verb))
        out.text(self.ability)
        out.actor(self.target)
        out.count(len(self.values))
        for name, value in self.values.items():
            out.text(name)
            out.number(value)
        for coordinate in self.point or ():
            out.number(coordinate)
        return out.finish("request", _MOST_REQUEST_BYTES)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        """The request in a packet's ``data``.

        Raises:
            WireError: The packet is malformed, or over 1 KiB.
        """
        with reading(data, _REQUEST, "a request", _MOST_REQUEST_BYTES) as read:
            verb, ability, target = read.count(), read.text(), read.actor()
            values = {read.text(): read.number() for _ in read.each()}
            has_point = read.at < len(read.data)
            point = (read.number(), read.number(), read.number()) if has_point else None
        numbers = {name: n for name, n in values.items() if n is not None and abs(n) < 1e308}
        if verb >= len(_VERBS) or len(numbers) < len(values):
            raise WireError("The request has an unknown verb, or a value that is no number.")
        if not all(one is not None and abs(one) < _FURTHEST for one in point or ()):
            raise WireError("The request has a point that is no number, or is too far away.")
        return cls(_VERBS[verb], ability, target, numbers, point)  # type: ignore[arg-type]


def serve(
    request: Request,
    actor: AbilityComponent,
    find_actor: Callable[[int | str], AbilityComponent | None],
    check: Callable[[Request, AbilityComponent | None], Refusal | str | None] | None = None,
) -> Cast | Refusal:
    """Check a request and carry it out. What a hook or a listener raises is logged, not raised.

    The actor must have the ability, the target must exist, and each value must be one that the
    ability lists, within its range. An ability with ``triggers`` can only be released. The caller
    must check who is asking, and limit how often.

    Args:
        request: What was asked.
        actor: The authority's component that is to do it.
        find_actor: Gives the component for the request's target, or None.
        check: The game's own validation. It gets the request and its target. It returns None to
            allow the request, or a ``Refusal`` or a message to refuse it.

    Returns:
        The cast that was started, released, cancelled or aimed, or else why not.
    """
    target = None if request.target is None else find_actor(request.target)
    touched: list[Cast] = []
    try:
        refusal = _refusal_of(request, actor, target)
        if refusal is None and check is not None:
            refusal = _as_refusal(check(request, target))
        if refusal is not None:
            return refusal
        if request.verb == "activate":
            with actor.on_cast(started=touched.append):
                return actor.activate(
                    request.ability, target, point=request.point, values=request.values
                )
        touched += [cast for cast in actor.casts if cast.ability.name == request.ability]
        if not touched:
            return Refusal(Reason.MISSING, "Not active.")
        if request.verb == "release":
            actor.release(request.ability)
        elif request.verb == "aim":
            refusal = _NO_POINT if request.point is None else touched[0].aim_at(request.point)
            return touched[0] if refusal is None else refusal
        else:
            touched[0].cancel()
    except RuleError as error:  # A formula lacks a value, or has no result with the one given.
        log(logging.WARNING, "Refused a request. %s", error)
        return Refusal(Reason.BLOCKED, str(error))
    except Exception as error:
        log(logging.ERROR, "A request for %s failed.", quote(request.ability), error=error)
    return touched[0] if touched else Refusal(Reason.BLOCKED, "It failed on the authority.")


def _as_refusal(answer: object) -> Refusal | None:
    if answer is None or isinstance(answer, Refusal):
        return answer
    if isinstance(answer, str):
        return Refusal(Reason.BLOCKED, answer)
    raise ArgumentTypeError(
        f"check_request gave {answer!r}. Give None to allow a request, or a sentence to refuse it."
    )


def _refusal_of(
    request: Request, actor: AbilityComponent, target: AbilityComponent | None
) -> Refusal | None:
    if actor.is_closed:
        return Refusal(Reason.ENDED, "The actor has ended.")
    ability = next((one for one in actor.abilities if one.name == request.ability), None)
    if ability is None:
        return Refusal(Reason.MISSING, f"Does not have {printable(request.ability)}.")
    if ability.newest.triggers and request.verb != "release":
        return Refusal(Reason.BLOCKED, f"{quote(ability.name)} is started by events.")
    if request.target is not None and (target is None or target.is_closed):
        return Refusal(Reason.MISSING, "The target is gone.", (), "target")
    ranges = ability.newest.values
    for name, value in request.values.items():
        if name not in ranges:
            return Refusal(Reason.BLOCKED, f"{quote(ability.name)} takes no value {quote(name)}.")
        low, high = ranges[name]
        if not low <= value <= high:
            message = f"{quote(name)} must be from {low:g} to {high:g}, not {value:g}."
            return Refusal(Reason.BLOCKED, message)
    return _refusal_of_omission(request, ability.newest) if request.verb == "activate" else None


def _refusal_of_omission(request: Request, ability: Ability) -> Refusal | None:
    """Refuse a request that omits a value that a cooldown may read.

    A hook may supply the value, but a player must not gain by leaving it out.
    """
    formulas = [one.duration for one in ability.cooldown if isinstance(one.duration, Formula)]
    formulas += [f for some in ability.numbers.values() for f in some if isinstance(f, Formula)]
    missing = ability.values.keys() - request.values.keys() - ability.numbers.keys()
    for one in [one for formula in formulas for one in formula.inputs] if ability.cooldown else ():
        if one.whose == "values" and one.name in missing:
            return Refusal(
                Reason.MISSING, f"{quote(ability.name)} needs the value {quote(one.name)}."
            )
    return None


def encode_answer(answer: Cast | Refusal) -> bytes:
    """The packet for the ``answer`` that ``serve`` gave. Send it before the cast's update."""
    out = Writer(_ANSWER)
    if isinstance(answer, Cast):
        out.count(0)
        out.count(answer.id)
    else:
        out.count(1 + _REASONS.index(answer.reason))
        out.count(_SUBJECTS.index(answer.subject))
        out.text(answer.message)
        out.count(len(answer.tags))
        for tag in answer.tags:
            out.text(str(tag))
        out.number(answer.needed)
        out.number(answer.available)
    return out.finish("answer", MAX_PACKET_BYTES)


def decode_answer(data: bytes) -> int | Refusal:
    """From a packet's ``data``, the ``id`` of the cast, or the refusal.

    Raises:
        WireError: The packet is malformed.
    """
    with reading(data, _ANSWER, "an answer", MAX_PACKET_BYTES) as read:
        if not (reason := read.count()):
            return read.count()
        if reason > len(_REASONS) or (subject := read.count()) >= len(_SUBJECTS):
            raise WireError("The answer has a reason that this release does not know.")
        message = printable(read.text())
        tags = tuple(filter(None, [try_request(read.text()) for _ in read.each()]))
        needed, available = read.number(), read.number()
        return Refusal(_REASONS[reason - 1], message, tags, _SUBJECTS[subject], needed, available)


class RateLimit:
    """A token-bucket rate limiter. The defaults suit one player's requests.

    Args:
        per_second: How many tokens it regains each second.
        burst: The most tokens that it holds. It starts full.
    """

    def __init__(self, per_second: float = 30, burst: float = 60) -> None:
        self._per_second, self._burst = per_second, burst
        self._left = burst
        self._refilled_at: float | None = None

    def allow(self, now: float) -> bool:
        """Spend a token, or return False if there is none. ``now`` is in monotonic seconds."""
        passed = 0.0 if self._refilled_at is None else now - self._refilled_at
        self._left = min(self._burst, self._left + passed * self._per_second)
        self._refilled_at = now
        if self._left < 1:
            return False
        self._left -= 1
        return True

    def charge(self, amount: float) -> None:
        """Spend an extra ``amount`` of tokens on costly work. ``allow`` fails while in debt."""
        self._left -= amount
