"""The usual ways to show a cue: a model, a sound and an interval, which clean up by themselves."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from direct.interval.FunctionInterval import Func, Wait
from direct.interval.MetaInterval import Sequence
from panda3d.core import AudioSound, LPoint3, NodePath

import gameplay_tags as gt
from gameplay_tags.adapter import quote
from panda_integration.combat.components import ability_system, node_of
from panda_integration.filenames import find_file, not_found, to_filename
from panda_integration.plugin import current_plugin
from panda_integration.scene import AnyPath, current_scene

if TYPE_CHECKING:
    from gameplay_tags.abilities import ActiveMissile, Cue

Model: TypeAlias = AnyPath | str | PathLike[str]
Sound: TypeAlias = AudioSound | str | PathLike[str]
MakeInterval: TypeAlias = Callable[[AnyPath], Any]


def show_cue(
    tag: gt.TagLike,
    model: Model | None = None,
    sound: Sound | None = None,
    interval: MakeInterval | None = None,
    *,
    at_point: bool = False,
) -> gt.Subscription:
    """Show something on each actor for as long as it has a cue. A missile's model follows it.

    Args:
        tag: The cue.
        model: A model or its file. A copy is attached to the actor.
        sound: A sound or its file. It loops while any actor has the cue.
        interval: A function that returns an interval to loop. It gets the model's copy or, with no
            model, the actor's node. The interval is rewound when the cue stops.
        at_point: Put the model where the cast is aimed, if it has a point, and not on the actor.

    Raises:
        OSError: The model cannot be loaded.
        ArgumentValueError: The sound's file is missing.
    """
    template, audio = _load(model, sound, interval)
    showing: dict[Cue, tuple[AnyPath | None, Any]] = {}
    following: dict[Cue, gt.Subscription] = {}

    def start(cue: Cue) -> None:
        node = node_of(cue.component)
        copy = _place(template, cue, node, at_point) if template and node else None
        showing[cue] = copy, None
        if copy is not None and cue.missile is not None:
            following[cue] = current_scene().each_frame(partial(_follow, copy, cue.missile))
        if audio is not None and len(showing) == 1:
            audio.set_loop(True)
            audio.play()
        if interval is not None and node:
            showing[cue] = copy, (playing := interval(copy or node))
            playing.loop()

    def stop(cue: Cue) -> None:
        copy, playing = showing.pop(cue, (None, None))
        if cue in following:
            following.pop(cue).cancel()
        if playing is not None:
            playing.pause()
            playing.setT(0)
        if copy is not None:
            copy.remove_node()
        if audio is not None and not showing:
            audio.stop()

    return ability_system().on_cue(tag, start=start, stop=stop)


def show_burst(
    tag: gt.TagLike,
    model: Model | None = None,
    sound: Sound | None = None,
    interval: MakeInterval | None = None,
    seconds: float = 0.5,
    *,
    at_point: bool = False,
) -> gt.Subscription:
    """Show something once at each burst of a cue: a hit, a tick or an ability's execution.

    Args:
        tag: The cue.
        model: A model or its file. A copy is attached to the actor until the interval ends.
        sound: A sound or its file, to play.
        interval: A function that returns an interval to play. It gets the model's copy or, with no
            model, the actor's node.
        seconds: How long the copy stays, if there is no interval.
        at_point: Put the model where the cast is aimed, if it has a point, and not on the actor.

    Raises:
        OSError: The model cannot be loaded.
        ArgumentValueError: The sound's file is missing.
    """
    template, audio = _load(model, sound, interval)
    playing: dict[object, Any] = {}

    def burst(cue: Cue) -> None:
        if audio is not None:
            audio.play()
        if not (node := node_of(cue.component)) or not (template or interval):
            return
        copy, key = _place(template, cue, node, at_point) if template else NodePath(), object()
        body = interval(copy or node) if interval else Wait(seconds)
        steps: list[Any] = [body, Func(copy.detach_node), Func(playing.pop, key, None)]
        playing[key] = Sequence(*steps)
        playing[key].start()

    def stop(_: gt.Subscription) -> None:
        handler.cancel()
        for sequence in list(playing.values()):
            sequence.finish()

    handler = ability_system().on_cue(tag, burst=burst)
    subscription = gt.Subscription(burst, stop)
    current_plugin().on_uninstall(subscription.cancel)
    return subscription


def _place(template: AnyPath, cue: Cue, node: AnyPath, at_point: bool) -> AnyPath:
    """A copy of the model: on the actor, at the cue's point, or where its missile is."""
    point = cue.missile.position if cue.missile else cue.point if at_point else None
    copy = NodePath.copy_to(template, node if point is None else current_scene().render)
    if point is not None:
        copy.set_pos(*point)
    return copy


def _follow(model: AnyPath, missile: ActiveMissile) -> None:
    """Move the model to the missile, with its Y axis along the direction of travel."""
    place = LPoint3(*missile.position)
    if place != model.get_pos():
        model.look_at(place)
        model.set_pos(place)


def _load(
    model: Model | None, sound: Sound | None, interval: object
) -> tuple[AnyPath | None, AudioSound | None]:
    """Load the files now, so that a missing one raises now and not at the first cue."""
    if interval is not None and (not callable(interval) or hasattr(interval, "isPlaying")):
        raise gt.ArgumentTypeError(
            "Each actor needs an interval of its own, so pass a function that makes one: "
            "interval=lambda node: node.hprInterval(1, (360, 0, 0))."
        )
    loader = current_plugin().base.loader
    if isinstance(model, (str, PathLike)):
        model = loader.load_model(str(to_filename(model)))
    if isinstance(sound, (str, PathLike)):
        if (file := find_file(sound)) is None:
            raise gt.ArgumentValueError(not_found(f"The sound {quote(str(sound))}"))
        sound = loader.load_sfx(file)
    return model, sound
