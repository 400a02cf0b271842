"""What users have stored must open in every later release. Never regenerate these files."""

import json
import pickle
import shutil

import pytest
from panda3d.core import Filename

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags import authoring, wire
from gameplay_tags.abilities import AbilityComponent, AbilitySystem, Mirror, load_rules
from gameplay_tags.authoring.journal import Journal
from tests.vocabulary import DATA

FIRST, SECOND, THIRD = (DATA / "stored" / release for release in ("0.1", "0.2", "0.3"))
COUNTS = {"Effect.Chill": 2, "State.Stunned": 1}


@pytest.fixture(params=[FIRST, SECOND, THIRD], ids=lambda folder: folder.name)
def stored(request):
    return request.param


@pytest.fixture
def base(showbase, stored):
    pgt.install(showbase, baked=stored / "GameplayTags.bytes")
    return showbase


def packets_in(stored):
    written = json.loads((stored / "packets.json").read_bytes())
    return {name: bytes.fromhex(text) for name, text in written.items()}


def test_sources_and_their_bake(base, stored):
    project = authoring.Project(stored).load()
    assert (
        project.bake()
        == gt.current_registry().bake()
        == (stored / "GameplayTags.bytes").read_bytes()
    )
    assert (
        project.snapshot.redirects
        == gt.current_registry().snapshot.redirects
        == {"State.Dazed": "State.Stunned"}
    )


def test_saved_values(base, stored):
    saves = json.loads((stored / "saves.json").read_bytes())
    counts = gt.TagCountContainer.from_dict(saves["counts"])
    assert counts.to_dict() == COUNTS
    assert gt.TagContainer.from_names(saves["container"]) == counts.snapshot()
    assert gt.TagQuery.from_json(saves["query"]).matches(counts)
    assert gt.TagRequirements.from_json(saves["requirements"]).matches(counts)


@pytest.mark.parametrize("stored", [FIRST])
def test_a_save_of_version_1_and_its_rules(base, stored):
    saved = json.loads((stored / "saves.json").read_bytes())["component"]
    component = pgt.abilities_of(base.render.attach_new_node("orc"))
    component.load(saved, load_rules(stored / "rules.toml").effects)
    assert (component.tags.count("Effect"), component.time_left("Effect")) == (2, 2.5)


@pytest.mark.parametrize("stored", [SECOND])
def test_saves_of_version_2_and_their_rules(base, stored):
    saves, rules = (
        json.loads((stored / "saves.json").read_bytes()),
        load_rules(stored / "rules.toml"),
    )
    world = AbilitySystem()
    mage, orc, alone = (AbilityComponent(world) for _ in range(3))
    for actor in (mage, orc, alone):
        actor.attributes.define(rules.attributes["mage"])
    world.load(saves["world"], {"mage": mage, "orc": orc}, rules)
    alone.load(saves["component"], rules)
    assert (mage.status("bolt").charges, orc.effects[0].payload) == (0, ("aim", [1.5]))
    world.update(20)
    # The saved stack ticks five more times for 12. The saved cast adds one that ticks four for 6.
    assert [actor.attributes["Stat.Health"] for actor in (orc, alone)] == [88 - 60 - 24, 52]


@pytest.mark.parametrize("stored", [SECOND])
def test_packets_of_abilities(base, stored):
    packets = packets_in(stored)
    rules, build = load_rules(stored / "rules.toml"), wire.Build.decode(packets["build"])
    wire.Build(rules).check(build)
    with pytest.raises(gt.WireError, match="another release"):
        wire.UpdateCodec(build).decode(packets["update"])
    assert wire.Request.decode(packets["request"]) == wire.Request(
        "activate", "bolt", 7, {"charge": 2}
    )


@pytest.mark.parametrize("stored", [THIRD])
@pytest.mark.parametrize("is_pickled", [False, True])
def test_saves_of_version_3_and_their_rules(base, stored, is_pickled):
    saves, rules = json.loads((stored / "saves.json").read_bytes()), load_rules(stored / "rules")
    if is_pickled:
        rules = pickle.loads((stored / "rules.pickle").read_bytes())
    world = AbilitySystem()
    mage, orc, alone = (AbilityComponent(world) for _ in range(3))
    for actor, kind in ((mage, "mage"), (orc, "orc"), (alone, "mage")):
        actor.attributes.define(rules.actors[kind].attributes)
    world.load(saves["world"], {"mage": mage, "orc": orc}, rules)
    assert world.random.random() == saves["next_roll"]
    world.update(20)
    for _ in range(3):
        mage.send_event("Event.TurnEnd")
    # The orc takes the bolt and three more burns, less the rest of its ward. Its thorns deal 3.
    assert orc.attributes["Stat.Health"] == 200 - 20 - 3 * 5 + 7
    assert mage.attributes["Stat.Health"] == 100 - 3 - 2 * 4
    alone.load(saves["component"], rules)
    assert (alone.describe("bolt"), alone.status("bolt").time_left) == ("Deals 20, every 3 s.", 1.5)


@pytest.mark.parametrize("stored", [THIRD])
def test_packets_with_aim_and_shields(base, stored):
    packets = packets_in(stored)
    rules, build = load_rules(stored / "rules"), wire.Build.decode(packets["build"])
    wire.Build(rules).check(build)
    orc = AbilityComponent(AbilitySystem())
    Mirror(orc, rules, find_actor={2: orc}.get).apply(
        wire.UpdateCodec(build).decode(packets["update"])
    )
    assert [active.absorb_left("Stat.Health") for active in orc.effects] == [0, 7, 0]
    assert wire.Request.decode(packets["request"]).point == (20, 0, 0)


def test_pickles(base, stored):
    tag, container, frozen, counts, query, rule = pickle.loads(
        (stored / "values.pickle").read_bytes()
    )
    assert (tag.name, counts.to_dict()) == ("State.Stunned", COUNTS)
    assert container == frozen == counts.snapshot()
    assert query.matches(counts)
    assert rule.matches(counts)


def test_packets(base, stored):
    packets = packets_in(stored)
    codec, counts = wire.agree(packets["manifest"]), gt.TagCountContainer(COUNTS)
    assert gt.TagCountContainer(wire.decode(packets["portable"])).to_dict() == COUNTS
    assert gt.TagCountContainer(codec.decode(packets["compact"])).to_dict() == COUNTS
    assert (wire.encode(counts), codec.encode(counts)) == (packets["portable"], packets["compact"])


def test_a_scene(base, stored):
    level = base.loader.load_model(Filename.from_os_specific(str(stored / "scene.bam")))
    assert pgt.tags_of(level.find("**/orc")).to_dict() == COUNTS


def test_a_build_journal():
    assert len(Journal.parse((FIRST / "active.json").read_bytes()).files) == 2


def test_an_edit_journal(tmp_path, python):
    project = shutil.copytree(SECOND / "killed_edit", tmp_path / "game")
    python("-m", "gameplay_tags", "recover", cwd=project)
    assert '"State.Stun"' in (project / "level.json").read_text()
    assert not list(project.rglob(".*.old"))
