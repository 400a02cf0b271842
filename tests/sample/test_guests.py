"""What a host lets a guest do. The guest here is a bare client, which asks for what it likes."""

from copy import copy
from itertools import pairwise
from types import SimpleNamespace

import pytest
from panda3d.core import NodePath, Vec3

import panda_integration as pgt
from sample_game.network import Guest, Host


@pytest.fixture
def table(match):
    host = Host(match.arena, ("127.0.0.1", 0), "mellon")
    level = NodePath("the guest's scene")
    seen = {"level": level, "match": pgt.abilities_of(level.attach_new_node("match"))}
    setup = copy(match.arena.setup)
    vars(setup).update(seen)
    guest = Guest(setup, ("127.0.0.1", host.port), "mellon")

    def until(condition):
        assert any(match.step() or condition() for _ in range(5000))

    def ask(name, target=None):
        pending = guest.controlled[0].request(name, target)
        until(lambda: pending.answer is not None)
        return str(pending.answer)

    def foe_at(offset):
        foe = match.arena.add_foe(
            "brute", match.arena.heroes[1].node.get_pos() + Vec3(offset, 0, 0)
        )
        foe.abilities.apply(match.rules.effects["stun"], duration=1000)
        until(lambda: level.find("brute"))
        return level.find("brute")

    until(lambda: guest.controlled)
    yield SimpleNamespace(guest=guest, until=until, ask=ask, foe_at=foe_at, level=level)
    guest.close()
    host.close()


def test_a_guest_walks_and_casts_and_its_hero_leaves_with_it(match, table):
    hero = table.guest.controlled[0].abilities.owner
    foe = table.foe_at(2)
    assert table.ask("frost", foe) == "frost"
    assert pgt.abilities_of(foe).attributes["Stat.Health"] == 115
    hero.head(Vec3(0, -1, 0))
    match.step()
    assert hero.node.get_y() == pytest.approx(-3.1)  # At once, before the host has heard.
    table.until(lambda: match.arena.heroes[1].node.get_y() == -9)
    assert hero.node.get_y() == -9
    table.guest.close()
    table.until(lambda: match.arena.heroes == [match.hero])


def test_a_guest_who_dashes_from_a_standstill_stops_again(match, table):
    assert table.ask("dash") == "dash"
    match.step(seconds=2)
    assert match.arena.heroes[1].node.get_y() == pytest.approx(-3 + 22 * 0.2, abs=0.5)


def test_the_host_refuses_what_no_key_could_ask_for(match, table):
    assert table.ask("sword", table.foe_at(10)) == "Out of range."
    assert table.ask("frost", table.guest.controlled[0]) == "Needs a foe."
    assert table.ask("smite_blow") == '"smite_blow" is started by events.'
    match.press("p")
    assert table.ask("dash") == "The game is paused."


def test_a_guest_follows_a_quick_load(match, table):
    table.foe_at(2)
    match.press("f5")
    assert table.ask("frost", table.level.find("brute")) == "frost"
    match.press("f8")
    table.until(
        lambda: pgt.abilities_of(table.level.find("brute")).attributes["Stat.Health"] == 120
    )
    assert table.guest.controlled[0].abilities.status("frost")


def test_a_guest_who_moves_further_than_it_may_is_put_back(match, table):
    hero, truth = table.guest.controlled[0].node, match.arena.heroes[1].node
    hero.set_x(12)
    table.until(lambda: hero.get_x() == 1.5)
    assert truth.get_x() == 1.5


def test_a_remote_fighter_glides_to_its_new_place(match, table):
    seen, places = table.foe_at(2), []
    match.arena.foes[0].node.set_x(6.5)
    table.until(lambda: places.append(seen.get_x()) or seen.get_x() > 6.49)
    assert max(b - a for a, b in pairwise(places)) < 0.7
