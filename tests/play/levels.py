"""Level files for the tests, and the truth about a scene."""

import json
import struct

from panda3d.core import Filename, ModelRoot, NodePath

KEY = "gameplay_tags"
TRIANGLE = """
<VertexPool> {0} {{ <Vertex> 1 {{ {1} 0 0 }} <Vertex> 2 {{ {1} 1 0 }} <Vertex> 3 {{ {1} 0 1 }} }}
<Polygon> {{ <VertexRef> {{ 1 2 3 <Ref> {{ {0} }} }} }}"""


def write_level(path, names=("orc", "orc", "orc"), tags="Team.Enemy"):
    """A room with a rock, and tagged nodes at x = 0, 10, 20... in the format of the suffix."""
    if path.suffix == ".bam":
        root = NodePath(ModelRoot("level"))
        room = root.attach_new_node("room")
        for number, name in enumerate(names):
            node = room.attach_new_node(name)
            node.set_x(10 * number)
            node.set_tag(KEY, tags)
        room.attach_new_node("rock").set_y(5)
        assert root.write_bam_file(Filename.from_os_specific(str(path)))
    elif path.suffix == ".egg":
        groups = "".join(
            f"  <Group> {name} {{\n    <Tag> {KEY} {{ {tags} }}\n"
            f"    <Transform> {{ <Translate> {{ {10 * number} 0 0 }} }}\n  }}\n"
            for number, name in enumerate(names)
        )
        rock = f"  <Group> rock {{ {TRIANGLE.format('rock', 0)} }}\n"
        path.write_text(f"<CoordinateSystem> {{ Z-up }}\n<Group> room {{\n{groups}{rock}}}\n")
    else:
        nodes = [
            {"name": name, "translation": [10 * number, 0, 0], "extras": {KEY: tags}}
            for number, name in enumerate(names)
        ]
        nodes += [{"name": "rock"}, {"name": "room", "children": list(range(len(nodes) + 1))}]
        scenes = [{"nodes": [len(nodes) - 1]}]
        document = {"asset": {"version": "2.0"}, "scene": 0, "scenes": scenes, "nodes": nodes}
        data = json.dumps(document).encode()
        if path.suffix == ".glb":
            data += b" " * (-len(data) % 4)
            data = struct.pack("<4sIII4s", b"glTF", 2, len(data) + 20, len(data), b"JSON") + data
        path.write_bytes(data)
    return Filename.from_os_specific(str(path))
