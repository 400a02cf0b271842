import random

import pytest

from gameplay_tags.abilities import ENDLESS, Ability, Effect, Reaction, add
from tests.abilities.fights import BURN, HEALTH, RULES, Fight

GLOW = Effect("glow", duration=ENDLESS, cues="Cue.Burn.Blue")


class Handler:
    def __init__(self, world, tag):
        self.tag, self.showing, self.starts = tag, set(), 0
        self.subscription = world.on_cue(tag, start=self.start, stop=self.showing.remove)

    def start(self, cue):
        others = {(one.component, one.tag, one.missile or one.point) for one in self.showing}
        assert (cue.component, cue.tag, cue.missile or cue.point) not in others
        self.showing.add(cue)
        self.starts += 1


def wanted(fight):
    """The cues that should be on, from the effects and casts themselves."""
    return {
        (actor, tag)
        for actor in fight.actors.values()
        for tags in [e.effect.cues for e in actor.effects if e.is_on]
        + [cast.ability.active_cues for cast in actor.casts]
        + [one.ability.missile.cues for one in actor.missiles]
        for tag in tags
    }


@pytest.mark.parametrize("seed", range(40))
def test_every_start_has_one_stop_and_goes_to_the_nearest_handlers(system, seed):
    fight, rng = Fight(), random.Random(seed)
    handlers, saved = [Handler(fight.world, "Cue")], fight.world.save(fight.actors)
    for _ in range(150):
        match rng.randrange(30):
            case 0 | 1:
                handlers.append(Handler(fight.world, rng.choice(["Cue.Burn", "Cue.Burn.Blue"])))
            case 2 if len(handlers) > 1:
                gone = handlers.pop(rng.randrange(1, len(handlers)))
                gone.subscription.cancel()
                assert not gone.showing
            case 3:
                saved = fight.world.save(fight.actors)
            case 4:
                fight.world.load(saved, fight.actors, RULES)
            case 5:
                rng.choice(list(fight.actors.values())).reset()
            case _:
                fight.move(rng)
        handled = {handler.tag for handler in handlers}
        for handler in handlers:
            assert {(cue.component, cue.tag) for cue in handler.showing} == {
                (actor, tag)
                for actor, tag in wanted(fight)
                if [one.name for one in tag.path if one.name in handled][-1] == handler.tag
            }
    for actor in fight.actors.values():
        actor.close()
    assert [handler.showing for handler in handlers] == [set()] * len(handlers)
    assert sum(handler.starts for handler in handlers) > 0


def test_bursts_are_for_instant_effects_ticks_and_executions(system, hero, troll):
    heard = []
    system.on_cue("Cue", burst=lambda cue: heard.append((cue.tag.label, cue.component, cue.amount)))
    jab = Effect("jab", changes=add(HEALTH, -7), cues="Cue.Hit")
    hero.activate(Ability("jab", cast_time=1, cues="Cue.Cast", target_effects=[jab, GLOW]), troll)
    assert heard == []
    system.update(1)
    troll.apply(Effect("bleed", duration=1, period=1, changes=add(HEALTH, -2), cues="Cue.Burn"))
    system.update(1)
    assert heard == [("Hit", troll, -7), ("Cast", hero, 0), ("Burn", troll, -2)]


def test_a_stop_can_still_ask_for_the_owner_of_an_actor_that_ends(system, hero):
    owners, hero.owner = [], "hero"
    system.on_cue("Cue", stop=lambda cue: owners.append(cue.component.owner))
    hero.apply(GLOW)
    hero.on_event("Event", lambda _: hero.close())
    hero.send_event("Event")
    assert (owners, hero.owner) == (["hero"], None)


def test_a_handler_may_fail_or_change_anything(system, hero):
    stopped = []
    system.on_cue("Cue.Burn", start=lambda cue: 1 / 0, stop=stopped.append)
    system.on_cue("Cue.Burn", start=lambda cue: cue.component.tags.add("Effect.Wet"))
    with pytest.RaisesGroup(ZeroDivisionError):
        hero.apply(BURN, hero)
    assert (len(stopped), hero.effects) == (1, [])


def test_effects_and_casts_announce_their_lives(system, hero):
    heard = []

    def note(what):
        return lambda one: heard.append(f"{what} {one} {one.id}")

    hero.on_effect(added=note("added"), changed=note("changed"), removed=note("removed"))
    casts = hero.on_cast(started=note("started"), ended=note("ended"))
    chill = Effect("chill", duration=1, max_stacks=2)
    hero.activate(Ability("freeze", self_effects=[chill, chill]))
    casts.cancel()
    hero.activate(Ability("unheard"))
    system.update(1)
    assert heard == [
        *("started freeze 1", "added chill 2", "changed chill 2"),
        *("ended freeze 1", "removed chill 2"),
    ]


def test_a_burst_has_its_hit_although_a_reaction_applies_the_effect_again(system, hero):
    changes = [add("Stat.Health", -1), add("Stat.Mana", -1)]
    timing = {"duration": 9, "period": 1, "tick_on_apply": True, "max_stacks": 5}
    drain = Effect("drain", cues="Cue.Hit", changes=changes, **timing)
    again = Reaction("taken", when="Stat.Mana < 50", apply=drain, spend=1)
    hero.apply(Effect("echo", duration=9, reactions=again))
    cues = []
    system.on_cue("Cue.Hit", burst=cues.append)
    hero.apply(drain)
    assert [cue.hit.amount for cue in cues] == [-1, -1]
