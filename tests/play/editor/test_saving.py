"""The editor's Save, on each kind of level file."""

import gzip
import sys
import zlib

import pytest
from panda3d import core

import panda_integration as pgt
from tests.play.levels import write_level
from tests.vocabulary import STUNNED


class Designer:
    """Edits the persistent tags of a level that was loaded from a file."""

    def __init__(self, user, path):
        self.user, self.inspector, self.path = user, user.inspector, path
        self.level = user.base.loader.load_model(path)
        self.level.reparent_to(user.base.render)
        user.click(user.window.buttons["Actors"])
        user.click(self.inspector.buttons["Persistent"])

    def add(self, node, text):
        self.inspector.go_to(node)
        self.user.add_to_actors(text)

    def save(self):
        self.user.answer(self.inspector, "Save")
        inspector = self.inspector
        return (inspector.prompt.message if inspector.prompt.is_open else inspector.status).text

    def in_file(self):
        nodes = self.user.base.loader.load_model(self.path).find("**/room").get_children()
        return [(node.name, node.get_x(), *map(str, pgt.persistent_tags(node))) for node in nodes]


@pytest.mark.parametrize("suffix", [".bam", ".bam.pz", ".egg", ".egg.gz", ".gltf", ".glb"])
def test_save_changes_only_the_edited_tags_in_the_levels_own_file(user, game, suffix):
    write_level(path := game.root / f"level{suffix.removesuffix('.pz').removesuffix('.gz')}")
    if packer := {"pz": zlib, "gz": gzip}.get(suffix[-2:]):
        path = game.write(f"level{suffix}", packer.compress(path.read_bytes()))
    designer = Designer(user, path)
    first, second, third, rock = designer.level.find("**/room").get_children()
    first.remove_node()
    second.reparent_to(user.base.render)
    second.set_x(99)
    pgt.set_persistent_tags(second, ["Team.Enemy", "Team.Player"])
    designer.add(second, "dead")
    designer.inspector.go_to(third)
    user.click(user.row(user.inspector.details, "Enemy").button)
    user.click(user.inspector.buttons["Remove tag"])
    designer.add(rock, "stunned")
    assert designer.save() == f"Saved {path}."
    assert designer.in_file() == [
        ("orc", 0, "Team.Enemy"),
        ("orc", 10, "State.Dead", "Team.Enemy"),
        ("orc", 20),
        ("rock", 0, STUNNED),
    ]
    assert not user.inspector.buttons["Save"].enabled


def test_saving_an_edit_and_its_undoing_gives_the_same_bytes(user, game):
    root = core.NodePath(core.ModelRoot("level"))
    for row in range(185):  # With their transforms, past the 65,535 short object numbers.
        room = root.attach_new_node("room")
        for column in range(185):
            (prop := room.attach_new_node("prop")).set_pos(row / 7, column / 3, 1)
    for name in ("orc", "chief"):
        prop.attach_new_node(name).set_tag("gameplay_tags", "Team.Enemy")
    root.write_bam_file(path := game.root / "level.bam")
    before, designer = path.read_bytes(), Designer(user, path)
    designer.add(designer.level.find("**/chief"), "dead")
    designer.save()
    assert len(path.read_bytes()) == len(before) + len("State.Dead, ")
    user.click(user.inspector.buttons["Undo"])
    designer.save()
    assert path.read_bytes() == before


def test_an_actor_that_play_added_is_named_and_the_other_edits_are_saved(user, game):
    write_level(path := game.root / "level.bam", names=["orc"])
    designer = Designer(user, path)
    orc = designer.level.find("**/orc")
    (spawned := orc.copy_to(orc.get_parent())).set_name("spawned")
    for node in (spawned, orc):
        designer.add(node, "dead")
    orc.remove_node()
    assert designer.save().startswith("Not saved: spawned.")
    assert designer.in_file() == [("orc", 0, "State.Dead", "Team.Enemy"), ("rock", 0)]


def test_an_edit_in_a_copy_of_a_level_goes_to_its_file(user, game):
    write_level(path := game.root / "level.bam")
    designer = Designer(user, path)
    designer.add(designer.level.copy_to(user.base.render).find("**/room").get_child(2), "dead")
    designer.save()
    assert [len(row) for row in designer.in_file()] == [3, 3, 4, 2]


@pytest.mark.skipif(sys.platform == "win32", reason="Links and limits of POSIX")
def test_a_link_stays_and_a_locked_file_or_a_full_disk_changes_nothing(user, game):
    import resource

    write_level(real := game.root / "real.bam", names=["orc"])
    (path := game.root / "level.bam").symlink_to(real)
    designer, before = Designer(user, path), game.files()
    designer.add(designer.level.find("**/orc"), "dead")
    real.chmod(0o444)
    assert "read-only" in designer.save()
    real.chmod(0o640)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for room in (0, real.stat().st_size + 2):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            said = designer.save()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert ("cannot be written" in said, game.files()) == (True, before)
    assert designer.save().startswith("Saved")
    assert (path.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert designer.in_file()[0] == ("orc", 0, "State.Dead", "Team.Enemy")


def test_a_level_that_is_no_longer_gzip_is_refused_and_left_alone(user, game):
    write_level(plain := game.root / "level.egg")
    path = game.write("level.egg.gz", gzip.compress(plain.read_bytes()))
    designer = Designer(user, path)
    designer.add(designer.level.find("**/room").get_child(0), "dead")
    path.write_bytes(b"Not gzip.")
    assert "cannot be unpacked" in designer.save()
    assert path.read_bytes() == b"Not gzip."
