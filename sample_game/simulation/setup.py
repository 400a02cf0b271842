"""The contents of ``data/arena.toml``."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass

import gameplay_tags as gt

from ..files import DATA


@dataclass(frozen=True)
class Kind:
    name: str
    tags: list[str]
    health: float
    speed: float
    abilities: list[str]
    size: float = 1
    keeps_away: float = 0


@dataclass(frozen=True)
class Zone:
    tags: list[str]
    at: tuple[float, float]
    radius: float
    effect: str | None = None


class Setup:
    def __init__(self) -> None:
        data = tomllib.loads((DATA / "arena.toml").read_text(encoding="utf-8"))
        self.can_move = gt.TagQuery.parse(data["can_move"])
        self.half_width, self.half_height = map(float, data["size"])
        self.waves: list[dict[str, int]] = data["waves"]
        self.zones = [Zone(**zone) for zone in data["zones"]]
        self.kinds = {name: Kind(name, **kind) for name, kind in data["fighter"].items()}
