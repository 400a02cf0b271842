"""A whole match as JSON. The library saves the rules' state, so this adds only the bodies."""

import json

from panda3d.core import Vec3

import panda_integration as pgt
from gameplay_tags.abilities import AbilityComponent
from sample_game.simulation.arena import Arena
from sample_game.simulation.fighter import Fighter


def save_match(arena: Arena) -> str:
    fighters = _fighters(arena)
    bodies = {k: [*f.node.get_pos(), f.node.get_h(), *f.heading] for k, f in fighters.items()}
    saved = {
        "world": pgt.ability_system().save(_actors(arena, fighters)),
        "foes": [foe.kind.name for foe in arena.foes],
        "bodies": bodies,
        "progress": [arena.seed, arena.frame, arena.arriving],
    }
    return json.dumps(saved)


def load_match(arena: Arena, text: str) -> None:
    """A guest who has joined since the save stays as they are, and one who has left is skipped."""
    saved = json.loads(text)
    for foe in arena.foes[:]:
        arena.remove(foe)
    for kind in saved["foes"]:
        arena.add_foe(kind, Vec3())
    fighters = {name: one for name, one in _fighters(arena).items() if name in saved["bodies"]}
    for name, one in fighters.items():
        x, y, z, facing, *heading = saved["bodies"][name]
        one.node.set_pos_hpr(x, y, z, facing, 0, 0)
        one.heading = Vec3(*heading)
    actors, rules = _actors(arena, fighters), arena.setup.rules
    pgt.ability_system().load(saved["world"], actors, rules, on_unknown=lambda _: None)
    arena.seed, arena.frame, arena.arriving = saved["progress"]
    arena.resting_team = None


def _fighters(arena: Arena) -> dict[str, Fighter]:
    sides = {"hero": arena.heroes, "foe": arena.foes, "brawler": arena.crowd}
    return {f"{side} {n}": one for side in sides for n, one in enumerate(sides[side])}


def _actors(arena: Arena, fighters: dict[str, Fighter]) -> dict[str, AbilityComponent]:
    zones = {f"zone {n}": pgt.abilities_of(node) for n, (node, _) in enumerate(arena.setup.zones)}
    return zones | {"match": arena.match} | {name: one.abilities for name, one in fighters.items()}
