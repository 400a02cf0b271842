"""Records have a written-out ``__init__`` for the compiler. It must agree with their fields."""

from dataclasses import MISSING, fields

from gameplay_tags.abilities import Ability, Effect
from gameplay_tags.abilities.casts import CastState
from gameplay_tags.abilities.casts.missiles import MissileState
from gameplay_tags.abilities.effects import Adjustment, EffectState, Stack
from gameplay_tags.abilities.world.actor import ActorFields


def test_a_new_record_has_the_default_that_each_field_declares(hero):
    records = [Adjustment(), Stack(), ActorFields()]
    hero.activate(ability := Ability("roar", self_effects=(effect := Effect("cheer"))))
    records += [EffectState(hero, effect._plan), CastState(hero, ability._plan)]
    records.append(MissileState(hero, ability._plan))
    for record in records:
        for field in fields(record):
            default = field.default if field.default_factory is MISSING else field.default_factory()
            if default is not MISSING:
                assert getattr(record, field.name) == default, (type(record), field.name)
