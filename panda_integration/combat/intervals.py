"""Intervals that a cast waits for."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import gameplay_tags as gt
from panda_integration.combat.components import game_speed
from panda_integration.scene import current_scene

if TYPE_CHECKING:
    from gameplay_tags.abilities import Cast, Wait


def play(cast: Cast, interval: Any) -> Wait[None]:
    """``await`` it in an ability's ``run`` to play an interval to its end.

    The interval follows the ability system's ``time_scale``, and stops if the cast does.

    Args:
        cast: The cast that waits.
        interval: Any of Panda3D's intervals, such as ``actor.actor_interval("swing")``.
    """
    from gameplay_tags.abilities import Wait

    system, rate = cast.component.system, 1.0

    def follow_time_scale() -> None:
        nonlocal rate
        speed = system.time_scale * game_speed()
        if speed == rate or (rate and not interval.isPlaying()):
            return
        interval.pause()
        if rate := speed:
            interval.setPlayRate(rate)
            interval.resume()

    def start(_: Wait[None]) -> gt.Subscription:
        interval.start()
        each_frame = current_scene().each_frame(follow_time_scale)

        def stop(_: gt.Subscription) -> None:
            each_frame.cancel()
            if not cast.is_active:
                interval.pause()
            elif interval.isPlaying() or not rate:
                interval.finish()

        follow_time_scale()
        return gt.Subscription(follow_time_scale, stop)

    return Wait(cast, interval.getDuration(), None, start)
