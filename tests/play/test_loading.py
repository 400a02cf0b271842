"""Every way that a file's tags reach the scene."""

import copy
import json
import random
import threading
import time
from collections import deque

import gltf
import pytest
from direct.actor.Actor import Actor
from panda3d import core
from panda3d.core import Filename, NodePath

import gameplay_tags as gt
import panda_integration as pgt
from tests.play.levels import KEY, TRIANGLE, write_level
from tests.vocabulary import STUNNED, bake


@pytest.fixture
def base(plugin):
    return plugin.base


@pytest.fixture
def level(tmp_path):
    return write_level(tmp_path / "level.bam")


def run_until(step, done):
    deadline = time.monotonic() + 20
    while not done and time.monotonic() < deadline:
        step()


def test_a_model_made_as_ursina_makes_it_is_found_at_once(base, tmp_path):
    first = NodePath(gltf.load_model(write_level(tmp_path / "level.glb")))
    for count, model in ((3, first), (6, copy.copy(first))):
        model.reparentTo(base.render.attach_new_node("entity"))
        assert len(pgt.find_actors("Team.Enemy")) == count


def test_a_misspelt_name_keeps_a_subtree_out_of_the_scene(base):
    door = NodePath("door")
    door.set_tag(KEY, "Team.Enemmy")
    with pytest.raises(gt.UnknownTagError, match="door: "):
        door.reparent_to(base.render)
    assert not door.has_parent()


@pytest.mark.parametrize("branching", [2, 100, 10_000])
def test_any_other_route_is_found_within_a_second_among_10_000_nodes(base, step, branching):
    nodes = [base.render]
    for number in range(10_000):
        nodes.append(nodes[number // branching].attach_new_node("prop"))
    for count, place in enumerate((0, 1, 2, 5000, 9999, 10_000, 3, 7000), 1):
        nodes[place].attach_new_node("holder").attach_new_node("ghost").set_tag(KEY, "Team.Enemy")
        step(seconds=1)
        assert len(pgt.find_actors("Team.Enemy")) == count


@pytest.mark.parametrize("branching", [2, 7, 150])
def test_a_deep_new_branch_is_found_within_a_second_wherever_it_grows(base, step, branching):
    nodes, rng, waiting = [base.render], random.Random(branching), deque()
    for number in range(9000):
        nodes.append(nodes[number // branching].attach_new_node("prop"))
    for _ in range(240):
        ghost = nodes[int(9000 ** rng.random())]
        for _ in range(4):
            ghost = ghost.attach_new_node("holder")
        ghost.set_tag(KEY, "Team.Enemy")
        waiting.append(ghost)
        step()
        if len(waiting) == 60:
            assert waiting.popleft() in pgt.find_actors("Team.Enemy")


def test_a_node_is_found_while_its_siblings_come_and_go(base, step):
    bullets = [base.render.attach_new_node("bullet") for _ in range(5000)]
    for bullet in bullets[3000:3400]:
        bullet.set_tag(KEY, "Team.Enemy")
    for frame in range(60):
        for bullet in bullets[frame * 40 : frame * 40 + 40]:
            bullet.remove_node()
            base.render.attach_new_node("bullet")
        step()
    assert len(pgt.find_actors("Team.Enemy")) == 400


def test_an_unannounced_misspelt_name_is_logged_once_and_found_when_it_is_defined(
    base, step, caplog
):
    base.render.attach_new_node("door").set_tag(KEY, "Item.Door")
    step(seconds=2)
    assert caplog.text.count('render/door: Unknown gameplay tag "Item.Door"') == 1
    gt.current_registry().register("Item.Door")
    step(seconds=1)
    assert len(pgt.find_actors("Item")) == 1


def test_other_threads_leave_callbacks_to_the_main_one(base, step, level):
    threads = []

    def hear(*_):
        threads.append(threading.current_thread())

    def stream():
        pgt.watch_actors("Team", hear, hear)
        for number in range(100):
            model = base.loader.load_model(level)
            model.reparent_to(base.render)
            pgt.on_release(model, hear)
            if number % 4 == 1:
                model.remove_node()
            elif number % 4 == 3:
                model.detach_node()
                pgt.release(model)

    (thread := threading.Thread(target=stream)).start()
    thread.join()
    assert threads == []
    step()
    assert (len(pgt.find_actors("Team")), threads) == (150, [threading.main_thread()] * 200)


@pytest.fixture
def rigged(base, tmp_path):
    """A character with tags on its root, on an object above its rig, and on the rig."""
    model = base.loader.load_model("models/panda-model")
    rig, above = model.find("**/+Character"), model.attach_new_node("armature")
    rig.reparent_to(above)
    for node, text in ((model, "Team.Enemy"), (above, "Class.Mage"), (rig, "Team.Enemy Effect")):
        node.set_tag(KEY, text)
    model.write_bam_file(file := Filename.from_os_specific(str(tmp_path / "orc.bam")))
    return file


@pytest.mark.parametrize("form", ["file", "fixed", "path", "own path", "other", "copy", "lod"])
def test_an_animated_actor_is_one_actor_with_the_tags_of_its_rig_and_above(base, rigged, form):
    if form == "copy":
        (orc := Actor()).copy_actor(Actor(rigged))
    else:
        orc = {
            "file": lambda: Actor(rigged),
            "fixed": lambda: Actor(rigged, flattenable=False),
            "path": lambda: Actor(base.loader.load_model(rigged)),
            "own path": lambda: Actor(base.loader.load_model(rigged), copy=False),
            "other": lambda: Actor(other=Actor(rigged)),
            "lod": lambda: Actor({100: rigged, 500: rigged}, {"walk": "models/panda-walk4"}),
        }[form]()
    orc.reparent_to(base.render)
    assert pgt.find_actors(gt.all_of()) == [orc]
    assert orc.gameplay_tags.to_dict() == {"Class.Mage": 1, "Effect": 1, "Team.Enemy": 1}


@pytest.mark.parametrize("in_place", [True, False])
def test_asynchronous_flattening_merges_the_scenery_around_actors(base, step, in_place):
    level = base.render.attach_new_node("level")
    room = level.attach_new_node("room")
    room.set_x(5)
    orcs = [room.attach_new_node("orc") for _ in range(2)]
    for number in range(20):
        room.attach_new_node(core.CardMaker("rock").generate()).set_x(number)
    for orc in orcs:
        pgt.set_persistent_tags(orc, "Team.Enemy")
        orc.add_gameplay_tag(STUNNED)
    bounds, done = level.get_tight_bounds(), []
    base.loader.async_flatten_strong(level, in_place, lambda *got: done.extend(got), ["extra"])
    orcs[0].set_y(3)
    run_until(step, done)
    flat, extra = done
    assert (extra, flat == level, flat.get_tight_bounds()) == ("extra", in_place, bounds)
    assert len(flat.find_all_matches("**/+GeomNode")) == 1
    assert [orc.get_x(flat) for orc in pgt.find_actors("Team", under=flat)] == [5, 5]
    assert (pgt.find_actors(STUNNED), orcs[0].get_y()) == (orcs, 3)
    assert not any(p.python_tags or len(p.get_effects()) for p in flat.find_all_matches("**"))


def test_an_egg_file_may_have_comments_and_names_that_are_not_utf8(showbase, tmp_path):
    (tmp_path / "tags").mkdir()
    (tmp_path / "tags" / "tags.json").write_text('{"tags": {"Team.Enemy": {}}}')
    pgt.install(showbase, project=tmp_path)
    tag = f"<Tag> {KEY} {{ Team.Enemy }}"
    text = f'<Group> "Tür//" {{ {tag} }} // {tag}\n/* {tag}\n{tag} */ <Group> rock {{ }}'
    (tmp_path / "level.egg").write_text(text, encoding="latin-1")
    level = showbase.loader.load_model(tmp_path / "level.egg")
    assert len(pgt.find_actors("Team", under=level)) == 1
    (tmp_path / "typo.egg").write_text(text.replace("Enemy", "Ennemé"), encoding="latin-1")
    with pytest.raises(gt.UnknownTagError, match=r"T\ufffdr//: .*Team.Ennem"):
        showbase.loader.load_model(tmp_path / "typo.egg")


def test_the_egg_loader_drops_and_merges_no_tagged_group(base, tmp_path):
    tag = f"<Tag> {KEY} {{ Team.Enemy }}"
    inner = f"<Group> inner {{ {tag} {TRIANGLE.format('corners', 0)} }}"
    (tmp_path / "level.egg").write_text(
        f"<Group> at_the_origin {{ {tag} }} <Group> outer {{ {tag} {inner} }}"
    )
    for _ in range(2):
        level = base.loader.load_model(tmp_path / "level.egg")
        found = pgt.find_actors("Team", under=level)
        assert [node.name for node in found] == ["at_the_origin", "outer", "inner"]


GAME = """
    import sys
    from panda3d.core import load_prc_file_data
    load_prc_file_data("", "window-type none\\naudio-library-name null\\nmodel-cache-dir cache")
    if "without" in sys.argv:
        load_prc_file_data("", "loader-support-entry-points false")
        sys.modules["gltf"] = None
    from direct.showbase.ShowBase import ShowBase
    import panda_integration as pgt
    base = ShowBase()
    if "plugin" in sys.argv:
        pgt.install(base, baked="tags.bytes")
    try:
        models = []
        base.loader.load_model("level.gltf", callback=models.append) if "later" in sys.argv else (
            models.append(base.loader.load_model("./level.gltf")))
        while not models:
            base.task_mgr.step()
        print(len(models[0].find_all_matches("**/=gameplay_tags")))
    except gt.GameplayTagError as error:
        print(error)
"""


@pytest.mark.parametrize("when", ["now", "later"])
def test_a_gltf_file_never_loads_without_its_tags(python, tmp_path, when):
    write_level(file := tmp_path / "level.gltf", names="abc")
    (tmp_path / "tags.bytes").write_bytes(bake())
    # Assimp refuses a file with no mesh.
    corners = "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"
    document = json.loads(file.read_text()) | {
        "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{corners}"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    }
    document["nodes"][0]["mesh"] = 0
    file.write_text(json.dumps(document))
    assert "pip install panda3d-gltf" in python("without", "plugin", when, code=GAME)
    python("without", when, code=GAME)
    assert python(when, code=GAME).split()[-1] == "0"  # The cache has what Assimp made.
    assert python("plugin", when, code=GAME).split()[-1] == "3"
    assert python(when, code=GAME).split()[-1] == "3"


def test_another_thread_can_search_and_retag_the_level_that_it_prepares(plugin, step):
    level, found = NodePath("level"), []
    level.attach_new_node("orc").set_tag("gameplay_tags", "Team.Enemy")

    def prepare():
        pgt.adopt(level)
        found.extend(
            [*pgt.find_actors("Team", level), pgt.nearest_actor("Team", level, under=level)]
        )
        pgt.release(level)
        pgt.tags_of(found[0], owner="me").add("State")

    (worker := threading.Thread(target=prepare)).start()
    worker.join()
    level.reparent_to(plugin.base.render)
    step(3)
    assert found == pgt.find_actors("Team & State") * 2
    assert pgt.owner_of(found[0]) == "me"
