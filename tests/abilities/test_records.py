"""Records write out their ``__init__`` and their copies. Those must agree with their fields."""

from dataclasses import MISSING, fields, is_dataclass

import gameplay_tags as gt
from gameplay_tags.abilities import Ability, Effect
from gameplay_tags.abilities.casts import CastState
from gameplay_tags.abilities.casts.missiles import MissileState
from gameplay_tags.abilities.effects import Adjustment, EffectState, Stack
from gameplay_tags.abilities.effects.lifecycle import ReactionState
from gameplay_tags.abilities.numbers import Numbers
from gameplay_tags.abilities.records import Layout, Twins
from gameplay_tags.abilities.world import Stay
from gameplay_tags.abilities.world.actor import ActorFields


def test_a_new_record_has_the_default_that_each_field_declares(hero):
    records = [Adjustment(), Stack(), ReactionState(), ActorFields()]
    hero.activate(ability := Ability("roar", self_effects=(effect := Effect("cheer"))))
    records += [EffectState(hero, effect._plan), CastState(hero, ability._plan)]
    records.append(MissileState(hero, ability._plan))
    for record in records:
        for field in fields(record):
            default = field.default if field.default_factory is MISSING else field.default_factory()
            if default is not MISSING:
                assert getattr(record, field.name) == default, (type(record), field.name)


def declared_values(record):
    """Each declared field, with the records inside it opened up."""
    if not is_dataclass(record) or isinstance(record, Ability):
        return [declared_values(one) for one in record] if isinstance(record, tuple) else record
    return {f.name: declared_values(getattr(record, f.name)) for f in fields(record) if f.metadata}


def with_no_default(record, **others):
    """Give each declared field a value of its own."""
    for number, field in enumerate([one for one in fields(record) if one.metadata], 2):
        old = getattr(record, field.name)
        new = not old if isinstance(old, bool) else type(old)(number) if is_number(old) else None
        setattr(record, field.name, others[field.name] if new is None else new)
    return record


def is_number(value):
    return isinstance(value, (int, float))


def test_the_written_out_copies_have_every_declared_field(hero, orc):
    twins, tag = Twins({hero: orc, orc: hero}.get), gt.request("State.Dead")
    stack = with_no_default(
        Stack(),
        source=orc,
        payload=[hero],
        values={"a": 1.0},
        ability=Ability("roar"),
        ability_tags=(tag,),
        outgoing=(Adjustment("rage"),),
        point=(1.0, 2.0, 3.0),
        amounts=(1.0,),
        tuned=(2.0,),
    )
    plan, reaction = hero.apply(Effect("cheer"))._state.plan, ReactionState()
    parts = {"reactions": (with_no_default(reaction, rests_until=7),), "dealt": (5.0,)}
    for stacks in [(stack,), (stack, Stack())]:
        active = with_no_default(EffectState(hero, plan), stacks=stacks, paused_at=99, **parts)
        active.layout().copy(active, expected := EffectState(orc, plan), twins)
        copy = active.copy_for(orc, twins)
        assert declared_values(copy) == declared_values(expected) != declared_values(active)
        assert copy.stacks[0].values is not stack.values
    (copy := Numbers()).take_numbers_of(numbers := with_no_default(Numbers(), fatal=(tag,)))
    assert declared_values(copy) == declared_values(numbers)
    parts = {"given": {"roar": stack.ability}, "ranks": {"roar": 2.0}, "position": stack.point}
    actor = with_no_default(ActorFields(), stays=(Stay(hero, 3, "chill"),), **parts)
    (copy := ActorFields()).take_fields_of(actor, twins)
    Layout(ActorFields).copy(actor, expected := ActorFields(), twins)
    assert declared_values(copy) == declared_values(expected) != declared_values(actor)
