import pytest

import panda_integration as pgt


def picture(match):
    """What is in the scene, read without the code that saves it."""
    nodes = pgt.find_actors("Team | Crowd | Match")
    actors = [
        (
            node.name,
            [*node.get_pos(), node.get_h()],
            pgt.tags_of(node).to_names(),
            {stat: one.attributes[stat] for stat in one.attributes},
            [(str(active), round(active.time_left, 6)) for active in (*one.effects, *one.casts)],
        )
        for node, one in zip(nodes, map(pgt.abilities_of, nodes), strict=True)
    ]
    return actors, match.arena.match.attributes["Match.Wave"], match.arena.random.getstate()


def in_flight(match):
    return bool(match.hero.abilities.missiles)


def in_water(match):
    return any(str(a) == "wading" for one in match.arena.foes for a in one.abilities.effects)


def among_the_fallen(match):
    return bool(pgt.find_actors("State.Falling"))


@pytest.mark.parametrize("moment", [in_flight, in_water, among_the_fallen])
@pytest.mark.parametrize("key_between", ["x", "r"])
def test_a_loaded_match_goes_on_as_the_saved_one_did(start, moment, key_between):
    match = start(seed=3, crowd=20, bot=True)
    match.step(seconds=15)
    assert any(
        match.step() or (moment(match) and pgt.ability_system().can_save) for _ in range(9000)
    )
    match.press("f5", 15)
    expected = picture(match)
    match.press(key_between, 2)
    assert picture(match) != expected
    match.press("f8", 15)
    assert picture(match) == expected


def test_it_says_when_it_cannot_save_or_has_nothing_to_load(match):
    match.base.messenger.send("f")
    match.step()
    match.press("f5")
    assert match.notice() == "Cannot save during a smite"
    match.press("f8", 2)
    assert match.hero.tags.has("Cooldown.Smite")
    match.press("f8")
    assert match.notice() == "Nothing is saved: press F5"
    match.press("f5")
    assert match.notice() == "Saved"


def test_guests_may_come_and_go_between_a_save_and_its_load(match):
    guest = match.arena.add_hero()
    match.press("f5")
    match.arena.remove(guest)
    match.press("f8")
    match.press("f5")
    guest = match.arena.add_hero()
    guest.abilities.attributes.set_base("Stat.Health", 50)
    match.press("f8")
    assert (match.notice(), guest.abilities.attributes["Stat.Health"]) == ("Loaded", 50)
