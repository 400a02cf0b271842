"""A whole turn-based game: the same card battle as a rule file, and written by hand."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator

import gameplay_tags as gt

from ..races import Race, floor, report
from ..timing import same
from . import by_hand, on_library

NAMES = sorted(
    {name for table in on_library.RULES[:2] for one in table.values() for name in one.tag_names}
    | {*on_library.RULES.actors["fighter"].tag_names}
)
_TURN = 10


def run(rng: random.Random) -> bool:
    with gt.use_registry(gt.TagRegistry()) as registry:
        registry.register(NAMES)
        return report("Card battle", _races(rng))


def _races(rng: random.Random) -> Iterator[Race]:
    for title, looks_ahead, fights in (("A fight", False, 2000), ("Looking ahead", True, 200)):
        first, totals = rng.randrange(10**6), [0.0, 0.0]
        for start in range(first, first + fights, _TURN):
            records = []
            for side, kind in enumerate((on_library.Fight, by_hand.Fight)):
                began = time.process_time()
                records.append(
                    [by_hand.run(kind, n, looks_ahead) for n in range(start, start + _TURN)]
                )
                totals[side] += time.process_time() - began
            same(*records)
        yield Race(title, "By hand", [total / fights for total in totals], floor(0.07, 0.17), 0.5)
