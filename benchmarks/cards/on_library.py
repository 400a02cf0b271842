from pathlib import Path

from gameplay_tags.abilities import AbilityComponent, AbilitySystem, load_rules

RULES = load_rules(Path(__file__).with_name("rules.toml"), check_tags=False)


class Fight:
    def __init__(self, traits, world=None):
        self.world = world or AbilitySystem(seed=0)
        self.fighters = {name: AbilityComponent(self.world) for name in traits}
        for name, fighter in self.fighters.items():
            fighter.become(RULES.actors["fighter"])
            for trait, points in traits[name].items():
                fighter.apply(RULES.effects[trait], fighter, stacks=int(points))

    def copy(self):
        other = Fight({}, self.world.fork())
        other.fighters = {name: other.world.twin(one) for name, one in self.fighters.items()}
        return other

    def health(self, name):
        return self.fighters[name].attributes["Stat.Health"]

    def block(self, name):
        return self.fighters[name].attributes["Stat.Block"]

    def can_play(self, name, card):
        return bool(self.fighters[name].status(card))

    def start_turn(self, name):
        self.fighters[name].send_event("Event.TurnStart")

    def end_turn(self, name):
        self.fighters[name].send_event("Event.TurnEnd")

    def play(self, name, card, target):
        self.fighters[name].activate(card, self.fighters[target])
