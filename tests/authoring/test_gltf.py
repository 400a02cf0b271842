import json
import struct

import gltf
import pytest
from panda3d.core import Filename, NodePath

TAGGED = {"name": "it", "extras": {"gameplay_tags": "Team.Enemy"}}
ASSET = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{}]}


def rig(*nodes, joints):
    return {"nodes": list(nodes), "skins": [{"joints": joints}]}


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"nodes": [TAGGED]}, None),
        ({"nodes": [{"extras": {"gameplay_tags": ["Team.Enemy"]}}]}, None),
        ({"meshes": [TAGGED | {"primitives": []}], "nodes": [{"mesh": 0}]}, 'on the mesh "it"'),
        ({"materials": [TAGGED]}, 'on the material "it"'),
        ({"scenes": [TAGGED | {"nodes": [0]}]}, 'on the scene "it"'),
        (TAGGED, "on the file itself"),
        ({"nodes": [{}, TAGGED]}, "not in the scene"),
        (rig({"children": [1]}, TAGGED, joints=[0, 1]), "is a bone"),
        (rig(TAGGED | {"children": [1]}, {}, joints=[0, 1]), "is a bone"),
        (rig(TAGGED | {"children": [1]}, {"children": [2]}, {}, joints=[0, 1]), None),
        (rig({"children": [1]}, {"children": [2]}, TAGGED, joints=[0, 1]), None),
        ({"nodes": [{"extras": {"more": TAGGED["extras"]}}]}, 'directly in "extras"'),
        ({"nodes": [{"extras": json.dumps(TAGGED["extras"])}]}, "must be an object"),
        ({"nodes": [{"extras": {"gameplay_tags": True}}]}, "true is not text"),
        ({"nodes": [{"extras": {"gameplay_tags": {"a": 1}}}]}, "is not text"),
        ({"nodes": [{"extras": {"gameplay_tags": [1.5]}}]}, "is not text"),
        ({"nodes": [{"extras": {"GameplayTags": "Team.Enemy"}}]}, "Spell it"),
    ],
)
def test_check_reports_exactly_the_properties_that_the_loader_does_not_pass_on(
    game, parts, message
):
    game.define("Team.Enemy")
    text = json.dumps(ASSET | parts).encode()
    path = game.write("a.gltf", text)
    game.write("b.glb", b"glTF" + struct.pack("<3I", 2, 0, len(text)) + b"JSON" + text)
    model = NodePath(gltf.load_model(Filename.from_os_specific(str(path))))
    seen = [node.get_tag("gameplay_tags") for node in model.find_all_matches("**/=gameplay_tags")]
    assert ("Team.Enemy" in str(seen)) == (message is None)
    output = game("check", status=1 if message else 0)
    assert message is None or output.count(message) == 2


def test_a_damaged_file_is_named(game):
    game.write("a.gltf", json.dumps({"nodes": [TAGGED], "skins": [3]}))
    assert "a.gltf: Not scanned. This is not valid glTF" in game("check", status=1)
