"""A game cannot tell that the plugin is installed from what the engine does to untagged nodes."""

import copy
import random
import sys
import weakref
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from direct.actor.Actor import Actor
from direct.showbase.Loader import Loader
from panda3d import bullet, core, physics
from panda3d.core import NodePath, PandaNode

import panda_integration as pgt
from gameplay_tags.abilities import Effect
from panda_integration.scene.hooks.patches import Patches
from tests.play.levels import KEY
from tests.vocabulary import STUNNED, bake

KINDS = [
    PandaNode,
    PandaNode,
    core.ModelRoot,
    core.ModelNode,
    lambda name: core.CardMaker(name).generate(),
    lambda name: core.CardMaker(name).generate(),
    lambda name: core.ShaderTerrainMesh(),
    core.Camera,
    core.PointLight,
    core.CollisionNode,
    core.SwitchNode,
    physics.ActorNode,
]
SPIED = {
    NodePath: "remove_node reparent_to wrt_reparent_to instance_to instance_under_node copy_to "
    "flatten_light flatten_strong __copy__ __deepcopy__",
    PandaNode: "make_copy copy_subgraph replace_node",
    core.Loader: "load_sync load_async",
    Loader: "async_flatten_strong",
    Actor: "load_model copy_actor remove_part flush",
}


class Crate(NodePath):
    """As games write them: it reuses the names of NodePath's methods, and has its own equality."""

    __hash__ = None

    def __init__(self, node):
        super().__init__(node)
        self.node, self.find, self.is_empty, self.has_parent = node, "loot", True, None
        self.get_parent = self.get_pos = self.get_key = self.is_stashed = 3

    def __bool__(self):
        return False


class Marker:
    """Shows when its node is freed."""


def describe(thing, numbers):
    """A node is described once. After that it is a number, which tells it from a copy."""
    if isinstance(thing, list):
        return [describe(one, numbers) for one in thing]
    if isinstance(thing, NodePath):
        node = None if NodePath.is_empty(thing) else NodePath.node(thing)
        return type(thing).__name__, NodePath.__repr__(thing), describe(node, numbers)
    if not isinstance(thing, PandaNode):
        return thing
    if thing in numbers:
        return numbers[thing]
    numbers[thing] = len(numbers)
    return (
        (thing.type.name, thing.name, thing.get_num_parents(), str(thing.get_transform())),
        (len(thing.get_effects()), list(thing.python_tags)),
        describe([list(thing.children), list(thing.stashed)], numbers),
    )


class Game:
    """Random calls on a few paths. Each move is a method, and the story has all that they show."""

    def __init__(self, base, step, seed):
        self.base, self.step, self.rng = base, step, random.Random(seed)
        self.root = base.render.attach_new_node("game")
        self.paths, self.markers, self.story = [], [], []

    def play(self, moves):
        for _ in range(moves):
            move = self.rng.choice(MOVES)
            try:
                result = getattr(self, move)()
            except (AssertionError, TypeError) as error:
                result = type(error)
            del self.paths[:-12]
            freed = [marker() is None for marker in self.markers]
            self.story.append((move, describe([result, self.root, *self.paths], {}), freed))
        self.root.remove_node()
        return self.story

    def new_node(self):
        node = self.rng.choice(KINDS)(f"node{len(self.markers)}")
        self.markers.append(weakref.ref(marker := Marker()))
        if self.rng.random() < 0.5:  # Flattening merges no node that has one.
            node.set_python_tag("marker", marker)
        return node

    def keep(self, path):
        self.paths.append(path)
        return path

    def pick(self):
        return self.rng.choice(self.paths) if self.paths else self.move_make()

    def live(self):
        return self.move_make() if NodePath.is_empty(path := self.pick()) else path

    def pair(self):
        """A path, and a place for it that makes no cycle. Now and then either is empty."""
        path, place = self.pick(), self.rng.choice([self.root, self.pick()])
        if not NodePath.is_empty(path) and not NodePath.is_empty(place):
            below = {one.node() for one in NodePath.find_all_matches(path, "**;+s")}
            if NodePath.node(place) in below or len(below) > 20:
                place = NodePath("nowhere")
        return path, place

    def move_make(self):
        path = self.rng.choice([NodePath, Crate])(self.new_node())
        NodePath.set_x(path, self.rng.randrange(3))
        if self.rng.random() < 0.3:
            NodePath.set_tag(path, "kind", "crate")
        return self.keep(path)

    def move_grow(self):
        parent = self.live()
        for _ in range(self.rng.choice([1, 3, 3, 40])):
            NodePath.attach_new_node(parent, self.new_node()).set_y(1)

    def move_attach(self):
        name = self.rng.choice(["reparent_to", "reparentTo", "wrt_reparent_to", "stash_to"])
        path, place = self.pair()
        thread = core.Thread.get_current_thread()
        args, kwargs = self.rng.choice(
            [((place,), {}), ((place, 2), {}), ((), {"other": place, "current_thread": thread})]
        )
        return getattr(path, name)(*args, **kwargs)

    def move_instance(self):
        path, place = self.pair()
        if self.rng.random() < 0.5:
            return self.keep(path.instance_to(place, sort=1))
        return self.keep(path.instance_under_node(place, "holder"))

    def move_copy(self):
        path, place = self.pair()
        return self.keep(path.copy_to(place))

    def move_copy_the_path(self):
        return self.keep(self.rng.choice([copy.copy, copy.deepcopy])(self.live()))

    def move_copy_the_node(self):
        node = NodePath.node(self.live())
        return self.rng.choice([node.make_copy, node.copy_subgraph])()

    def move_replace(self):
        return self.new_node().replace_node(other=NodePath.node(self.live()))

    def move_remove(self):
        return self.pick().remove_node(*self.rng.choice([(), (core.Thread.get_current_thread(),)]))

    def move_detach_and_drop(self):
        path = self.live()
        path.detach_node()
        self.paths = [one for one in self.paths if one is not path]

    def move_flatten(self):
        """On a level of its own, in any order: Panda3D merges siblings by their addresses."""
        level = self.root.attach_new_node(self.rng.choice(KINDS[:4])("level"))
        nodes = [self.new_node() for _ in range(8)]
        # Only here, because Panda3D deadlocks on some ways of freeing a body's ancestors.
        nodes.append(bullet.BulletRigidBodyNode("crate"))
        nodes.append(bullet.BulletCharacterControllerNode(bullet.BulletSphereShape(1), 0.4))
        for node in nodes:
            level.attach_new_node(node).set_x(self.rng.randrange(3))
        NodePath(nodes[0]).instance_to(level.attach_new_node("holder"))
        flat, way = [level], self.rng.choice(["flatten_light", "flattenStrong", "reducer", "async"])
        if way == "reducer":
            core.SceneGraphReducer().apply_attribs(node=level.node())
        elif way == "async":
            self.base.loader.async_flatten_strong(level, self.rng.random() < 0.7, flat.append)
            while len(flat) == 1:
                self.step()
        else:
            getattr(Crate(level.node()), way)()
        paths = [path for root in flat for path in NodePath.find_all_matches(root, "**")]
        seen = [(p.node().type.name, p.get_x(), p.node() in nodes) for p in paths]
        for node in nodes[-2:]:
            for parent in list(node.parents):
                parent.remove_child(node)
        level.remove_node()
        return str(sorted(seen))

    def move_load(self):
        return self.keep(self.base.loader.load_model("models/misc/rgbCube"))

    def move_animate(self):
        first = Actor(self.rng.choice([str, self.base.loader.load_model])("models/panda-model"))
        (second := Actor()).copy_actor(first, overwrite=self.rng.random() < 0.5)
        second.reparent_to(self.root)
        self.rng.choice([second.flush, lambda: second.remove_part("modelRoot"), list])()
        seen = sorted(vars(first)), sorted(vars(second)), describe([first, second], {})
        for actor in (first, second):
            actor.cleanup()
            actor.remove_node()
        return str(seen)

    def move_call_wrongly(self):
        name = self.rng.choice(["reparent_to", "copy_to", "remove_node", "flatten_strong"])
        return getattr(self.live(), name)(*self.rng.choice([(None,), ("render", 1, 2, 3)]))

    def move_run_a_frame(self):
        self.step()


MOVES = [name for name in vars(Game) if name.startswith("move_")]
MOVES += ["move_make", "move_grow", "move_attach", "move_attach", "move_flatten"] * 2


@pytest.fixture
def engine_calls():
    """What reaches the engine's own methods, below the plugin's wrappers."""
    calls = []

    def spying(method):
        def spy(*args, **kwargs):
            calls.append((method.__name__, list(map(type, args)), list(kwargs)))
            return method(*args, **kwargs)

        return spy

    with ExitStack() as undo:
        for owner, names in SPIED.items():
            for name in names.split():
                Patches(undo).wrap(owner, name, spying)
        yield calls


@pytest.mark.parametrize("seed", range(20))
def test_random_engine_calls_give_the_same_with_the_plugin(
    engine_calls, showbase, step, loads_in_step, seed
):
    engine_calls.clear()
    alone, calls_alone = Game(showbase, step, seed).play(100), engine_calls.copy()
    pgt.install(showbase, baked=bake())
    orc = showbase.render.attach_new_node("an actor elsewhere")
    orc.add_gameplay_tag(STUNNED)
    engine_calls.clear()
    for ours, theirs in zip(Game(showbase, step, seed).play(100), alone, strict=True):
        assert ours == theirs
    assert engine_calls == calls_alone


def test_the_walk_of_the_scene_keeps_no_node_alive(plugin, step):
    level = plugin.base.render.attach_new_node("level")
    level.set_python_tag("marker", marker := Marker())
    marker = weakref.ref(marker)
    for _ in range(1000):
        level.attach_new_node("rock")
    step()
    level.remove_node()
    assert marker() is None


def test_a_subclass_that_reuses_the_names_of_methods_can_be_an_actor(plugin, step):
    crate, render = Crate(bullet.BulletRigidBodyNode("crate")), plugin.base.render
    crate.reparent_to(render)
    crate.add_gameplay_tag(STUNNED)
    assert crate.gameplay_tags is pgt.tags_of(crate, owner="me") is pgt.try_get_tags(crate)
    assert (crate.has_gameplay_tag("State"), pgt.owner_of(crate)) == (True, "me")
    assert pgt.find_actors("State", under=crate) == [render.find("crate")]
    assert pgt.nearest_actor("State", crate) is None
    crate.flatten_strong()
    crate.remove_node()
    assert pgt.find_actors("State") == []


def test_each_instance_is_searched_once_and_not_once_for_each_path(plugin, step):
    top = leaf = NodePath("leaf")
    for _ in range(30):  # A billion paths.
        below, top = top, NodePath("group")
        for _ in range(2):
            below.instance_to(top.attach_new_node("place"))
    leaf.set_tag(KEY, "Team.Enemy")
    top.reparent_to(plugin.base.render)
    assert len(pgt.find_actors("Team")) == 1
    top.remove_node()


@pytest.mark.parametrize("change", ["tag the root", "attach a tagged part", "make an actor"])
def test_a_pooled_model_is_searched_again_when_it_has_changed(plugin, step, change):
    render, model = plugin.base.render, NodePath("model")
    part = model.attach_new_node("part")
    model.instance_to(render).remove_node()
    if change == "tag the root":
        model.set_tag(KEY, "Team.Enemy")
    elif change == "attach a tagged part":
        (sword := NodePath("sword")).set_tag(KEY, "Team.Enemy")
        sword.reparent_to(part)
    instance, ended = model.instance_to(render), []
    if change == "make an actor":
        part.add_gameplay_tag("Team.Enemy")
    (found,) = pgt.find_actors("Team")
    pgt.on_release(found, lambda: ended.append(True))
    instance.remove_node()
    step()
    assert ended == [True]


def test_searches_and_watchers_follow_a_new_render(plugin, step):
    base, inside, near = plugin.base, [], []
    pgt.watch_actors("State", inside.append, inside.remove)
    pgt.watch_actors("State", near.append, near.remove, near=(0, 0, 0), within=5)
    base.render.attach_new_node("old").add_gameplay_tag(STUNNED)
    step()
    base.render.remove_node()
    step()
    assert pgt.find_actors("State") == inside == near == []
    base.setup_render()
    (new := base.render.attach_new_node("new")).add_gameplay_tag(STUNNED)
    step()
    assert pgt.find_actors("State") == inside == near == [new]


def test_effects_follow_the_pause_and_the_time_scale_of_ursina(plugin, step, monkeypatch):
    application = SimpleNamespace(paused=True, time_scale=0.5)
    monkeypatch.setitem(sys.modules, "ursina.application", application)
    orc = pgt.abilities_of(plugin.base.render.attach_new_node("orc"))
    stun = orc.apply(Effect("stun", duration=2, grants=STUNNED))
    step(seconds=1)
    assert stun.time_left == 2
    application.paused = False
    step(seconds=1)
    assert stun.time_left == pytest.approx(1.5)
