import copy
import gc
import pickle
import weakref

import pytest
from direct.actor.Actor import Actor
from panda3d.core import NodePath

import gameplay_tags as gt
import panda_integration as pgt
from tests.vocabulary import STUNNED


@pytest.fixture
def render(plugin):
    return plugin.base.render


class Orc:
    """The natural way to write an actor: its listener refers back to its node."""

    def __init__(self, parent):
        self.node = parent.attach_new_node("orc")
        self.tags = pgt.tags_of(self.node, owner=self)
        self.tags.subscribe(self.on_stun, STUNNED)

    def on_stun(self, tag, count):
        self.node.hide() if count else self.node.show()


def test_every_wrapper_and_extension_reaches_one_container(render):
    node = render.attach_new_node("orc")
    assert not node.has_gameplay_tag("State")
    assert pgt.try_get_tags(node) is None
    node.add_gameplay_tag(STUNNED)
    found = render.find("orc")
    assert found.gameplay_tags is pgt.tags_of(node) is pgt.try_get_tags(found)
    assert found.has_gameplay_tag("State")
    found.remove_gameplay_tag(STUNNED)
    assert len(node.gameplay_tags) == 0
    with pytest.raises(gt.UnknownTagError):
        render.has_gameplay_tag("State.Typo")


def test_an_empty_path_or_another_type_gets_a_clear_error(render):
    with pytest.raises(ValueError, match="empty"):
        pgt.tags_of(render.find("nothing"))
    with pytest.raises(TypeError, match="NodePath"):
        pgt.tags_of(render.name)


@pytest.mark.parametrize(
    "duplicate", [lambda n: n.copy_to(n.get_parent()), copy.copy, copy.deepcopy]
)
def test_a_copy_starts_from_the_persistent_tags(render, duplicate):
    node = render.attach_new_node("orc")
    pgt.set_persistent_tags(node, "Team.Enemy")
    node.add_gameplay_tag(STUNNED)
    assert pgt.tags_of(duplicate(node)).to_names() == ["Team.Enemy"]


def test_instances_share_a_container_until_the_last_is_removed(render, step):
    orc = Orc(render)
    second = orc.node.instance_to(render.attach_new_node("room"))
    third = orc.node.instance_to(render.attach_new_node("hall"))
    second.remove_node()
    render.find("hall").remove_node()
    step()
    assert pgt.tags_of(third) is orc.tags
    orc.tags.add(STUNNED)
    assert orc.node.is_hidden()


@pytest.mark.parametrize("victim", ["room", "room/orc"])
def test_a_listener_that_holds_its_node_does_not_leak(render, step, victim):
    orc = weakref.ref(Orc(render.attach_new_node("room")))
    step(2)
    assert orc() is not None
    render.find(victim).removeNode()
    step()
    assert orc() is None


def test_a_listener_may_remove_its_own_node(render):
    orc = Orc(render)
    orc.tags.subscribe(lambda *_: orc.node.remove_node(), "State")
    orc.tags.add(STUNNED)
    assert (orc.node.is_empty(), len(pgt.current_plugin()._scene.actors)) == (True, 0)


def test_an_actor_moved_out_of_a_removed_subtree_is_unharmed(render, step):
    room = render.attach_new_node("room")
    moved, pooled, left = Orc(room), Orc(room), Orc(room)
    room.remove_node()
    moved.node.reparent_to(render)
    pooled.node.detach_node()
    step(2)
    assert [pgt.owner_of(orc.node) for orc in (moved, pooled, left)] == [moved, pooled, None]


def test_a_pooled_actor_keeps_its_listeners_and_can_be_reset(render, step):
    orc = Orc(render)
    pgt.set_persistent_tags(orc.node, "Team.Enemy")
    orc.tags.add(STUNNED)
    orc.node.detach_node()
    step(3)
    assert pgt.find_actors("Team") == []
    orc.node.reparent_to(render)
    pgt.reset(orc.node)
    assert (pgt.find_actors("Team & !State"), orc.node.is_hidden()) == ([orc.node], False)


def test_release_drops_a_subtree_now(render):
    room, ended = render.attach_new_node("room"), []
    orc = Orc(room)
    orc.node.stash()
    pgt.on_release(orc.node, lambda: ended.append(pgt.owner_of(orc.node)))
    pgt.release(room)
    assert (ended, pgt.try_get_tags(orc.node)) == ([orc], None)


def test_an_actor_class_is_freed_by_cleanup_and_copies_apart(render, step):
    panda = Actor("models/panda-model")
    panda.reparent_to(render)
    pgt.set_persistent_tags(panda, "Team.Enemy")
    pgt.tags_of(panda, owner=panda).subscribe(lambda *_, panda=panda: panda.show())
    twin = Actor(other=panda)
    twin.reparent_to(render)
    assert len(pgt.find_actors("Team")) == 2
    tags = weakref.ref(pgt.tags_of(panda))
    panda.cleanup()
    step()
    assert (tags(), pgt.find_actors("Team")) == (None, [twin])


def test_a_dropped_actor_is_swept_even_after_a_search_found_it(render, step):
    node = render.attach_new_node("orc")
    node.add_gameplay_tag(STUNNED)
    tags = weakref.ref(node.gameplay_tags)
    pgt.find_actors("State")
    node.detach_node()
    del node
    step(2)
    assert tags() is None


@pytest.mark.parametrize("ending", ["remove", "remove the parent", "detach and drop"])
def test_spawning_and_dropping_leaves_memory_flat(render, step, ending):
    pgt.watch_actors("!State")

    def waves(count):
        for _ in range(count):
            room = render.attach_new_node("room")
            for _ in range(100):
                if ending == "detach and drop":
                    room.attach_new_node("orc").add_gameplay_tag("Team.Enemy")
                else:
                    Orc(room)
            step()
            for node in pgt.find_actors("!State") if ending == "remove" else ():
                node.remove_node()
            room.detach_node() if ending == "detach and drop" else room.remove_node()
        del room
        step(10)
        gc.collect()
        return len(gc.get_objects())

    settled = waves(5)
    assert waves(60) < settled + 200
    assert len(pgt.current_plugin()._scene.actors) == 0


def test_wrapped_methods_treat_other_nodes_as_before(render):
    class Marker:
        pass

    Orc(render)
    plain, marker = render.attach_new_node("plain"), Marker()
    plain.attach_new_node("child").set_python_tag("marker", marker)
    alive = weakref.ref(marker)
    del marker
    plain.remove_node()
    assert alive() is None
    plain.remove_node()
    assert NodePath("a").copy_to(render, sort=3).get_sort() == 3


@pytest.mark.parametrize("flattenable", [True, False])
def test_cleaning_up_an_actor_class_ends_the_actors_below_it(render, step, flattenable):
    panda = Actor("models/panda-model", flattenable=flattenable)
    panda.reparent_to(render)
    rider = weakref.ref(Orc(panda.getGeomNode()))
    panda.cleanup()
    step()
    assert rider() is None


@pytest.mark.parametrize("last", ["hall", "hall/orc"])
def test_an_instance_ends_when_its_parents_go_in_different_frames(render, step, last):
    orc = Orc(render.attach_new_node("room"))
    orc.node.instance_to(render.attach_new_node("hall"))
    orc = weakref.ref(orc)
    for victim, alive in (("room", True), (last, False)):
        render.find(victim).remove_node()
        step()
        assert (orc() is not None) is alive


def test_a_refused_change_leaves_the_node_as_it_was(render):
    orc = Orc(render)
    hand = orc.node.attach_new_node("hand")
    with pytest.raises(gt.TagCountError):
        hand.remove_gameplay_tag(STUNNED)
    orc.tags.subscribe(lambda *_: pgt.set_persistent_tags(orc.node, "Team"), "Effect")
    with pytest.RaisesGroup(gt.ReentrancyError):
        orc.tags.add("Effect")
    assert (pgt.try_get_tags(hand), pgt.persistent_tags(orc.node)) == (None, [])


def test_a_node_keeps_its_container_and_counts_while_it_lives(render, step):
    level = render.attach_new_node("level")
    player, pet = level.attach_new_node("player"), render.attach_new_node("pet")
    containers = [pgt.tags_of(node) for node in (player, pet)]
    for tags in containers:
        tags.add("Team.Player")
    level.remove_node()
    NodePath(pet).remove_node()
    step(30)
    assert pgt.find_actors("Team") == []
    player.reparent_to(render)
    pet.reparent_to(render)
    assert pgt.find_actors("Team") == [player, pet]
    assert (pgt.tags_of(player) is containers[0], pgt.tags_of(pet) is containers[1]) == (True, True)


@pytest.mark.parametrize(
    ("lost", "give"),
    [
        ("listeners", lambda node: node.gameplay_tags.watch("State", bool)),
        ("listeners", pgt.send_events),
        ("owner", lambda node: pgt.tags_of(node, owner="me")),
        ("abilities", pgt.abilities_of),
    ],
)
def test_an_actor_that_lost_something_cannot_come_back_unnoticed(render, step, lost, give):
    level = render.attach_new_node("level")
    player = level.attach_new_node("player")
    give(player)
    level.remove_node()
    step(3)
    message = f"player comes back into the scene without its {lost}.*detach it before"
    with pytest.raises(gt.GameplayTagError, match=message):
        player.reparent_to(render)
    render.node().add_child(player.node())
    with pytest.raises(gt.GameplayTagError, match=message):
        step()
    step()


def test_an_actor_that_is_released_or_lost_nothing_comes_back(render, step):
    level = render.attach_new_node("level")
    orc, rock = Orc(level), level.attach_new_node("rock")
    rock.gameplay_tags.subscribe(print).cancel()
    level.remove_node()
    step()
    pgt.release(orc.node)
    for node in (orc.node, rock):
        node.reparent_to(render)
    step()
    assert pgt.find_actors("!State") == [rock]


def test_looking_at_a_node_makes_no_actor_but_using_its_container_does(render):
    rock = render.attach_new_node("rock")
    references = rock.node().get_ref_count()
    assert (hasattr(rock, "gameplay_tags"), hasattr(NodePath(), "gameplay_tags")) == (True, False)
    assert (pgt.try_get_tags(rock), rock.node().get_ref_count()) == (None, references)
    tags = rock.gameplay_tags
    assert (rock.gameplay_tags is tags, pgt.find_actors("!Team")) == (True, [])
    tags.add(STUNNED)
    assert (pgt.tags_of(rock) is tags, pgt.find_actors("State")) == (True, [rock])
    assert pickle.loads(pickle.dumps(tags)).__class__ is gt.TagCountContainer


@pytest.mark.parametrize("ending", ["remove_node", "detach_node"])
def test_deeply_nested_actors_are_all_freed_in_a_few_frames(render, step, ending):
    top = node = render.attach_new_node("top")
    for _ in range(300):
        (node := node.attach_new_node("link")).add_gameplay_tag(STUNNED)
    last = weakref.ref(node.gameplay_tags)
    pgt.find_actors("State")
    getattr(top, ending)()
    del top, node
    step(15)
    assert last() is None
