"""The editor's tabs, and its picker."""

from panda3d import core

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import Ability, Attribute, Effect, add, multiply
from panda_integration.editor.picker import TagPicker
from tests.play.editor.conftest import User
from tests.vocabulary import STUNNED, bake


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
    user.click(user.row(picker._list, "State").fold)
    assert user.read(picker._list) == [
        "Item",
        "Key | Opens doors",
        "State",
        "Team",
        "Enemy",
        "Player",
    ]
    user.click(picker._hidden_button)
    assert user.read(picker._list)[:2] == ["Debug", "Secret"]
    for key in ("arrow_down", "arrow_down", "arrow_left", "arrow_left"):
        user.key(picker.search, key)
    assert user.read(picker._list)[:2] == ["Debug", "Item"]
    user.choose("DOORS")
    assert user.read(picker._list) == ["Item", "Key | Opens doors"]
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
        *map(str, manager.picker._list.items),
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
    assert user.read(user.manager.picker._list)[0].startswith(r"\u{72B6}\u{6001} | \u{1}red")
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


def test_the_inspector_says_why_a_hit_did_what_it_did_and_who_killed(user, orcs):
    victim, killer = (pgt.abilities_of(orc) for orc in orcs[:2])
    victim.attributes.define({"Team": Attribute(30, min=0, fatal=STUNNED)})
    killer.apply(Effect("rage", duration=9, outgoing=multiply("Team", 2)))
    victim.apply(Effect("axe", changes=add("Team", -20)), killer)
    name = orcs[1].name
    orcs[1].remove_node()
    user.step()
    user.click(user.row(user.inspector.actors, "grunt").button)
    shown = user.read(user.inspector.details)
    first, *rest = shown[shown.index("Recent hits") + 1 :][:6]
    assert first.startswith(f"Killed by {name} | at ")
    assert rest == [
        *("Team -30 from axe", "raw -20", "outgoing x2 from rage: -40", "at the min: -30", "killed")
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
    listing = user.manager.picker._list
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
    assert user.read(picker._list) == ["Team", "Enemy", "Player"]
    user.click(user.row(picker._list, "Player").button)
    user.type(picker.search, "dead")
    assert (picked, user.read(picker._list)) == ([gt.request("Team.Player")], [])
    picker.destroy()
