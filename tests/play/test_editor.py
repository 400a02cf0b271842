"""The editor, driven by the events that Panda3D sends for the mouse and the keyboard."""

import gzip
import sys
import zlib

import pytest
from direct.gui import DirectGuiGlobals as DGG
from panda3d import core

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import Ability, Effect
from panda_integration.editor.picker import TagPicker
from tests.play.levels import write_level
from tests.vocabulary import STUNNED, bake


class User:
    def __init__(self, base, step):
        self.base, self.step, self.editor = base, step, pgt.enable_editor()
        base.messenger.send("f9")
        self.window = self.editor.window
        self.manager, self.inspector, self.problems = self.window.tabs.values()

    def send(self, event, widget, control=False):
        self.base.messenger.send(event + widget.guiId, [Held() if control else None])
        self.step()

    def click(self, button, control=False):
        assert not button.frame.is_hidden()
        self.send(DGG.B1CLICK, button.frame, control)

    def type(self, field, text):
        assert core.PGItem.get_focus_item() == field.entry.guiItem
        field.entry.guiItem.set_wtext(text)
        self.send(DGG.TYPE, field.entry)

    def key(self, field, key, control=False):
        self.send(DGG.ACCEPT if key == "enter" else f"press-{key}-", field.entry, control)

    def rows(self, listing):
        return [row for row in listing.rows if not row.button.frame.is_hidden()]

    def read(self, listing):
        return [f"{row.label.text} | {row.detail.text}".rstrip(" |") for row in self.rows(listing)]

    def row(self, listing, text):
        return next(row for row in self.rows(listing) if row.label.text.startswith(text))

    def choose(self, name):
        self.type(self.manager.picker.search, name)

    def answer(self, tab, button, text=None):
        self.click(tab.buttons[button])
        if text is not None:
            self.type(tab.prompt.field, text)
        self.click(tab.prompt.ok)

    def add_to_actors(self, text):
        self.click(self.inspector.buttons["Add tag"])
        self.type(self.inspector.picker.search, text)
        self.key(self.inspector.picker.search, "enter")


class Held:
    """Python cannot construct a MouseWatcherParameter, so this carries the modifier keys."""

    def get_modifier_buttons(self):
        buttons = core.ModifierButtons()
        buttons.add_button(core.KeyboardButton.control())
        buttons.button_down(core.KeyboardButton.control())
        return buttons


@pytest.fixture
def user(game, showbase, step):
    game.define(STUNNED, "State.Dead", "Team.Enemy", "Team.Player")
    game("add", "Debug.Secret", "--hidden")
    game.write("items.csv", "Tag,DevComment\nItem.Key,Opens doors\n")
    game.write("pyproject.toml", '[tool.gameplay-tags]\nsources = ["items.csv"]')
    pgt.install(showbase, project=game.root)
    return User(showbase, step)


@pytest.fixture
def orcs(user):
    level = user.base.render.attach_new_node("level")
    nodes = [level.attach_new_node(name) for name in ("grunt", "chief")]
    for node in nodes:
        pgt.set_persistent_tags(node, "Team.Enemy")
    user.click(user.window.buttons["Actors"])
    return nodes


def test_closed_it_runs_no_task_and_holds_no_focus(user, orcs):
    user.key(user.inspector.query, "escape")
    assert not user.base.task_mgr.getTasksMatching("*editor*")
    assert (core.PGItem.get_focus_item(), user.base.pixel2d.get_num_children()) == (None, 0)
    assert not orcs[0].gameplay_tags._listeners.whole
    user.base.messenger.send("f9")
    user.key(user.inspector.query, "tab")
    assert (user.editor.is_open, user.window.current) == (True, "Problems")


def test_the_tree_folds_searches_and_shows_hidden_tags_on_request(user):
    picker = user.manager.picker
    user.click(user.row(picker.list, "State").fold)
    assert user.read(picker.list) == [
        "Item",
        "Key | Opens doors",
        "State",
        "Team",
        "Enemy",
        "Player",
    ]
    user.click(picker.hidden)
    assert user.read(picker.list)[:2] == ["Debug", "Secret"]
    for key in ("arrow_down", "arrow_down", "arrow_left", "arrow_left"):
        user.key(picker.search, key)
    assert user.read(picker.list)[:2] == ["Debug", "Item"]
    user.choose("DOORS")
    assert user.read(picker.list) == ["Item", "Key | Opens doors"]
    assert "items.csv:2\nRead-only" in user.manager.details.text
    assert not user.manager.buttons["Rename"].enabled


def test_add_describe_rename_and_delete(user, game):
    manager = user.manager
    user.answer(manager, "Add", "State.Bad Name")
    assert ("a space" in manager.prompt.message.text, manager.prompt.field.text) == (
        True,
        "State.Bad Name",
    )
    user.type(manager.prompt.field, "State.Asleep")
    user.key(manager.prompt.field, "enter")
    user.answer(manager, "Describe", "Snoring")
    assert gt.request("State.Asleep").description == game.defined()["State.Asleep"] == "Snoring"
    game.write("main.py", 'TAG = "State.Asleep"')
    user.answer(manager, "Rename", "State.Dozing")
    assert (game.read("main.py"), "restart to apply" in manager.details.text) == (
        'TAG = "State.Dozing"',
        True,
    )
    user.answer(manager, "Delete")
    assert ("main.py:1" in manager.prompt.message.text, "State.Dozing" in game.defined()) == (
        True,
        True,
    )
    user.click(manager.prompt.ok)
    assert not {"State.Dozing", "State.Asleep"} & {
        *game.defined(),
        *map(str, manager.picker.list.items),
    }


def test_a_conflicting_save_keeps_what_was_typed(user, game):
    user.choose("dead")
    user.click(user.manager.buttons["Describe"])
    user.type(user.manager.prompt.field, "Mine")
    game("describe", "State.Dead", "Theirs")
    user.click(user.manager.prompt.ok)
    assert '"Theirs"' in user.manager.prompt.message.text
    assert (user.manager.prompt.field.text, game.defined()["State.Dead"]) == ("Mine", "Theirs")
    user.click(user.manager.prompt.cancel)
    assert not user.manager.prompt.is_open


def test_text_that_the_font_lacks_or_would_obey_is_escaped_and_survives_an_edit(user, game):
    text = "\1red\1眩\n\\u{41}\U00100000"
    game("add", "状态", "-d", text)
    user.step(3)
    user.choose("\\u{72B6}")
    assert user.read(user.manager.picker.list)[0].startswith(r"\u{72B6}\u{6001} | \u{1}red")
    user.answer(user.manager, "Describe")
    assert game.defined()["状态"] == text


def test_problems_lead_to_their_tag_or_actor(user, game):
    game.write("main.py", 'TAG = "Team.Enemmy"')
    stray = user.base.render.attach_new_node("stray")
    stray.set_tag("gameplay_tags", "Faction.Foe")
    gt.current_registry().add_redirects({"Faction.Foe": "Team.Enemy"})
    for text, tab in (("Unknown", "Tags"), ('"Faction.Foe" was', "Actors")):
        user.click(user.window.buttons["Problems"])
        while user.problems.is_checking:
            user.step()
        user.click(user.row(user.problems.list, text).button)
        user.click(user.problems.go)
        assert user.window.current == tab
    assert (user.manager.picker.selected.name, user.read(user.inspector.details)[0]) == (
        "Team",
        "Tags of stray",
    )
    user.click(user.window.buttons["Problems"])
    user.click(user.problems.unused)
    while user.problems.is_checking:
        user.step()
    user.type(user.problems.search, "player")
    assert [entry.tag for entry in user.problems.list.items] == ["Team.Player"]


def test_the_inspector_shows_holders_effects_refusals_and_history(user, orcs):
    component = pgt.abilities_of(orcs[0])
    component.give(Ability("charge", blocked="State"))
    component.apply(Effect("daze", duration=2, grants=STUNNED))
    pgt.ability_system().time_scale = 0
    user.click(user.row(user.inspector.actors, "grunt").button)
    assert user.read(user.inspector.details)[1:11] == [
        *("State  x1 | implied", "CrowdControl  x1 | implied", "Stunned  x1 | held by daze"),
        *("Team  x1 | implied", "Enemy  x1 | persistent", "Effects", "daze | 2.0 s left"),
        *("Abilities", f"charge | Blocked by {STUNNED}.", "Recent changes"),
    ]


def test_live_edits_on_several_actors_with_undo_and_redo(user, orcs):
    inspector = user.inspector

    def dead():
        return [node.gameplay_tags.count("State.Dead") for node in orcs]

    orcs[0].add_gameplay_tag("State.Dead")
    user.click(user.row(inspector.actors, "grunt").button)
    user.click(user.row(inspector.actors, "chief").button, control=True)
    assert "Dead  x1 | mixed: on 1 of 2" in user.read(inspector.details)
    user.click(user.row(inspector.details, "Dead").button)
    user.click(inspector.buttons["Remove tag"])
    user.add_to_actors("dead")
    assert dead() == [1, 1]
    for action, expected in (("Undo", [0, 0]), ("Undo", [1, 0]), ("Redo", [0, 0])):
        user.click(inspector.buttons[action])
        assert dead() == expected
    user.key(inspector.query, "y")
    assert dead() == [0, 0]
    user.key(inspector.query, "y", control=True)
    assert (dead(), inspector.buttons["Save"].enabled) == ([1, 1], False)


def test_persistent_edits_are_marked_until_they_are_saved(user, orcs, game):
    inspector = user.inspector
    user.click(inspector.buttons["Select all"])
    user.click(inspector.buttons["Persistent"])
    user.add_to_actors("stunned")
    user.click(inspector.buttons["Undo"])
    assert not inspector.buttons["Save"].enabled
    user.click(inspector.buttons["Redo"])
    assert user.read(inspector.actors)[0].startswith("grunt *")
    game.write("level.bam", "Someone else's")
    user.answer(inspector, "Save")
    assert ("exists" in inspector.prompt.message.text, game.read("level.bam")) == (
        True,
        "Someone else's",
    )
    user.click(inspector.prompt.ok)
    assert "*" not in user.read(inspector.actors)[0]
    saved = user.base.loader.load_model(game.root / "level.bam")
    assert len(pgt.find_actors(STUNNED, under=saved)) == 2
    user.add_to_actors("dead")
    user.answer(inspector, "Save")
    again = user.base.loader.load_model(game.root / "level.bam")
    assert len(pgt.find_actors("State.Dead", under=again)) == 2


def test_the_query_bar_marks_matches_and_says_why_the_selected_actor_fails(user, orcs):
    inspector, base = user.inspector, user.base
    base.cam = base.render.attach_new_node(core.Camera("camera"))
    orcs[0].set_pos(-2, 20, 0)
    orcs[1].set_pos(2, 20, 0)
    base.loader.load_model("models/misc/sphere").reparent_to(orcs[1])
    orcs[0].add_gameplay_tag("State.Dead")
    inspector.click_scene(core.Point2(0.36, 0.1))
    user.type(inspector.query, "State &")
    assert "column 8" in inspector.status.text
    user.type(inspector.query, "State")
    assert inspector.status.text == "Matching actors: 1\nchief: Needs State."
    low, high = inspector.viewport.marks.get_tight_bounds()
    assert low.x < -0.27 < 0.27 < high.x


def test_baked_data_is_read_only_and_a_large_tree_builds_only_visible_rows(showbase, step):
    pgt.install(showbase, baked=bake(*(f"T{n}" for n in range(65_535))))
    user = User(showbase, step)
    listing = user.manager.picker.list
    user.send("press-wheel_down-", listing.rows[0].button.frame)
    assert (len(listing.items), len(listing.rows) < 30, user.read(listing)[0]) == (
        65_535,
        True,
        "T100",
    )
    user.click(listing.rows[0].button)
    buttons = [*user.manager.buttons.values(), user.inspector.buttons["Add tag"]]
    assert ("Read-only" in user.manager.details.text, any(b.enabled for b in buttons[:4])) == (
        True,
        False,
    )
    showbase.render.attach_new_node("orc").add_gameplay_tag("T1")
    user.click(user.window.buttons["Actors"])
    user.click(user.inspector.buttons["Select all"])
    assert not buttons[-1].enabled


def test_the_picker_works_in_a_users_own_tool_within_a_subtree(user):
    picked = []
    picker = TagPicker(user.base.pixel2d, picked.append, root="Team")
    assert user.read(picker.list) == ["Team", "Enemy", "Player"]
    user.click(user.row(picker.list, "Player").button)
    user.type(picker.search, "dead")
    assert (picked, user.read(picker.list)) == ([gt.request("Team.Player")], [])
    picker.destroy()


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
