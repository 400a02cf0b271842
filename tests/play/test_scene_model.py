"""Random play, in which searches and watchers must agree with a walk of the real scene."""

import copy
import pickle
import random
import threading

import pytest
from direct.actor.Actor import Actor
from panda3d import core
from panda3d.core import NodePath

import panda_integration as pgt
from tests.play.levels import KEY, write_level

TEXTS = ["Team.Enemy", "Team.Player", "Team.Enemy, Class.Mage", "Class.Mage"]
QUERIES = {
    "Team": lambda text: "Team" in text,
    "Team.Enemy & !Class": lambda text: "Enemy" in text and "Class" not in text,
}


class Play:
    """Each move is a method. One that returns ``LATER`` may take a second to be noticed."""

    LATER = "later"

    def __init__(self, base, step, folder, rng):
        self.base, self.step, self.rng = base, step, rng
        self.render, self.loader = base.render, base.loader
        self.files = [write_level(folder / f"level.{kind}") for kind in ("bam", "egg", "glb")]
        self.held = []
        self.inside = {query: [] for query in QUERIES}
        for query, inside in self.inside.items():
            pgt.watch_actors(query, inside.append, inside.remove)

    def walk(self, query, under):
        paths = [] if under.is_stashed() else under.find_all_matches("**")
        return {path.node() for path in paths if QUERIES[query](path.get_tag(KEY))}

    def check_searches(self):
        for under in (self.render, self.place()):
            for query in QUERIES:
                found = pgt.find_actors(query, under=under)
                assert {path.node() for path in found} == self.walk(query, under)
                assert len(found) == len(self.walk(query, under))
                assert all(under.is_ancestor_of(p) and not p.is_stashed() for p in found)

    def check_watchers(self):
        for query, inside in self.inside.items():
            assert len(inside) == len(self.walk(query, self.render))
            assert {path.node() for path in inside if path} <= self.walk(query, self.render)

    def place(self):
        return self.rng.choice(list(self.render.find_all_matches("**")))

    def pick(self):
        """A node in the scene or, now and then, one that has left it."""
        self.held = [path for path in self.held[-8:] if path]
        paths = list(self.render.find_all_matches("**/*;+s"))
        if self.held and self.rng.random() < 0.3:
            paths = self.held
        return NodePath(self.rng.choice(paths)) if paths else self.render.attach_new_node("first")

    def pair(self):
        """A node, and a place that is neither below it nor its parent already."""
        path, place = self.pick(), self.place()
        below = {one.node() for one in path.find_all_matches("**;+s")}
        if place.node() in below or path.node().find_parent(place.node()) >= 0:
            place = self.render.attach_new_node("spot")
        return path, place

    def file(self):
        return self.rng.choice(self.files)

    def wait(self, request):
        while not request.done():
            self.step()
        self.step()

    def move_load(self):
        self.loader.load_model(self.file()).reparent_to(self.place())

    def move_load_several(self):
        for model in self.loader.loadModel([self.file(), self.file()], noCache=True):
            model.get_children().reparent_to(self.place())

    def move_load_with_callback(self):
        def arrive(model):
            self.place().node().steal_children(model.node())
            self.check_searches()

        self.wait(self.loader.load_model(self.files[0], callback=arrive))

    def move_load_with_await(self):
        done = core.AsyncFuture()

        async def load():
            model = await self.loader.load_model(self.files[0], blocking=False)
            done.set_result(len(pgt.find_actors("Team", under=model)))
            self.place().node().steal_children(model.node())

        self.base.task_mgr.add(load())
        self.wait(done)
        assert done.result() == 3

    def move_load_in_a_thread(self):
        models = []
        thread = threading.Thread(
            target=lambda: models.append(self.loader.load_model(self.files[0]))
        )
        thread.start()
        thread.join()
        models[0].get_children().reparent_to(self.place())

    def move_load_with_the_core_loader(self):
        self.place().attach_new_node(self.loader.loader.load_sync(self.file()))

    def move_load_from_the_pool(self):
        NodePath(core.ModelPool.load_model(self.files[0])).copy_to(self.place())

    def move_load_as_ursina_does(self):
        import gltf

        NodePath(gltf.load_model(self.files[2])).reparent_to(self.place())

    def move_load_an_actor(self):
        actor = Actor(self.files[0])
        actor.reparent_to(self.place())
        Actor(other=actor).reparent_to(self.render)

    def move_read_a_bam_file(self):
        file = core.BamFile()
        file.open_read(self.files[0])
        self.place().attach_new_node(file.read_node())
        return self.LATER

    def move_unpickle(self):
        source = self.loader.load_model(self.files[0]).get_child(0).node()
        self.place().node().add_child(pickle.loads(pickle.dumps(source)))
        return self.LATER

    def move_copy_to(self):
        self.pick().copy_to(self.place())

    def move_copy_module(self):
        path, place = self.pair()  # A shallow copy shares the children.
        place.attach_new_node(self.rng.choice([copy.copy, copy.deepcopy])(path).node())

    def move_copy_the_node(self):
        node = self.pick().node()
        self.place().attach_new_node(self.rng.choice([node.copy_subgraph, node.make_copy])())

    def move_instance_to(self):
        NodePath.instance_to(*self.pair())

    def move_instance_under_node(self):
        NodePath.instance_under_node(*self.pair(), "holder")

    def move_add_child(self):
        path, place = self.pair()
        place.node().add_child(path.node())

    def move_reparent(self):
        self.rng.choice([NodePath.reparentTo, NodePath.wrt_reparent_to])(*self.pair())

    def move_stash_to(self):
        NodePath.stash_to(*self.pair())

    def move_stash(self):
        if (path := self.pick()).has_parent():
            path.stash()

    def move_unstash(self):
        self.place().get_stashed_children().unstash()

    def move_shift(self):
        self.pick().set_pos(self.rng.randrange(3), 0, self.rng.randrange(3))

    def move_replace_node(self):
        old, new = self.pick().node(), core.ModelNode("replacement")
        new.replace_node(old)

    def move_detach(self):
        self.held.append(path := self.pick())
        path.detach_node()

    def move_detach_the_children(self):
        self.pick().get_children().detach()

    def move_remove_all_children(self):
        self.pick().node().remove_all_children()

    def move_remove(self):
        self.held.append(self.pick())
        self.pick().remove_node()

    def move_remove_what_was_reported(self):
        if paths := [path for path in self.inside["Team"] if path]:
            self.rng.choice(paths).remove_node()

    def move_release(self):
        pgt.release(self.place())
        return self.LATER  # For what is stashed, or has left the scene.

    def move_set_persistent_tags(self):
        pgt.set_persistent_tags(self.pick(), self.rng.choice(TEXTS).split(", "))

    def move_set_the_string_tag(self):
        self.place().set_tag(KEY, self.rng.choice([*TEXTS, ""]))
        return self.LATER

    def move_flatten(self):
        root, kind = self.place(), self.rng.randrange(5)
        before = self.layout(root)
        root.clear_model_nodes()
        if kind == 3:
            reducer = core.SceneGraphReducer()
            reducer.apply_attribs(root.node())
            reducer.flatten(root.node(), ~0)
        elif kind == 4:
            self.wait(self.loader.async_flatten_strong(root))
        else:
            [root.flatten_light, root.flatten_medium, root.flatten_strong][kind]()
        after = self.layout(root)
        assert after[0] == before[0]
        assert after[1] >= before[1] or any(node.get_num_parents() for node in before[1] - after[1])
        assert not any(path.python_tags.keys() - {"gameplay_tags removed"} for path in after[2])

    def layout(self, root):
        paths = list(root.find_all_matches("**;+s"))
        tagged = [path for path in paths if path.get_tag(KEY)]
        places = [(p.get_tag(KEY), *(round(n) for n in p.get_pos(self.render))) for p in tagged]
        return sorted(places), {path.node() for path in tagged}, paths


MOVES = [name for name in vars(Play) if name.startswith("move_")] + ["move_flatten"] * 3


@pytest.mark.parametrize("seed", range(25))
def test_searches_and_watchers_equal_a_walk_of_the_scene(
    plugin, step, loads_in_step, tmp_path, seed
):
    rng = random.Random(seed)
    play = Play(plugin.base, step, tmp_path, rng)
    for _ in range(60):
        while play.render.find_all_matches("**;+s").get_num_paths() > 120:
            play.move_remove()
        print(move := rng.choice(MOVES))
        if getattr(play, move)() == play.LATER:
            step(seconds=1)
        play.check_searches()
        if rng.random() < 0.5:
            step()
            play.check_watchers()
