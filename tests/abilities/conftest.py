import pytest

from gameplay_tags.abilities import AbilityComponent, AbilitySystem


@pytest.fixture
def system(registry):
    registry.register(
        [
            *("Ability.Spell.Fire", "Ability.Melee", "Cooldown.Fire", "State.Casting"),
            *("Effect.Fire", "Effect.Wet", "Event.Hit.Critical"),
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
