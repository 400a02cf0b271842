import json

import pytest
from panda3d.core import Filename, NodePath

import gameplay_tags as gt
import panda_integration as pgt
from tests.play.levels import TRIANGLE
from tests.vocabulary import STUNNED


@pytest.fixture
def base(plugin):
    return plugin.base


def positions(query, root):
    return sorted(round(node.get_x(root), 3) for node in pgt.find_actors(query, under=root))


def level_with_spawn_points(base):
    level = NodePath("level")
    room = level.attach_new_node("room")
    room.set_x(10)
    for x in (1, 1, 3):
        point = room.attach_new_node("spawn")
        point.set_x(x)
        pgt.set_persistent_tags(point, ["Team.Enemy"])
    crate = base.loader.load_model("models/box")
    crate.reparent_to(room)
    pgt.set_persistent_tags(crate, ["Team.Enemy"])
    return level


@pytest.mark.parametrize("flatten", ["flatten_light", "flatten_medium", "flattenStrong"])
def test_tags_and_positions_survive_bam_copies_and_flattening(base, tmp_path, flatten):
    file = Filename.from_os_specific(str(tmp_path / "level.bam"))
    level_with_spawn_points(base).write_bam_file(file)
    loaded = base.loader.load_model(file)
    for level in (loaded, loaded.copy_to(base.render)):
        level.clear_model_nodes()
        getattr(level, flatten)()
        assert positions("Team.Enemy", level) == [10, 11, 11, 13]
        assert not any(p.has_compass() or p.python_tags for p in level.find_all_matches("**"))


def test_a_level_is_found_in_the_order_of_its_file(base):
    level = base.render.attach_new_node("level")
    for room in map(level.attach_new_node, "ab"):
        for node in (room, *(room.attach_new_node(room.name + n) for n in "12")):
            node.set_tag("gameplay_tags", "Team.Enemy")
    pgt.adopt(level)
    assert [node.name for node in pgt.find_actors("Team")] == ["a", "a1", "a2", "b", "b1", "b2"]


def test_flattening_keeps_a_live_actor(base):
    level = base.render.attach_new_node("level")
    level.set_x(4)
    orcs = [level.attach_new_node("orc") for _ in range(3)]
    for orc in orcs:
        orc.add_gameplay_tag(STUNNED)
    orcs[0].stash()
    level.flatten_strong()
    orcs[0].unstash()
    assert (pgt.find_actors("State"), positions("State", base.render)) == (orcs, [4, 4, 4])


def test_a_model_loaded_in_the_background_can_be_searched(base, step, tmp_path):
    file, results = Filename.from_os_specific(str(tmp_path / "level.bam")), []
    level_with_spawn_points(base).write_bam_file(file)
    request = base.loader.load_model(file, callback=lambda m: results.append(positions("Team", m)))
    request.result()
    while not results:
        step()
    assert results == [[10, 11, 11, 13]]


@pytest.mark.parametrize("value", ["Team.Enemy, Class.Mage", ["Team.Enemy", "Class.Mage"]])
def test_gltf_extras_as_text_or_a_list(base, tmp_path, value):
    node = {"name": "orc", "translation": [2, 0, 0], "extras": {"gameplay_tags": value}}
    scene = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [node]}
    (tmp_path / "level.gltf").write_text(json.dumps(scene))
    level = base.loader.load_model(tmp_path / "level.gltf")
    assert positions("Team.Enemy & Class.Mage", level) == [2]


def test_egg_tags_stay_apart_and_in_place(base, tmp_path):
    (tmp_path / "level.egg").write_text(
        "<CoordinateSystem> { Z-up }"
        + "".join(
            f"<Group> orc{x} {{ <Tag> gameplay_tags {{ Team.Enemy Class.Mage }}"
            f"<Transform> {{ <Translate> {{ {x} 0 0 }} }} {TRIANGLE.format(f'v{x}', x)} }}"
            for x in (2, 5)
        )
    )
    assert positions("Team.Enemy & Class.Mage", base.loader.load_model(tmp_path / "level.egg")) == [
        2,
        5,
    ]


def test_an_unknown_name_gives_each_path_and_adopts_nothing(base):
    level = base.render.attach_new_node("level")
    for name, text in [("good", "Team.Enemy"), ("door", "Team.Enemmy"), ("key", "Item.Key")]:
        level.attach_new_node(name).set_tag("gameplay_tags", text)
    with pytest.raises(gt.UnknownTagError, match=r"render/level/door: .*Team\.Enemy") as caught:
        pgt.adopt(level)
    assert "render/level/key" in str(caught.value)
    assert pgt.find_actors("Team") == []


def test_a_renamed_tag_follows_its_redirect(base):
    gt.current_registry().add_redirects({"Faction.Foe": "Team.Enemy"})
    node = base.render.attach_new_node("orc")
    node.set_tag("gameplay_tags", "Faction.Foe")
    pgt.adopt(base.render)
    assert pgt.find_actors("Team.Enemy") == [node]


def test_changing_persistent_tags_leaves_other_live_counts(base):
    node = base.render.attach_new_node("orc")
    pgt.set_persistent_tags(node, ["Team.Enemy", "Class.Mage"])
    node.add_gameplay_tag(STUNNED)
    with pytest.raises(gt.UnknownTagError):
        pgt.set_persistent_tags(node, ["Team.Typo"])
    pgt.set_persistent_tags(node, ["Team.Player", "Class.Mage"])
    assert node.gameplay_tags.to_names() == ["Class.Mage", STUNNED, "Team.Player"]
    pgt.set_persistent_tags(node, [])
    assert (node.has_tag("gameplay_tags"), node.gameplay_tags.to_names()) == (False, [STUNNED])
