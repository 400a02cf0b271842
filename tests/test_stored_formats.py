"""What users have stored must open in every later release. Never regenerate these files."""

import json
import pickle

import pytest
from panda3d.core import Filename

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags import authoring, wire
from gameplay_tags.abilities import load_rules
from gameplay_tags.authoring.journal import Journal
from tests.vocabulary import DATA

STORED = DATA / "stored" / "0.1"
COUNTS = {"Effect.Chill": 2, "State.Stunned": 1}


@pytest.fixture
def base(showbase):
    pgt.install(showbase, baked=STORED / "GameplayTags.bytes")
    return showbase


def test_sources_and_their_bake(base):
    project = authoring.Project(STORED).load()
    assert (
        project.bake()
        == gt.current_registry().bake()
        == (STORED / "GameplayTags.bytes").read_bytes()
    )
    assert (
        project.snapshot.redirects
        == gt.current_registry().snapshot.redirects
        == {"State.Dazed": "State.Stunned"}
    )


def test_saves_and_rules(base):
    saves = json.loads((STORED / "saves.json").read_bytes())
    counts = gt.TagCountContainer.from_dict(saves["counts"])
    assert counts.to_dict() == COUNTS
    assert gt.TagContainer.from_names(saves["container"]) == counts.snapshot()
    assert gt.TagQuery.from_json(saves["query"]).matches(counts)
    assert gt.TagRequirements.from_json(saves["requirements"]).matches(counts)
    component = pgt.abilities_of(base.render.attach_new_node("orc"))
    component.load(saves["component"], load_rules(STORED / "rules.toml").effects)
    assert (component.tags.count("Effect"), component.time_left("Effect")) == (2, 2.5)


def test_pickles(base):
    tag, container, frozen, counts, query, rule = pickle.loads(
        (STORED / "values.pickle").read_bytes()
    )
    assert (tag.name, counts.to_dict()) == ("State.Stunned", COUNTS)
    assert container == frozen == counts.snapshot()
    assert query.matches(counts)
    assert rule.matches(counts)


def test_packets(base):
    packets = {
        k: bytes.fromhex(v) for k, v in json.loads((STORED / "packets.json").read_bytes()).items()
    }
    codec, counts = wire.agree(packets["manifest"]), gt.TagCountContainer(COUNTS)
    assert gt.TagCountContainer(wire.decode(packets["portable"])).to_dict() == COUNTS
    assert gt.TagCountContainer(codec.decode(packets["compact"])).to_dict() == COUNTS
    assert (wire.encode(counts), codec.encode(counts)) == (packets["portable"], packets["compact"])


def test_a_scene(base):
    level = base.loader.load_model(Filename.from_os_specific(str(STORED / "scene.bam")))
    assert pgt.tags_of(level.find("**/orc")).to_dict() == COUNTS


def test_a_build_journal():
    assert len(Journal.parse((STORED / "active.json").read_bytes()).files) == 2
