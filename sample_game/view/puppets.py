"""A fighter's model, and the plate above it with its health and status."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Any

import gameplay_tags as gt
from sample_game import game_tags as tag
from sample_game.simulation import Fighter
from sample_game.view.colours import GOLD, GREEN, RED, WHITE, colour_of, faded, pale
from sample_game.view.shapes import BALL, CONE, DISC, POST, RING, card, glow, label, solid

_SKIN, _STEEL = (1, 0.82, 0.65, 1), (0.85, 0.85, 0.9, 1)
_ROBE = (0.55, 0), (0.42, 0.6), (0.3, 1.1), (0, 1.2)
_TORSO = (0.35, 0), (0.6, 0.8), (0.5, 1.15), (0, 1.2)
_SHOWN = tag.STATE_CROWD_CONTROL, tag.EFFECT
_BAR_WIDTH, _BAR_HEIGHT, _LINE, _GAP, _CEILING, _EDGE = 1.5, 0.26, 0.5, 0.08, 10, 19.5


def dress(fighter: Fighter) -> None:
    clothes, tags = fighter.kind.clothes, fighter.tags
    if clothes is None:  # One of a crowd is a plain marker that changes colour.
        own = faded(GREEN if tags.has(tag.CROWD_GREEN) else RED, 1, 0.8)
        marker = solid(fighter.node, CONE, own, (0, 0, 0), (0.2, 0.2, 0.6), 4)
        tags.watch(tag.STATE_CROWD_CONTROL, lambda held: marker.set_color(GOLD if held else own))
        return
    glow(fighter.node, DISC, (0, 0, 0, 0.35), 0.06, 0.8)
    robed = not tags.has_any([tag.CLASS_WARRIOR, tag.CLASS_IMP])
    model = solid(fighter.node, _ROBE if robed else _TORSO, clothes, (0, 0, 0), (1.15,) * 3)
    solid(model, BALL, _SKIN if robed else faded(clothes, 1, 0.8), (0, 0, 1.35), (0.32,) * 3)
    if tags.has(tag.CLASS_PRIEST):
        glow(model, RING, GOLD, 1.85, 0.42)
    elif robed:
        solid(model, CONE, faded(clothes, 1, 0.75), (0, 0, 1.55), (0.48, 0.48, 0.75))
    for x in () if robed else (-0.25, 0.25):
        solid(model, CONE, _STEEL, (x, 0, 1.5), (0.1, 0.1, 0.45), 5).set_r(x * 90)
    if not tags.has(tag.CLASS_IMP):
        solid(model, POST, _STEEL, (0.6, 0.1, 0.7), (0.1, 0.1, 1.2), 5).set_p(-55)
    tags.watch(tag.STATE_DEAD, lambda dead: model.set_p(80 if dead else 0))


class Plate:
    """A nameplate, drawn on a pane in front of the camera, with a line to its fighter's head."""

    def __init__(self, fighter: Fighter, pane: Any) -> None:
        self.fighter, self.root, self.lift = fighter, pane.attach_new_node("plate"), 0.0
        self.thread = card(self.root, faded(WHITE, 0.45), -0.02, 0, 0.04, 1)
        self.thread.set_bin("fixed", 0)  # Behind every plate.
        self.back = card(self.root, (0.02, 0.02, 0.04, 0.85), 0, 0, 1, 1)
        colour = GREEN if fighter.tags.has(tag.TEAM_PLAYER) else RED
        bar = card(self.root, colour, 0.05 - _BAR_WIDTH / 2, 0.05, _BAR_WIDTH - 0.1, 0.16)
        self._words = self.root.attach_new_node("words")
        self._shown: list[tuple[gt.GameplayTag, int]] | None = None
        attributes = fighter.abilities.attributes

        def show_health(health: float) -> None:
            bar.set_sx(max(0.001, health / attributes.bounds(tag.STAT_HEALTH)[1]))
            self.root.show() if health else self.root.hide()

        attributes.watch(tag.STAT_HEALTH, show_health)
        fighter.tags.on_change(self._show_status)
        self._show_status()

    def _show_status(self) -> None:
        tags = self.fighter.tags
        if (shown := [(one, tags.count_exact(one)) for one in tags.filter(_SHOWN)]) == self._shown:
            return
        self._shown, x = shown, 0.0
        self._words.node().remove_all_children()
        for one, count in shown:
            text = f"{one.label} x{count}" if count > 1 and one == tag.EFFECT_CHILL else one.label
            word = label(self._words, text, 0, 0.36, _LINE, pale(colour_of(one)))
            width = word.node().get_width() * _LINE + 0.2
            word.set_x(x + width / 2)
            x += width
        self._words.set_x(-x / 2)
        self.back.set_scale(max(_BAR_WIDTH, x), 1, _BAR_HEIGHT + (_LINE if shown else 0))
        self.back.set_x(-self.back.get_sx() / 2)


def _project(fighter: Fighter, height: float, pane: Any) -> Any:
    point = pane.get_parent().get_relative_point(fighter.node, (0, 0, height))
    return point * (pane.get_y() / point.y)


def lay_out(plates: Iterable[Plate], pane: Any) -> None:
    """Put each plate over its fighter's head, or at the nearest height where it covers nobody."""
    heads = {one: _project(one.fighter, 2.7, pane) for one in plates if not one.root.is_hidden()}
    feet = {one: _project(one.fighter, 0, pane).z for one in heads}
    placed = [(x - 0.5, x + 0.5, feet[one], z - 0.2) for one, (x, _, z) in heads.items()]
    for plate, (x, _, home) in heads.items():
        half, height = (plate.back.get_sx() + _GAP) / 2, plate.back.get_sz() + _GAP
        x = max(half - _EDGE, min(_EDGE - half, x))
        taken = [(low - height, top) for a, b, low, top in placed if a - half < x < b + half]
        taken.append((_CEILING - height, math.inf))
        drifted = home + plate.lift * 0.9  # It drifts home, so that plates do not flicker.
        choices = [home, drifted, *chain.from_iterable(taken)]
        free = [z for z in choices if not any(low < z < high for low, high in taken)]
        z = home if home in free else min(free, key=lambda z: abs(z - drifted))
        placed.append((x - half, x + half, z, z + height))
        plate.lift = z - home
        plate.root.set_pos(x, 0, z)
        plate.thread.set_sz(-plate.lift - 0.3)
