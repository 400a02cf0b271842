"""What a host and its guests both read: ``data/arena.toml`` and ``data/rules.toml``."""

import tomllib
from typing import Any

from panda3d.core import Vec3

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags.abilities import Cast
from sample_game import game_tags as tag
from sample_game.files import DATA
from sample_game.simulation.fighter import Fighter, Kind

_STILL = Vec3()


async def charge(cast: Cast) -> None:
    """Strike when the key is released or the charge is full. A longer hold hits harder."""
    await cast.released(timeout=cast.values["full_after"])
    share = cast.elapsed / cast.values["full_after"]
    cast.component.send_event(tag.EVENT_SMITE, values=cast.values | {"charge": share})


class Setup:
    """Also builds the level, in which each zone is a node with a persistent tag."""

    def __init__(self, parent: Any) -> None:
        data = tomllib.loads((DATA / "arena.toml").read_text(encoding="utf-8"))
        self.rules = pgt.load_rules(DATA / "rules.toml", {"charge": charge})
        self.can_move = gt.TagQuery.parse(data["can_move"])
        self.half_width, self.half_height = map(float, data["size"])
        self.waves, self.tips = data["waves"], data["tips"]
        self.kinds = {name: Kind(name, **kind) for name, kind in data["fighter"].items()}
        self.level = parent.attach_new_node("arena")
        self.match = pgt.abilities_of(self.level.attach_new_node("match"))
        """An actor whose tags and attributes say how the match stands."""
        self.zones: list[tuple[Any, dict[str, Any]]] = []
        for zone in data["zones"]:
            node = self.level.attach_new_node(gt.request(zone["tag"]).label.lower())
            node.set_pos(*zone["at"], 0)
            node.set_scale(zone["radius"])
            pgt.set_persistent_tags(node, zone["tag"])
            self.zones.append((node, zone))

    def walk(self, fighter: Fighter, seconds: float) -> None:
        node, heading = fighter.node, fighter.heading
        if heading == _STILL:
            if not fighter.tags.has(tag.STATE_DASHING):
                return
            heading = node.get_quat().get_forward()
        if self.can_move.matches(fighter.tags):
            node.heads_up(node.get_pos() + heading)
            self.move(fighter, heading * fighter.abilities.attributes[tag.STAT_SPEED] * seconds)

    def move(self, fighter: Fighter, step: Vec3) -> None:
        corner = Vec3(self.half_width, self.half_height, 0)
        fighter.node.set_pos((fighter.node.get_pos() + step).fmin(corner).fmax(-corner))
