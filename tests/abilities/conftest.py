import pytest

from gameplay_tags.abilities import AbilityComponent, AbilitySystem
from tests.abilities.fights import STATS


@pytest.fixture
def system(registry):
    registry.register(
        [
            *("Ability.Spell.Fire", "Ability.Melee", "Cooldown.Fire", "State.Casting"),
            *("Effect.Fire", "Effect.Wet", "Event.Hit.Critical"),
            *("Stat.Health", "Stat.MaxHealth", "Stat.Vitality", "Stat.Speed", "Stat.Mana"),
            *("Stat.Power", "Damage.Fire", "Damage.Ice", "Cooldown.Dash", "Cooldown.Global"),
            *("Cue.Burn.Blue", "Cue.Hit", "Cue.Cast", "Effect.Slow", "Effect.Dry", "Hit.Critical"),
        ]
    )
    return AbilitySystem()


@pytest.fixture
def mage(system):
    component = AbilityComponent(system)
    component.tags.add("Class.Mage")
    return component


@pytest.fixture
def orc(system):
    return AbilityComponent(system)


@pytest.fixture
def hero(system):
    component = AbilityComponent(system)
    component.attributes.define(STATS)
    return component


@pytest.fixture
def troll(system):
    component = AbilityComponent(system)
    component.attributes.define(STATS)
    return component
