import math
import random
import weakref

import pytest
from panda3d.bullet import BulletRigidBodyNode, BulletSphereShape, BulletWorld
from panda3d.core import NodePath, PandaNode, Point3, Vec3D

import gameplay_tags as gt
import panda_integration as pgt

FOES = "Team.Enemy"


@pytest.fixture
def render(plugin):
    return plugin.base.render


def spawn(parent, name, *position, tags=FOES):
    node = parent.attach_new_node(name)
    node.set_pos(*position, *[0] * (3 - len(position)))
    pgt.tags_of(node).add_all(tags)
    return node


def names(paths):
    return [path.name for path in paths]


def box(rng, x, y, z):
    return rng.uniform(-x, x), rng.uniform(-y, y), rng.uniform(-z, z)


LAYOUTS = {
    "flat": lambda rng: box(rng, 50, 50, 0),
    "tall": lambda rng: box(rng, 1, 1, 500),
    "cube": lambda rng: box(rng, 9, 9, 9),
    "line": lambda rng: (rng.uniform(-50, 50),) * 3,
    "a cross": lambda rng: box(rng, *rng.sample([50, 0, 0], 3)),
    "one spot": lambda rng: (3, 4, 5),
    "a few spots": lambda rng: (rng.randrange(2), 0, rng.randrange(2)),
    "a grid, full of ties": lambda rng: tuple(rng.randrange(-4, 5) for _ in "xyz"),
    "clusters": lambda rng: tuple(n + rng.choice([0, 1e5]) for n in box(rng, 2, 2, 2)),
    "huge": lambda rng: box(rng, 1e30, 1e30, 1e20),
    "tiny": lambda rng: box(rng, 1e-4, 1e-4, 0),
    "every scale": lambda rng: box(rng, *[10 ** rng.uniform(-3, 20)] * 3),
}


def brute_force(order, under, near, radius):
    """From a walk of the real scene. Each result is a distance and a path."""
    is_node = isinstance(near, NodePath)
    point = near.get_pos(under) if is_node else Point3(*near)
    nearest = {}
    for path in under.find_all_matches("**"):
        distance = math.dist(point, path.get_pos(under))
        is_self = is_node and path.node() == near.node()
        if path.has_gameplay_tag(FOES) and distance <= radius and not is_self:
            nearest[path.name] = min(distance, nearest.get(path.name, math.inf))
    return sorted(nearest.items(), key=lambda pair: (pair[1], order.index(pair[0])))


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_search_equals_brute_force(render, step, layout, is_nested):
    rng, place = random.Random(f"{layout} {is_nested}"), LAYOUTS[layout]
    rooms = [render.attach_new_node("room") for _ in range(3)]
    for room in rooms if is_nested else ():
        room.set_pos_hpr_scale(box(rng, 5, 5, 5), box(rng, 180, 90, 9), (2, 0.5, 3))
    nodes = [
        spawn(rng.choice(rooms), str(n), *place(rng), tags=rng.choice([FOES] * 4 + ["Class"]))
        for n in range(150)
    ]
    order = names(nodes)
    if is_nested:
        for node in nodes[:9]:
            node.instance_to(rng.choice(rooms).attach_new_node("holder")).get_parent().set_x(7)
        rooms[2].instance_to(rooms[1])
        nodes[20].reparent_to(nodes[21])
    nodes[30].stash()
    nodes[31].detach_node()
    for under in (render, rooms[1]):
        located = pgt.locate(FOES, under)
        for _ in range(12):
            near = rng.choice([rng.choice(nodes[32:]), place(rng), box(rng, 1e3, 1e3, 1e3)])
            everyone = brute_force(order, under, near, math.inf)
            radius = rng.choice([0, math.inf, rng.choice(everyone)[1], everyone[3][1]])
            expected = [pair for pair in everyone if pair[1] <= radius]
            point = near.get_pos(under) if isinstance(near, NodePath) else Point3(*near)

            def measured(paths, point=point, under=under):
                return [(p.name, math.dist(point, p.get_pos(under))) for p in paths if p]

            assert measured(pgt.find_actors(FOES, under, near=near, within=radius)) == expected
            assert measured(located.within(near, radius)) == expected
            assert measured([located.nearest(near, radius)]) == expected[:1]
            assert measured([located.nearest(near)]) == everyone[:1]
            assert measured([pgt.nearest_actor(FOES, near, radius, under=under)]) == expected[:1]
            entered = []
            with pgt.watch_actors(FOES, entered.append, None, under, near=near, within=radius):
                step()
            assert measured(entered) == expected


def test_watchers_follow_a_moving_crowd(render, step):
    rng = random.Random(1)
    nodes = [spawn(render, str(n), *box(rng, 9, 9, 0)) for n in range(60)]
    order, seen = names(nodes), [(near, set()) for near in [*nodes[:5], (0, 0, 0)]]
    for near, inside in seen:
        pgt.watch_actors(FOES, inside.add, inside.remove, near=near, within=4)
    for _ in range(30):
        for node in rng.sample(nodes, 20):
            node.set_pos(*box(rng, 9, 9, 0))
        rng.choice(nodes).gameplay_tags.set_count(FOES, rng.randrange(2))
        nodes.pop(rng.randrange(5, len(nodes))).remove_node()
        step()
        for near, inside in seen:
            assert set(names(inside)) == dict(brute_force(order, render, near, 4)).keys()


def test_a_snapshot_keeps_its_moment_but_gives_nobody_who_has_ended(render):
    nodes = [spawn(render, str(n), n) for n in range(5)]
    kept, located = NodePath(nodes[0]), pgt.locate(FOES)
    nodes[0].remove_node()
    pgt.release(nodes[1])
    nodes[2].set_x(100)
    nodes[2].remove_gameplay_tag(FOES)
    assert names(located.within((0, 0, 0), 3)) == ["2", "3"]
    assert located.nearest(kept).name == "2"
    located.nearest((0, 0, 0)).remove_node()
    assert located.nearest((0, 0, 0)).name == "3"


@pytest.mark.parametrize("layout", ["flat", "one spot", "a few spots"])
def test_a_snapshot_can_be_emptied_nearest_first(render, layout):
    rng = random.Random(2)
    for n in range(200):
        spawn(render, str(n), *LAYOUTS[layout](rng))
    expected, located, taken = names(pgt.find_actors(FOES, near=(1, 1, 1))), pgt.locate(FOES), []
    while path := located.nearest((1, 1, 1)):
        taken.append(path.name)
        path.remove_node()
    assert taken == expected


def test_with_nobody_there_is_no_nearest(render):
    alone = spawn(render, "alone")
    for query in (FOES, "Class"):
        assert pgt.nearest_actor(query, to=alone) is pgt.locate(query).nearest(alone) is None
        assert pgt.find_actors(query, near=alone) == pgt.locate(query).within(alone, 9) == []


def test_a_point_is_rounded_as_a_position_is(render):
    node = spawn(render, "orc", 0.1, 0.2, 0.3)
    for point in ((0.1, 0.2, 0.3), [0.1, 0.2, 0.3], Vec3D(0.1, 0.2, 0.3), node.get_pos()):
        assert pgt.find_actors(FOES, near=point, within=0) == [node]


def test_an_actor_at_no_finite_place_is_near_nothing(render):
    spawn(render, "lost", math.inf)
    spawn(render, "here", 1)
    assert names(pgt.locate(FOES).within((0, 0, 0), math.inf)) == ["here"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"within": 3}, "needs near="),
        ({"near": (0, 0)}, "three numbers"),
        ({"near": "abc"}, "three numbers"),
        ({"near": NodePath()}, "empty"),
        ({"near": (0, 0, math.inf)}, "finite"),
        ({"near": (0, 0, 0), "within": -1}, "from 0 up"),
        ({"near": (0, 0, 0), "within": math.nan}, "from 0 up"),
        ({"near": (0, 0, 0), "within": "5"}, "is a distance"),
    ],
)
def test_a_bad_place_or_distance_is_refused(render, arguments, message):
    for ask in (pgt.find_actors, pgt.watch_actors):
        with pytest.raises(gt.GameplayTagError, match=message):
            ask(FOES, **arguments)


def test_nobody_is_near_a_centre_that_is_out_of_the_scene(render, step):
    orc, room, inside = spawn(render, "orc"), render.attach_new_node("room"), set()
    watcher = pgt.watch_actors(
        FOES, inside.add, inside.remove, near=room.attach_new_node("trap"), within=1
    )
    for leave in (room.detach_node, room.stash):
        leave()
        step(2)
        assert not inside
        room.reparent_to(render)
        step()
        assert inside == {orc}
    assert watcher.active
    assert pgt.try_get_tags(room.find("trap")) is None


@pytest.mark.parametrize("is_actor", [False, True])
@pytest.mark.parametrize("removed", ["trap", "room"])
def test_watchers_end_with_their_centre(render, step, is_actor, removed):
    spawn(render, "orc")
    room, left = render.attach_new_node("room"), []
    trap = spawn(room, "trap", tags="Class") if is_actor else room.attach_new_node("trap")
    watchers = [pgt.watch_actors(FOES, None, left.append, near=trap, within=1) for _ in "ab"]
    (trap if removed == "trap" else room).remove_node()
    del trap
    step(2)
    assert names(left) == ["orc", "orc"]
    assert not any(watcher.active for watcher in watchers)


def test_an_actor_that_one_watcher_removes_enters_no_other(render, step):
    entered = []
    pgt.watch_actors(FOES, lambda path: path.remove_node(), near=(0, 0, 0), within=1)
    pgt.watch_actors(FOES, entered.append, near=(0, 0, 0), within=1)
    spawn(render, "orc")
    step(2)
    assert entered == []


def test_a_watcher_that_cancels_itself_hears_no_more(render, step):
    entered = []
    trap = pgt.watch_actors(
        FOES, lambda path: (entered.append(path), trap.cancel()), near=(0, 0, 0), within=5
    )
    spawn(render, "far", 2)
    spawn(render, "near", 1)
    step(2)
    assert names(entered) == ["near"]


def test_a_bare_node_stands_for_its_path(render, step):
    orc = spawn(render, "orc", 0, 5)
    pgt.tags_of(orc.node(), owner="Grub")
    body = BulletRigidBodyNode("shield")
    body.add_shape(BulletSphereShape(1))
    pgt.set_persistent_tags(orc.attach_new_node(body).node(), "Class.Mage")
    world = BulletWorld()
    world.attach(body)
    hit = world.ray_test_closest((0, 0, 0), (0, 9, 0)).node
    assert pgt.owner_of(hit) == "Grub"
    assert pgt.nearest_tagged(hit).name == "shield"
    assert pgt.nearest_tagged(hit, "Team") == pgt.nearest_actor(FOES, to=hit) == orc
    assert pgt.nearest_tagged(hit, "State") is None
    assert pgt.try_get_tags(hit) is pgt.abilities_of(hit).tags
    assert names(pgt.find_actors("Class", under=hit)) == ["shield"]
    ended = []
    pgt.on_release(hit, lambda: ended.append(True))
    for function in (pgt.adopt, pgt.reset, pgt.send_events, pgt.release):
        function(hit)
    assert ended == [True]


def test_a_bare_node_that_the_game_holds_keeps_its_tags(render, step):
    body = BulletRigidBodyNode("crate")
    pgt.tags_of(body).add(FOES)
    step(5)
    assert pgt.tags_of(body).has(FOES)


CHANGES = [
    "one.detach_node()",
    "one.stash()",
    "one.wrt_reparent_to(elsewhere)",
    "one.reparent_to(nodes[1])",
    "room.node().remove_child(one.node())",
    "room.node().stash_child(one.node())",
    "room.node().replace_child(one.node(), PandaNode('other'))",
    "elsewhere.node().steal_children(room.node())",
    "porch.node().add_child(nodes[8].node())",
    "porch.node().add_child(room.node())",
    "pooled.reparent_to(porch)",
    "floor.stash()",
    "floor.detach_node()",
    "floor.set_x(-3)",
    "room.set_scale(0.5)",
]


@pytest.mark.parametrize("change", CHANGES)
def test_what_searches_keep_between_frames_follows_every_change_of_the_graph(render, change):
    floor, porch, elsewhere = (
        render.attach_new_node("floor"),
        render.attach_new_node(""),
        NodePath(""),
    )
    room = floor.attach_new_node("room")
    porch.set_x(-9)
    nodes = [spawn(room, str(n), n) for n in range(30)]
    one, pooled, order = nodes[5], nodes[9], names(nodes)
    pooled.detach_node()
    for _ in range(3):
        pgt.find_actors(FOES, near=(0, 0, 0), within=5)
    exec(change, {"PandaNode": PandaNode} | locals())
    expected = [name for name, _ in brute_force(order, render, (0, 0, 0), 5)]
    assert names(pgt.find_actors(FOES, near=(0, 0, 0), within=5)) == expected
    assert expected != list("012345")


@pytest.mark.parametrize("way", ["remove_node", "detach_node"])
def test_what_searches_keep_does_not_keep_an_actor_alive(render, step, way):
    nodes = [spawn(render, str(n), n) for n in range(30)]
    tags = weakref.ref(pgt.tags_of(nodes[-1]))
    for _ in range(3):
        pgt.locate(FOES)
    getattr(nodes.pop(), way)()
    step(3)
    assert tags() is None


def test_a_large_crowd_sees_new_instances_and_leaves_out_who_stops_matching(plugin, showbase, step):
    level, far = (showbase.render.attach_new_node(name) for name in ("level", "far"))
    nodes = [level.attach_new_node(str(n)) for n in range(300)]
    for n, node in enumerate(nodes):
        node.set_x(n)
        pgt.tags_of(node).add("Team.Enemy")

    def near(x, y=0):
        return sorted(one.name for one in pgt.locate("Team.Enemy").within((x, y, 0), 1))

    far.set_y(50)
    assert near(5) == near(5) == near(5) == ["4", "5", "6"]
    pgt.tags_of(nodes[5]).clear()
    assert (near(5), pgt.nearest_actor("Team.Enemy", (5.1, 0, 0)).name) == (["4", "6"], "6")
    assert len(pgt.find_actors("Team.Enemy", near=(0, 0, 0), within=1e9)) == 299
    pgt.tags_of(nodes[5]).add("Team.Enemy")
    assert near(5) == ["4", "5", "6"]
    nodes[7].instance_to(far).remove_node()
    assert near(7, 50) == near(7, 50) == []
    instance = nodes[7].instance_to(far)
    assert near(7, 50) == ["7"]
    instance.detach_node()
    assert near(7, 50) == near(7, 50) == near(7, 50) == []
    far.node().add_child(nodes[8].node())
    step(seconds=0.6)
    assert near(8, 50) == ["8"]
