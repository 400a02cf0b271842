"""Cues, intervals and rule files in a real scene."""

import gc
import os

import pytest
from direct.interval.IntervalGlobal import Sequence, ivalMgr
from panda3d.core import Filename, Multifile, NodePath, VirtualFileSystem

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import ENDLESS, Ability, AbilityComponent, Effect, Missile, RuleError

GLOW = Effect("glow", duration=ENDLESS, cues="Effect.Chill")


@pytest.fixture
def orc(plugin):
    return plugin.base.render.attach_new_node("orc")


def spin(node):
    return node.hprInterval(1, (360, 0, 0))


@pytest.mark.parametrize("end", ["effect", "node", "level", "hook", "handler", "plugin"])
def test_a_shown_cue_cleans_up_however_it_ends(plugin, step, end):
    level = plugin.base.render.attach_new_node("level")
    orc = level.attach_new_node("orc")
    kept, component = NodePath(orc), pgt.abilities_of(orc)
    shown = pgt.show_cue("Effect", "models/box", "audio/sfx/GUI_click.wav", spin)
    active = component.apply(GLOW)
    component.apply(GLOW).remove()
    step(seconds=1.25)
    assert [child.get_h() for child in orc.children] == [pytest.approx(90, abs=7)]
    {
        "effect": active.remove,
        "node": orc.remove_node,
        "level": level.remove_node,
        "hook": lambda: component.apply(Effect("doom", on_apply=lambda _: orc.remove_node())),
        "handler": shown.cancel,
        "plugin": plugin.uninstall,
    }[end]()
    step()
    assert (list(kept.children), ivalMgr.getIntervalsMatching("*")) == ([], [])


def test_an_interval_on_the_actor_itself_is_put_back(orc, step):
    pgt.show_cue("Effect", interval=spin)
    active = pgt.abilities_of(orc).apply(GLOW)
    step(20)
    assert orc.get_h() > 90
    active.remove()
    assert orc.get_h() == 0


def test_a_burst_shows_once_and_goes(orc, step):
    pgt.show_burst("Effect", "models/box", seconds=0.5)
    for _ in range(2):
        pgt.abilities_of(orc).apply(Effect("hit", cues="Effect.Chill"))
    step(seconds=0.4)
    assert orc.get_num_children() == 2
    step(seconds=0.2)
    assert (orc.get_num_children(), ivalMgr.getIntervalsMatching("*")) == (0, [])


def test_a_model_can_mark_a_casts_point_and_follow_its_missile(plugin, orc, step):
    def shown():
        models = plugin.base.render.find_all_matches("box*")
        return [(round(one.get_x()), round(one.get_h())) for one in models]

    pgt.show_cue("Effect", "models/box", at_point=True)
    pgt.show_burst("Team", "models/box", seconds=0.1, at_point=True)
    bolt = Ability(
        "bolt",
        aim="point",
        cast_time=1,
        active_cues="Effect",
        cues="Team",
        missile=Missile(6, cues="Effect.Chill"),
    )
    pgt.abilities_of(orc).activate(bolt, point=(9, 0, 0))
    assert shown() == [(9, 0)]
    step(seconds=1.05)
    assert sorted(shown()) == [(0, -90), (9, 0)]
    step(seconds=0.5)
    assert shown() == [(3, -90)]
    step(seconds=1.1)
    assert (shown(), orc.get_num_children()) == ([], 0)


def test_a_missing_sound_or_a_shared_interval_is_refused_at_once(orc):
    with pytest.raises(gt.ArgumentValueError, match=r"absent\.ogg"):
        pgt.show_cue("Effect", sound="absent.ogg")
    with pytest.raises(gt.ArgumentTypeError, match="a function that makes one"):
        pgt.show_cue("Effect", interval=spin(orc))


def test_a_stop_gets_the_node_of_an_actor_that_a_hook_removed_and_nothing_is_kept(plugin, step):
    nodes, orc = [], plugin.base.render.attach_new_node("orc")
    pgt.ability_system().on_cue(
        "Effect", stop=lambda cue: nodes.append(pgt.node_of(cue.component).name)
    )
    component = pgt.abilities_of(orc)
    component.apply(GLOW)
    component.apply(Effect("doom", on_apply=lambda _: orc.remove_node()))
    step(2)
    gc.collect()
    assert (nodes, bool(pgt.node_of(component)), len(plugin._scene.actors)) == (["orc"], False, 0)
    with pytest.raises(gt.ArgumentValueError, match="abilities_of"):
        pgt.node_of(AbilityComponent(pgt.ability_system()))


@pytest.mark.parametrize("wrap", [lambda interval: interval, Sequence])
def test_a_played_interval_follows_the_time_scale_and_ends_with_the_wait(orc, step, wrap):
    leap = Ability("leap", run=lambda cast: pgt.play(cast, wrap(orc.posInterval(1, (60, 0, 0)))))
    cast, system = pgt.abilities_of(orc).activate(leap), pgt.ability_system()
    for scale, frames, x in ((1, 20, 20), (0, 30, 20), (0.5, 40, 40), (1, 21, 60)):
        system.time_scale = scale
        step(frames)
        assert orc.get_x() == pytest.approx(x, abs=2.1)
    assert (orc.get_x(), cast.is_active, ivalMgr.getIntervalsMatching("*")) == (60, False, [])


def test_a_cancel_stops_a_played_interval_and_takes_its_tags(orc, step):
    dodge = Ability("dodge", run=lambda cast: pgt.play(cast, pgt.TagInterval(orc, "Team", 1)))
    cast = pgt.abilities_of(orc).activate(dodge)
    step(10)
    assert pgt.tags_of(orc).has("Team")
    cast.cancel()
    assert (len(pgt.tags_of(orc)), ivalMgr.getIntervalsMatching("*")) == (0, [])


def test_a_cast_can_await_an_interval_and_a_task_can_await_the_cast(plugin, orc, step):
    results = []

    async def leap(_):
        await orc.posInterval(0.5, (5, 0, 0))

    async def task():
        results.append(
            (await pgt.abilities_of(orc).activate(Ability("leap", run=leap)), orc.get_x())
        )

    plugin.base.task_mgr.add(task())
    step(seconds=0.4)
    assert results == []
    step(seconds=0.2)
    assert results == [(True, 5)]


RULES = """
[attributes.orc]
"Effect.Chill" = 10
"Class.Mage" = 5
[ability.shout]
self_effects = "rage"
[effect.rage]
duration = "endless"
grants = "Team.Enemy"
modifiers = { attribute = "Effect.Chill", percent = 50 }
"""


def test_rules_load_from_a_multifile(plugin, tmp_path):
    (tmp_path / "rules.toml").write_text(RULES)
    archive, vfs = Multifile(), VirtualFileSystem.get_global_ptr()
    archive.open_read_write(Filename.from_os_specific(str(tmp_path / "data.mf")))
    source = Filename.binary_filename(Filename.from_os_specific(str(tmp_path / "rules.toml")))
    archive.add_subfile("rules.toml", source, 6)
    archive.flush()
    vfs.mount(archive, "/packed", 0)
    try:
        assert list(pgt.load_rules(Filename("/packed/rules.toml")).abilities) == ["shout"]
        with pytest.raises(RuleError, match=r"absent\.toml.*not found"):
            pgt.load_rules(Filename("/packed/absent.toml"))
    finally:
        vfs.unmount(archive)
        archive.close()


def test_a_saved_rule_file_takes_effect_in_the_running_game(showbase, step, game, caplog):
    def save(text):
        file = game.write("rules.toml", text)
        os.utime(file, (len(text), len(text)))
        step(10)

    game.define("Effect.Chill", "Class.Mage", "Team.Enemy", "Team.Player", "State")
    save(RULES)
    pgt.install(showbase, project=game.root)
    rules, orc = (
        pgt.load_rules(game.root / "rules.toml"),
        pgt.abilities_of(showbase.render.attach_new_node("orc")),
    )
    orc.attributes.define(rules.attributes["orc"])
    orc.give(rules.abilities["shout"])
    orc.activate("shout")
    orc.attributes.set_base("Effect.Chill", 20)

    edited = RULES.replace("50", "100").replace("Enemy", "Player").replace("= 5", "= 7\nState = 1")
    save(edited.replace('self_effects = "rage"', 'blocked = "Team"') + "[effect.new]\n")
    assert [orc.attributes[tag] for tag in ("Effect.Chill", "Class.Mage", "State")] == [40, 7, 1]
    assert (str(orc.status("shout")), "new" in rules.effects) == ("Blocked by Team.Player.", True)

    save(edited.replace("Player", "Playr"))
    assert 'field "grants": Unknown gameplay tag "Team.Playr"' in caplog.text
    assert orc.tags.to_names() == ["Team.Player"]


def test_a_folder_of_rules_follows_edited_and_new_files(showbase, step, game):
    game.define("Team")
    game.write("rules/base.toml", "[effect.base]\nduration = 2")
    pgt.install(showbase, project=game.root)
    rules = pgt.load_rules(game.root / "rules")
    game.write("rules/more/table.csv", "effect,extends\nlong,base")
    step(10)
    assert rules.effects["long"].duration == 2


def test_a_rule_file_in_a_mounted_folder_is_followed_too(showbase, step, game):
    game.define("Team")
    file, vfs = game.write("mod/rules.toml", "[effect.old]"), VirtualFileSystem.get_global_ptr()
    pgt.install(showbase, project=game.root)
    vfs.mount(Filename.from_os_specific(str(file.parent)), "/mods/live", 0)
    try:
        rules = pgt.load_rules(Filename("/mods/live/rules.toml"))
        file.write_text("[effect.newer]")
        step(10)
    finally:
        vfs.unmount_point("/mods/live")
    assert list(rules.effects) == ["old", "newer"]
