import pytest
from direct.interval.IntervalGlobal import Sequence, Wait
from hypothesis import given, settings
from hypothesis import strategies as st
from panda3d.core import CollisionNode, NodePath

import gameplay_tags as gt
import panda_integration as pgt
from tests.vocabulary import STUNNED


@pytest.fixture
def render(plugin):
    return plugin.base.render


def spawn(parent, name, *tags):
    node = parent.attach_new_node(name)
    pgt.tags_of(node).add_all(tags)
    return node


def found(query, **where):
    return [node.name for node in pgt.find_actors(query, **where)]


MOVES = ["reparent", "detach", "stash", "instance", "toggle", "find"]


@settings(max_examples=150)
@given(st.lists(st.tuples(st.sampled_from(MOVES), st.integers(1, 5), st.integers(0, 4))))
def test_search_equals_walking_the_scene(render, moves):
    top = render.attach_new_node("top")
    nodes = [top, *(spawn(top, str(n), "Team.Enemy") for n in range(1, 6))]
    for move, a, b in [*moves, ("find", 1, 0)]:
        node, other = nodes[a], nodes[b % a]  # A parent has a lower number, so there is no cycle.
        if move == "toggle":
            node.gameplay_tags.set_count("Team.Enemy", 1 - node.gameplay_tags.count("Team"))
        elif move == "find":
            walked = {p.name for p in other.find_all_matches("**") if p.has_gameplay_tag("Team")}
            assert found("Team", under=other) == ([] if other.is_stashed() else sorted(walked))
            assert all(map(other.is_ancestor_of, pgt.find_actors("Team", under=other)))
        elif move == "detach":
            node.detach_node()
        elif other.node().find_parent(node.node()) < 0 > node.node().find_parent(other.node()):
            {"reparent": node.reparent_to, "stash": node.stash_to, "instance": node.instance_to}[
                move
            ](other)
    for node in nodes:
        pgt.release(node)
    top.remove_node()


def test_removed_detached_and_stashed_nodes_are_never_found(render):
    room = render.attach_new_node("room")
    nodes = [spawn(room if n == 3 else render, str(n), "Team.Enemy") for n in range(5)]
    assert found("Team") == list("01234")
    nodes[0].remove_node()
    nodes[1].detach_node()
    nodes[2].stash()
    room.stash()
    assert (found("Team"), found("Team", under=room)) == (["4"], [])
    room.unstash()
    assert (found("Team"), found("Team", under=room)) == (["3", "4"], ["3"])


def test_an_instance_is_found_once_and_under_any_parent(render):
    prototype = spawn(NodePath("library"), "tree", "Team.Enemy")
    rooms = [render.attach_new_node(name) for name in "abc"]
    instances = [prototype.instance_to(room) for room in rooms]
    assert [pgt.find_actors("Team", under=room)[0] for room in rooms] == instances
    assert found("Team") == ["tree"]


def test_results_are_the_callers_own(render):
    spawn(render, "orc", "Team.Enemy")
    pgt.find_actors("Team")[0].clear()
    assert found("Team") == ["orc"]


def test_a_watcher_hears_tags_removal_and_detach_in_the_same_frame(render, step):
    present, heard = spawn(render, "present", STUNNED), []
    subscription = pgt.watch_actors(
        "State", lambda n: heard.append("+" + n.name), lambda n: heard.append("-" + n.name)
    )
    assert heard == ["+present"]
    late = spawn(render, "late")
    for change, expected in [
        (lambda: late.add_gameplay_tag(STUNNED), ["+late"]),
        (late.detach_node, ["-late"]),
        (lambda: late.reparent_to(render), ["+late"]),
        (present.remove_node, ["-present"]),
        (lambda: (subscription.cancel(), late.remove_node()), []),
    ]:
        heard.clear()
        change()
        step()
        assert heard == expected


def test_a_watcher_of_a_crowd_notices_a_detach_within_the_stated_frames(render, step):
    crowd, inside = [spawn(render, "orc", STUNNED) for _ in range(1000)], set()
    pgt.watch_actors("State", inside.add, inside.remove)
    step(3)
    crowd[500].detach_node()
    step(4)
    assert inside == set(crowd) - {crowd[500]}


def test_a_collision_node_leads_to_its_actor_and_owner(render):
    orc, owner = render.attach_new_node("orc"), object()
    pgt.tags_of(orc, owner=owner)
    solid = orc.attach_new_node("arm").attach_new_node(CollisionNode("hand"))
    assert (pgt.nearest_tagged(solid), pgt.owner_of(solid)) == (orc, owner)
    solid.add_gameplay_tag("Effect")
    assert (pgt.nearest_tagged(solid), pgt.owner_of(solid)) == (solid, owner)
    assert (pgt.nearest_tagged(render), pgt.owner_of(render)) == (None, None)


def test_messenger_events_come_on_request(plugin, render):
    orc, heard = spawn(render, "orc"), []
    plugin.base.accept(pgt.added_event("State"), heard.append)
    plugin.base.accept(pgt.removed_event(STUNNED), lambda node: heard.append("free"))
    orc.gameplay_tags.grant(STUNNED).release()
    pgt.send_events(orc)
    orc.gameplay_tags.grant(STUNNED).release()
    assert heard == [orc, "free"]


def test_a_messenger_handler_may_change_the_actor_that_it_hears_of(plugin, render):
    orc = spawn(render, "orc")
    plugin.base.accept(pgt.added_event(STUNNED), lambda node: node.add_gameplay_tag("State.Dead"))
    pgt.send_events(orc)
    orc.add_gameplay_tag(STUNNED)
    assert orc.has_gameplay_tag("State.Dead")


def test_a_task_can_await_a_query(plugin, render, step):
    orc, results = spawn(render, "orc"), []

    async def wait(query):
        results.append((query, await pgt.wait_for(orc, query)))

    for query in ("!State", STUNNED, "State.Dead"):
        plugin.base.task_mgr.add(wait(query))
    step(2)
    orc.add_gameplay_tag(STUNNED)
    step(2)
    orc.remove_node()
    step(2)
    assert results == [("!State", True), (STUNNED, True), ("State.Dead", False)]


@pytest.mark.parametrize("ending", ["play out", "pause", "finish"])
def test_an_interval_holds_tags_only_while_it_plays(render, step, ending):
    orc = spawn(render, "orc")
    sequence = Sequence(Wait(0.5), pgt.TagInterval(orc, STUNNED, 1))
    sequence.start()
    step(seconds=0.25)
    assert not orc.has_gameplay_tag(STUNNED)
    step(seconds=0.5)
    assert orc.gameplay_tags.count(STUNNED) == 1
    step(seconds=1) if ending == "play out" else getattr(sequence, ending)()
    assert not orc.has_gameplay_tag(STUNNED)
    if ending == "pause":
        sequence.resume()
        step(2)
        assert orc.has_gameplay_tag(STUNNED)


def test_a_failing_watcher_does_not_stop_the_others(render, step):
    entered = []
    pgt.watch_actors("State", lambda node: 1 / 0)
    pgt.watch_actors(gt.all_of("State"), entered.append)
    orc = spawn(render, "orc", STUNNED)
    with pytest.RaisesGroup(ZeroDivisionError):
        step()
    assert entered == [orc]


def test_a_watchers_collections_survive_removing_the_paths_that_it_gave(render, step):
    in_a_set, in_a_dict = set(), {}
    pgt.watch_actors(STUNNED, in_a_set.add, in_a_set.remove)
    pgt.watch_actors(STUNNED, in_a_dict.setdefault, in_a_dict.pop)
    for _ in range(600):
        spawn(render, "orc", STUNNED)
    step()
    corpses = [*in_a_set, *in_a_dict]
    for corpse in corpses:
        corpse.remove_node()
    step()
    assert (in_a_set, in_a_dict, any(corpses)) == (set(), {}, False)


@pytest.mark.parametrize("ending", [lambda room: room.remove_node(), pgt.release])
def test_on_exit_can_ask_for_the_owner(render, step, ending):
    room, owners = render.attach_new_node("room"), []
    pgt.tags_of(room, owner="the room")
    orc, _ = spawn(room, "orc", STUNNED), spawn(room, "trap", STUNNED)
    pgt.tags_of(orc, owner="the orc")
    pgt.watch_actors(STUNNED, on_exit=lambda path: owners.append(pgt.owner_of(path)))
    ending(room)
    step()
    assert (owners, pgt.owner_of(orc)) == (["the orc", "the room"], None)


def test_removing_a_task_cancels_its_wait(plugin, render, step):
    orc, results = spawn(render, "orc"), []

    async def wait():
        results.append(await pgt.wait_for(orc, STUNNED))

    task = plugin.base.task_mgr.add(wait())
    step(2)
    assert task.remove()
    orc.add_gameplay_tag(STUNNED)
    step(2)
    assert results == []


def test_a_large_stashed_pool_is_told_from_its_siblings_in_play(render):
    orcs = [spawn(render, "orc", STUNNED) for _ in range(3000)]
    assert pgt.find_actors(STUNNED) == orcs
    for orc in orcs[1::2]:
        orc.stash()
    for _ in range(2):
        assert pgt.find_actors(STUNNED) == orcs[::2]
