import gc
import weakref

import panda_integration as pgt
from gameplay_tags.abilities import Ability, Effect
from tests.vocabulary import STUNNED

STUN = Effect("stun", duration=1, grants=STUNNED)


def test_the_plugins_task_runs_a_component_on_the_nodes_container(plugin, step):
    orc = plugin.base.render.attach_new_node("orc")
    pgt.abilities_of(orc).apply(STUN)
    step(seconds=0.9)
    pgt.ability_system().time_scale = 0
    step(seconds=1)
    assert pgt.find_actors(STUNNED) == [orc]
    pgt.ability_system().time_scale = 1
    step(seconds=0.15)
    assert not orc.has_gameplay_tag(STUNNED)


def test_a_component_ends_with_its_actor_and_lets_go_of_the_owner(plugin, step):
    class Orc:
        node = plugin.base.render.attach_new_node("room").attach_new_node("orc")

    orc, ended = Orc(), []
    component = pgt.abilities_of(orc.node, owner=orc)
    component.apply(
        Effect("curse", duration=99, on_remove=lambda e: ended.append(type(e.component.owner)))
    )
    alive = weakref.ref(orc)
    del orc
    plugin.base.render.find("room").remove_node()
    step()
    gc.collect()
    assert (ended, component.is_closed, alive()) == ([Orc], True, None)


def test_a_death_listener_may_remove_an_actor_that_has_effects(plugin):
    orc = plugin.base.render.attach_new_node("orc")
    component = pgt.abilities_of(orc)
    component.apply(STUN)
    component.tags.subscribe(lambda *_: orc.remove_node(), "State.Dead")
    component.apply(Effect("death", duration=9, grants="State.Dead"))
    assert (component.is_closed, len(component.tags)) == (True, 0)


def test_no_effect_ticks_inside_a_removed_subtree(plugin, step):
    room, ticks = plugin.base.render.attach_new_node("room"), []
    burn = Effect("burn", duration=9, period=0.001, on_tick=ticks.append)
    pgt.abilities_of(room.attach_new_node("orc")).apply(burn)
    step(2)
    room.remove_node()
    ticks.clear()
    step(2)
    assert ticks == []


def test_reset_ends_effects_and_casts_but_keeps_given_abilities(plugin):
    orc = plugin.base.render.attach_new_node("orc")
    pgt.set_persistent_tags(orc, "Team.Enemy")
    component = pgt.abilities_of(orc)
    component.give(Ability("beam", owned="Effect", cast_time=5))
    assert component.activate("beam")
    component.apply(STUN)
    pgt.reset(orc)
    assert (component.tags.to_names(), list(component.effects)) == (["Team.Enemy"], [])
    assert component.activate("beam")
