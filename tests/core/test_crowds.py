import math
import random

import pytest

from gameplay_tags.adapter import Crowd


def crowd_of(points, order=None):
    return Crowd(list(points), *[[at[axis] for at in points.values()] for axis in range(3)], order)


def brute_force(points, centre, radius):
    finite = {key: at for key, at in points.items() if all(map(math.isfinite, at))}
    return {key for key, at in finite.items() if math.dist(at, centre) <= radius}


@pytest.mark.parametrize("size", [(60, 20, 0), (1, 0, 90), (9, 9, 9), (0, 0, 0)])
@pytest.mark.parametrize("searches", [2, 150])
def test_a_crowd_equals_brute_force_however_it_moves(size, searches):
    rng, order = random.Random(f"{size} {searches}"), []

    def anywhere():
        return tuple(float(round(rng.uniform(-side, side))) for side in size)

    def check(crowd, points, count):
        for _ in range(count):
            centre, radius = anywhere(), rng.choice([0, 2, 5, 13, 13, 40, math.inf])
            assert crowd.within(centre, radius) == brute_force(points, centre, radius)

    points, earlier = {key: anywhere() for key in range(300)}, None
    for _ in range(4):
        points |= {key: anywhere() for key in rng.sample(range(300), 100)}
        points[rng.randrange(300)] = tuple(rng.sample([math.nan, math.inf, -math.inf, 0.0, 1.0], 3))
        crowd, changing = crowd_of(points, order), dict(points)
        check(crowd, points, searches)
        if earlier is not None:
            check(*earlier, 3)
        for key in rng.sample(range(330), 30):
            changing[key] = anywhere()
            crowd.put(key, changing[key])
            check(crowd, changing, 1)
        order, earlier = order[:300] if len(order) == 300 else [], (crowd, changing)
