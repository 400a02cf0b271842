"""Actors stay themselves through flattening, and have the tags of the models that they have now."""

import os
import time
from types import SimpleNamespace

import panda3d_tools
import pytest
from direct.actor.Actor import Actor
from direct.dist.commands import egg2bam
from panda3d import core
from panda3d.bullet import BulletRigidBodyNode
from panda3d.core import Filename, NodePath
from panda3d.physics import ActorNode

import gameplay_tags as gt
import panda_integration as pgt
from panda_integration.build_levels import LevelChecker
from tests.play.levels import KEY
from tests.vocabulary import STUNNED

WALK = {"walk": "models/panda-walk4"}


@pytest.fixture
def base(plugin):
    return plugin.base


@pytest.fixture
def level(base):
    level = base.render.attach_new_node("level")
    for number in range(5):
        add_card(level, "rock").set_x(number)
    return level


@pytest.fixture
def wait(step):
    def wait(handle):
        deadline = time.monotonic() + 20
        while not handle.done():
            assert time.monotonic() < deadline
            step()
        step()

    return wait


@pytest.fixture(params=["flatten_light", "flatten_medium", "flatten_strong", "reducer", "async"])
def flatten(request, base, wait):
    def flatten(root):
        if request.param == "async":
            wait(base.loader.async_flatten_strong(root))
        elif request.param == "reducer":
            (reducer := core.SceneGraphReducer()).apply_attribs(root.node())
            reducer.flatten(root.node(), ~0)
        else:
            getattr(root, request.param)()

    return flatten


def add_card(parent, name):
    return parent.attach_new_node(core.CardMaker(name).generate())


def count_meshes(root):
    return len(root.find_all_matches("**/+GeomNode"))


@pytest.mark.parametrize(
    ("tagged", "whole_level"),
    [("the panda", False), ("the panda", True), ("the level", True), ("a bystander", True)],
)
def test_an_actor_still_animates_after_asynchronous_flattening(
    base, wait, level, tagged, whole_level
):
    panda = Actor("models/panda-model", WALK)
    panda.reparent_to(level)
    panda.expose_joint(None, "modelRoot", "Bone_lf_foot")
    nodes = {"the panda": panda, "the level": level, "a bystander": level.attach_new_node("orc")}
    nodes[tagged].add_gameplay_tag(STUNNED)
    wait(base.loader.async_flatten_strong(level if whole_level else panda))

    def foot_at(frame):
        panda.pose("walk", frame)
        base.render.find("**/+Character").node().force_update()
        return base.render.find("**/Bone_lf_foot").get_pos()

    assert foot_at(1) != foot_at(20)
    assert count_meshes(level) - count_meshes(panda) == (1 if whole_level else 5)


@pytest.mark.parametrize("case", ["below the root", "the root"])
def test_a_held_hitbox_stays_below_its_actor(base, wait, level, case):
    orc = level.attach_new_node("orc")
    orc.attach_new_node("sword").set_tag(KEY, "Effect")
    hitbox = orc.attach_new_node(core.CollisionNode("hitbox"))
    pgt.tags_of(orc, owner="Grom")
    wait(base.loader.async_flatten_strong(orc if case == "the root" else level))
    assert list(base.render.find_all_matches("**/hitbox")) == [hitbox]
    assert pgt.owner_of(hitbox) == "Grom"


def test_an_actor_that_joins_an_untagged_model_while_it_is_flattened_stays(base, wait, level):
    heard = []
    handle = base.loader.async_flatten_strong(level, callback=heard.append)
    handle.result()
    player = level.attach_new_node("player")
    player.set_x(7)
    pgt.tags_of(player, owner="me").add(STUNNED)
    wait(handle)
    assert (pgt.find_actors(STUNNED), player.get_x(base.render)) == ([player], 7)
    assert (pgt.owner_of(player), count_meshes(level)) == ("me", 1)
    assert heard == handle.result() == [level]


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("which", ["root", "child"])
def test_a_node_cannot_be_tagged_while_another_thread_merges_it(base, wait, in_place, which):
    model = base.render.attach_new_node(core.ModelRoot("model"))
    rocks = [add_card(model, "rock") for _ in range(3)]
    actor = model if which == "root" else rocks[1]
    handle = base.loader.async_flatten_strong(model, in_place)
    with pytest.raises(gt.GameplayTagError, match=r"cannot be tagged now.*before that call"):
        actor.add_gameplay_tag(STUNNED)
    wait(handle)
    model.add_gameplay_tag(STUNNED)
    assert pgt.find_actors(STUNNED) == [model]


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("several", [True, False])
def test_the_flattening_of_actors_can_be_awaited(base, step, level, in_place, several):
    pgt.set_persistent_tags(level.attach_new_node("orc"), "Team.Enemy")
    results = []

    async def flatten():
        flat = await base.loader.async_flatten_strong([level] if several else level, in_place)
        results.append(flat[0] if several or in_place else flat)  # As on Panda3D alone.

    base.task_mgr.add(flatten())
    while not results:
        step()
    (flat,) = results
    assert (flat == level, count_meshes(flat)) == (in_place, 1)
    assert len(pgt.find_actors("Team", under=flat)) == 1


def test_flattening_a_level_with_actors_keeps_nodes_that_cannot_be_copied(base, wait, level):
    level.attach_new_node("orc").add_gameplay_tag(STUNNED)
    nodes = [core.ShaderTerrainMesh(), BulletRigidBodyNode("crate"), ActorNode("leaf")]
    for node in nodes:
        level.attach_new_node(node)
    with pytest.raises(gt.GameplayTagError, match=r"render/level: .*ShaderTerrainMesh.*in place"):
        base.loader.async_flatten_strong(level, inPlace=False)
    wait(base.loader.async_flatten_strong(level))
    assert set(nodes) < set(level.node().children)


def test_an_untagged_model_is_flattened_whole(base, wait, level):
    level.set_x(10)
    bounds = level.get_tight_bounds(base.render)
    wait(base.loader.async_flatten_strong(level))
    assert (level.get_x(), level.get_tight_bounds(base.render)) == (0, bounds)
    assert (level.get_parent(), count_meshes(base.render)) == (base.render, 1)


@pytest.mark.parametrize("instanced", ["the actor", "its prefab"])
def test_every_instance_stays_the_same_actor_in_its_place(base, flatten, instanced):
    prefab = NodePath("prefab")
    orc = prefab.attach_new_node("orc")
    orc.set_x(1)
    add_card(orc, "body")
    pgt.tags_of(orc, owner="me").add(STUNNED)
    levels, paths = [base.render.attach_new_node(name) for name in "ab"], []
    for number, level in enumerate(levels):
        level.set_y(number)
        level.set_color_scale(0.5, 1, 1, 1)
        for x in (10, 20):
            spot = level.attach_new_node("room").attach_new_node("spot")
            spot.set_x(x)
            (orc if instanced == "the actor" else prefab).instance_to(spot)
            paths.append(spot.find("**/orc"))
    for level in levels:
        flatten(level)
    found = base.render.find_all_matches("**/orc")
    assert [path.node() for path in found] == [orc.node()] * 4
    assert sorted(p.get_pos(base.render) for p in found) == sorted(
        p.get_pos(base.render) for p in paths
    )
    assert all(map(base.render.is_ancestor_of, paths))
    assert [path.node() for path in pgt.find_actors(STUNNED)] == [orc.node()]
    assert [(*p.get_pos(base.render).xy, pgt.owner_of(p)) for p in paths] == [
        (x, y, "me") for y in (0, 1) for x in (11, 21)
    ]
    assert {p.get_net_state().get_attrib(core.ColorScaleAttrib).scale.x for p in paths} == {0.5}
    assert (orc.get_parent(), prefab.has_parent()) == (prefab, False)
    everything = base.render.find_all_matches("**;+s")
    assert not any(p.python_tags or len(p.get_effects()) or p.is_stashed() for p in everything)


def test_the_scenery_beside_an_instanced_actor_is_merged(level):
    (orc := NodePath("orc")).add_gameplay_tag(STUNNED)
    orc.instance_to(elsewhere := NodePath("elsewhere"))
    instance = orc.instance_to(level, 7)
    level.flatten_strong()
    assert (count_meshes(level), level.get_num_children(), instance.get_sort()) == (1, 2, 7)
    assert elsewhere.get_child(0).node() == instance.node()


def test_a_switch_keeps_its_children_in_order_around_an_instanced_actor(flatten, level):
    orc = (prefab := NodePath("prefab")).attach_new_node("orc")
    orc.add_gameplay_tag(STUNNED)
    switch = level.attach_new_node(core.SwitchNode("switch"))
    add_card(switch, "before")
    orc.instance_to(switch)
    add_card(switch, "after")
    flatten(level)
    assert [child.name for child in switch.get_children()] == ["before", "orc", "after"]
    assert orc.get_parent() == prefab


@pytest.mark.parametrize("route", ["loader", "task manager"])
def test_a_flatten_request_made_by_hand_is_refused_only_if_it_has_actors(base, wait, level, route):
    start = base.loader.loader.load_async if route == "loader" else base.task_mgr.add
    start(request := core.ModelFlattenRequest(level.node()))
    wait(request)
    assert count_meshes(NodePath("holder").attach_new_node(request.result()).get_parent()) == 1
    level.attach_new_node("orc").set_tag(KEY, "Team.Enemy")
    with pytest.raises(gt.GameplayTagError, match=r"render/level: .*async_flatten_strong"):
        start(core.ModelFlattenRequest(level.node()))


@pytest.fixture(params=["<File> { props/camp.egg }", '<file> camp { "props/camp" }'])
def including_egg(request, tmp_path):
    """A level with no tags of its own, which twice includes a file that includes a spawn point."""
    (tmp_path / "props").mkdir()
    (tmp_path / "props" / "a spawn.egg").write_text(
        f"<Group> spawn {{ <Tag> {KEY} {{ Team.Enemy }} }}"
    )
    (tmp_path / "props" / "camp.egg").write_text(
        '// Use it as <File> { ../props/camp.egg }\n<File> { "a spawn.egg" }'
    )
    (file := tmp_path / "level.egg").write_text(
        "".join(
            f"<Instance> {{ <Transform> {{ <Translate> {{ {x} 0 0 }} }} {request.param} }}\n"
            for x in (0, 5)
        )
    )
    return file


def spawn_points(model):
    return sorted(path.get_x(model) for path in pgt.find_actors("Team.Enemy", under=model))


def test_an_egg_file_has_the_tagged_groups_of_the_files_that_it_includes(base, including_egg):
    for _ in range(2):
        assert spawn_points(base.loader.load_model(including_egg)) == [0, 5]


def test_a_build_ships_the_tagged_groups_of_included_files(base, including_egg, monkeypatch):
    tools = os.path.dirname(panda3d_tools.__file__)  # Where the wheel has egg2bam.
    monkeypatch.setenv("PATH", tools, prepend=os.pathsep)
    checker, command = LevelChecker(egg2bam), SimpleNamespace(bam_embed_textures=False)
    ship = checker.wrap({".egg": egg2bam})[".egg"]
    shipped = ship(command, str(including_egg), str(including_egg.with_name("shipped.egg")))
    assert checker.problems == []
    assert spawn_points(base.loader.load_model(Filename.from_os_specific(shipped))) == [0, 5]


@pytest.fixture
def rig(base, tmp_path):
    def write(text):
        model = base.loader.load_model("models/panda-model")
        if text:
            model.set_tag(KEY, text)
        file = Filename.from_os_specific(str(tmp_path / f"rig {text}.bam"))
        assert model.write_bam_file(file)
        return file

    return write


@pytest.mark.parametrize("form", ["loaded", "other", "copy"])
@pytest.mark.parametrize("emptying", ["remove_part", "removePart", "flush"])
@pytest.mark.parametrize("new", ["Team.Player", ""])
def test_a_reused_actor_has_only_the_tags_of_its_new_model(base, rig, form, emptying, new):
    actor = first = Actor(rig("Team.Enemy"))
    if form == "other":
        actor = Actor(other=first)
    elif form == "copy":
        (actor := Actor()).copy_actor(first)
    actor.reparent_to(base.render)
    actor.add_gameplay_tag(STUNNED)
    actor.flush() if emptying == "flush" else getattr(actor, emptying)("modelRoot")
    actor.load_model(rig(new))
    assert (actor.get_tag(KEY), pgt.find_actors("Team.Enemy")) == (new, [])
    assert actor.gameplay_tags.to_dict() == dict.fromkeys([STUNNED, *new.split()], 1)
    assert first is actor or first.get_tag(KEY) == "Team.Enemy"


def test_removing_a_part_leaves_the_tags_of_the_other_parts_and_the_actors_own(rig):
    actor = Actor()
    pgt.set_persistent_tags(actor, "Effect")
    actor.load_model(rig("Team.Enemy Class.Mage Effect"), "head")
    actor.load_model(rig("Team.Enemy"), "legs")
    actor.remove_part("head")
    assert actor.gameplay_tags.to_dict() == {"Effect": 1, "Team.Enemy": 1}
    actor.remove_part("legs")
    assert actor.gameplay_tags.to_dict() == {"Effect": 1}


def test_an_actor_does_not_take_the_tags_of_its_rider(rig):
    horse = Actor(rig("Team.Enemy"))
    Actor(rig("Class.Mage Team.Enemy")).reparent_to(horse)
    horse.remove_part("modelRoot")
    assert horse.gameplay_tags.to_dict() == {}
