import json
import pickle

import pytest

import gameplay_tags as gt
from gameplay_tags.abilities import AbilityComponent, AbilitySystem, Effect, RuleError, cooldown
from tests.vocabulary import ROOTED, STUNNED, bake

pytestmark = pytest.mark.usefixtures("registry")


@pytest.fixture
def update():
    """A later build: grown, reordered, and with two tags merged into one."""
    later = gt.TagRegistry()
    redirects = gt.TagRedirect(STUNNED, "Held"), gt.TagRedirect(ROOTED, "Held")
    later.load_baked(gt.BakedTags(bake("A.New", "Held", "Effect.Chill"), redirects=redirects))
    return gt.use_registry(later)


def through_json(value):
    return json.loads(json.dumps(value))


def test_saves_and_pickles_load_after_a_rename(update):
    counts = gt.TagCountContainer({STUNNED: 2, ROOTED: 1})
    counts.grant("Effect.Chill")
    things = (
        counts,
        counts.snapshot(),
        gt.all_of(STUNNED),
        gt.TagRequirements(ROOTED),
        gt.request(ROOTED),
    )
    pickled = pickle.dumps(things)
    saved = through_json(
        [counts.to_dict(), things[1].to_names(), things[2].to_json(), things[3].to_json()]
    )
    with update:
        loaders = (
            gt.TagCountContainer.from_dict,
            gt.TagContainer.from_names,
            gt.TagQuery.from_json,
            gt.TagRequirements.from_json,
        )
        for loaded in (
            pickle.loads(pickled),
            [load(value) for load, value in zip(loaders, saved, strict=True)],
        ):
            assert loaded[0].to_dict() == {"Held": 3}
            assert loaded[1].to_names() == ["Effect.Chill", "Held"]
            assert loaded[2].matches(loaded[0])
            assert loaded[3].matches(loaded[0])


@pytest.mark.parametrize(
    ("load", "saved", "rest"),
    [
        (
            gt.TagCountContainer.from_dict,
            {"Mod.A": 2, "State": 1, "Mod.B": 1},
            "TagCountContainer({'State': 1})",
        ),
        (gt.TagContainer.from_names, ["Mod.A", "State", "Mod.B"], "TagContainer(['State'])"),
        (gt.TagQuery.from_json, "(State | Mod.A) & !Mod.B", "TagQuery.parse('State')"),
        (
            gt.TagRequirements.from_json,
            {"required": ["Mod.A"], "blocked": ["Mod.B", "State"]},
            "TagRequirements(required=(), blocked=('State',), query=TagQuery.parse('any()'))",
        ),
    ],
)
def test_unknown_names_are_all_listed_or_handed_over(load, saved, rest):
    with pytest.raises(gt.UnknownTagError, match=r"Mod\.A(?s:.*)Mod\.B"):
        load(saved)
    unknown = []
    assert repr(load(saved, on_unknown=unknown.extend)) == rest
    assert unknown == ["Mod.A", "Mod.B"]


def test_a_fight_resumes_with_time_stacks_and_ticks():
    ticks = []
    chill = Effect(
        "chill", duration=4, period=1, max_stacks=3, grants="Effect.Chill", on_tick=ticks.append
    )
    orc = AbilityComponent(AbilitySystem(), gt.TagCountContainer("Team.Enemy"))
    for _ in range(2):
        orc.apply(chill)
    orc.system.update(1.5)
    saved = through_json(orc.save())
    for target in (orc, AbilityComponent(AbilitySystem())):
        ticks.clear()
        target.load(saved, [chill])
        target.load(saved, [chill])
        assert (target.tags.count("Effect"), target.time_left("Effect")) == (2, 2.5)
        target.system.update(0.5)
        assert len(ticks) == 1
        target.system.update(2)
        assert (len(ticks), target.tags.to_names()) == (3, ["Team.Enemy"])


def test_a_saved_cooldown_follows_the_rename_of_its_tag(update):
    orc = AbilityComponent(AbilitySystem())
    orc.apply(cooldown(STUNNED, 5))
    saved = orc.save()
    with update:
        loaded = AbilityComponent(AbilitySystem())
        loaded.load(saved, [cooldown("Held", 5)])
        assert loaded.time_left("Held") == 5


def test_a_bad_save_of_a_fight_changes_nothing():
    orc = AbilityComponent(AbilitySystem())
    stun = orc.apply(Effect("stun", duration=4, grants=STUNNED)).effect
    good = orc.save()
    for bad, message in [
        ({}, "no version"),
        (good | {"version": 4}, "version 4"),
        (good | {"effects": [good["effects"][0] | {"stacks": -1}]}, 'number 1 "stacks"'),
        (
            good | {"effects": [good["effects"][0] | {"name": "modded"}]},
            'unknown effects: "modded"',
        ),
    ]:
        with pytest.raises(RuleError, match=message):
            orc.load(bad, [stun])
        assert orc.save() == good
    kept = {}
    orc.load(good | {"tags": {"Mod.A": 1}}, on_unknown=kept.update)
    assert (kept, len(orc.tags)) == ({"tags": {"Mod.A": 1}, "effects": good["effects"]}, 0)
