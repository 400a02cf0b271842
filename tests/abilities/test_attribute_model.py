"""Attributes beside a naive model, under stacking, switching, expiry and failing hooks."""

import contextlib
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gameplay_tags.abilities import (
    AbilityComponent,
    AbilitySystem,
    Effect,
    add,
    multiply,
    override,
    percent,
)
from tests.abilities.fights import HEALTH, MAX_HEALTH, SPEED, STATS, VITALITY

# Each is (name, seconds, most stacks, the switch that turns it off, modifiers, change of health).
# A modifier is (attribute, operation, amount, the switch that it needs).
SPECS = [
    ("haste", 3, 3, None, [(SPEED, percent, 30, None)], 0),
    ("boots", 5, None, "State", [(SPEED, add, 1.5, None), (SPEED, multiply, 1.1, "Team")], 0),
    ("root", 2, 1, None, [(SPEED, override, 0, "State")], 0),
    ("rush", 1, None, "Team", [(SPEED, override, 12, None)], 0),
    ("vigour", 4, 2, "State", [(VITALITY, add, 3, None)], 25),
    ("curse", 3, 4, None, [(VITALITY, multiply, 0.5, "Team"), (SPEED, percent, -40, None)], -10),
    ("frail", 2, None, None, [(HEALTH, add, -40, None)], -45),
]
SWITCHES = {"State": "State.Stun", "Team": "Team.Enemy"}
HOOKS = dict.fromkeys(["on_apply", "on_remove"], lambda _: 1 / 0)
EFFECTS = [
    Effect(
        name,
        duration=seconds,
        max_stacks=most,
        ongoing=off and f"!{SWITCHES[off]}",
        modifiers=[
            make(tag, amount, when=SWITCHES.get(when)) for tag, make, amount, when in modifiers
        ],
        changes=add(HEALTH, change),
        **(HOOKS if number % 2 else {}),
    )
    for number, (name, seconds, most, off, modifiers, change) in enumerate(SPECS)
]


class Model:
    """A list of buffs, and every value worked out from nothing each time."""

    def __init__(self):
        self.buffs, self.held, self.health, self.applied = [], set(), 100, 0

    def value(self, attribute, base):
        found = {add: [], percent: [], multiply: [], override: []}
        for buff in sorted(self.buffs, key=lambda buff: buff["applied"]):
            for tag, make, amount, when in buff["spec"][4]:
                if (
                    tag == attribute
                    and buff["spec"][3] not in self.held
                    and when in {None, *self.held}
                ):
                    found[make] += [amount] * buff["stacks"]
        if found[override]:
            return found[override][-1]
        factor = max(0, 1 + sum(found[percent]) / 100) * math.prod(found[multiply])
        return (base + sum(found[add])) * factor

    def settle(self):
        most = self.value(VITALITY, 10) * 10
        self.health = max(0, min(self.health, most))
        return self.value(SPEED, 5), most, max(0, min(most, self.value(HEALTH, self.health)))

    def apply(self, spec):
        buff = next((one for one in self.buffs if one["spec"] is spec and spec[2]), None)
        if buff is None:
            self.buffs.append(buff := {"spec": spec, "stacks": 0})
        self.applied += 1
        buff |= {"left": spec[1], "applied": self.applied}
        buff["stacks"] = min(buff["stacks"] + 1, spec[2] or 1)
        self.settle()
        if spec[3] not in self.held and self.health:
            self.health += spec[5]

    def pass_a_second(self):
        for buff in sorted(self.buffs, key=lambda buff: buff["applied"]):
            buff["left"] -= 1
            if not buff["left"]:
                self.buffs.remove(buff)
                self.settle()


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.sampled_from("aaatsr"), st.integers(0, 41)), min_size=10, max_size=60),
    st.booleans(),
)
def test_attributes_equal_a_naive_model(system, moves, is_watched):
    hero, model, seen = AbilityComponent(AbilitySystem()), Model(), {}
    hero.attributes.define(STATS)
    for tag in (SPEED, MAX_HEALTH, HEALTH) if is_watched else ():
        hero.attributes.watch(tag, lambda value, tag=tag: seen.update({tag: value}))
    for move, n in moves:
        action = None
        if move == "a":
            model.apply(SPECS[n % len(SPECS)])
            action = hero.apply, EFFECTS[n % len(SPECS)]
        elif move == "t":
            model.pass_a_second()
            action = hero.system.update, 1
        elif move == "s":
            model.held ^= {switch := ["State", "Team"][n % 2]}
            action = hero.tags.set, SWITCHES[switch], switch in model.held
        elif model.buffs:
            action = (hero.effects[n % len(model.buffs)].remove,)
            del model.buffs[n % len(model.buffs)]
        with contextlib.suppress(ExceptionGroup):
            _ = action and action[0](*action[1:])
        expected = model.settle()
        values = [hero.attributes[tag] for tag in (SPEED, MAX_HEALTH, HEALTH)]
        assert values == pytest.approx(expected)
        assert hero.tags.has("State.Dead") is (model.health == 0)
        assert list(seen.values()) == (values if is_watched else [])
