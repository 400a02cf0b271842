"""Every feature through each interface, at its usual size and at ten times that."""

from __future__ import annotations

import json
import pickle
import random
from collections import deque
from collections.abc import Iterator
from itertools import count
from typing import Any

import gameplay_tags as gt
import panda_integration as pgt
from gameplay_tags import abilities, wire

from .timing import duration, heading, in_turns, row, same
from .workload import QUERY, STUNNED, World, world

Case = tuple[str, float]


def run(rng: random.Random) -> bool:
    with world(rng, tags=6000, actors=1000) as scene:
        heading("One call", "Operation", "Time")
        for label, seconds in (*_calls(scene), *_abilities()):
            row(label, duration(seconds))
        _sets(scene, rng)
        _packets(scene)
    heading("Ten times the size", "Operation", "Usual", "Ten times", "Growth")
    for (label, small), (_, large) in zip(_sized(rng, 1), _sized(rng, 10), strict=True):
        row(label, duration(small), duration(large), f"{large / small:.1f}×")
    return True


def _time(scope: dict[str, Any], cases: dict[str, str], setup: str = "") -> Iterator[Case]:
    scope = scope | {"gt": gt, "pgt": pgt, "json": json, "pickle": pickle}
    return zip(cases, in_turns(scope, *cases.values(), setup=setup), strict=True)


def _calls(scene: World) -> Iterator[Case]:
    at = next(n for n, held in enumerate(scene.held) if STUNNED not in held)
    node, tags, names = scene.nodes[at], scene.containers[at], scene.held[at][:4]
    handles, frozen, tag = (
        list(map(gt.request, names)),
        gt.FrozenTagContainer(names),
        gt.request(STUNNED),
    )
    one, hundred, watched, cold = (gt.TagCountContainer(scene.held[at]) for _ in range(4))
    query, rule, fresh = gt.TagQuery.parse(QUERY), gt.TagRequirements(names, "State"), count()
    for container, listeners in ((one, 1), (hundred, 100)):
        for _ in range(listeners):
            container.subscribe(lambda tag, count: None, tag)
    watched.watch(query, lambda matches: None)
    name, text, render, failing = STUNNED, QUERY, scene.stage, query & tag
    prototype = render.attach_new_node("prototype")
    pgt.set_persistent_tags(prototype, scene.held[at])
    held = handles[-1]
    toggle = "{0}.add(tag); {0}.remove(tag)".format

    def through_json() -> object:
        return gt.TagCountContainer.from_dict(json.loads(json.dumps(tags.to_dict())))

    def spawn() -> None:
        node = render.attach_new_node("actor")
        pgt.tags_of(node).add_all(handles)
        node.remove_node()

    extensions = "node.add_gameplay_tag(tag); node.remove_gameplay_tag(tag)"
    return _time(
        locals(),
        {
            "`request` by name": "gt.request(name)",
            "`tags_of`": "pgt.tags_of(node)",
            "`has_all` of 4 names": "tags.has_all(names)",
            "`has_all` of 4 handles": "tags.has_all(handles)",
            "`has_all` of a frozen container": "tags.has_all(frozen)",
            "`has_any` of 4 handles": "tags.has_any(handles)",
            "`add` and `remove`, by name": "tags.add(name); tags.remove(name)",
            "The same for a tag that is held already": "tags.add(held); tags.remove(held)",
            "`add` and `remove`, through the NodePath": extensions,
            "The same with 1 listener": toggle("one"),
            "The same with 100 listeners": toggle("hundred"),
            "The same with a query watcher": toggle("watched"),
            "`add_all` and `remove_all` of 4": "tags.add_all(handles); tags.remove_all(handles)",
            "`grant` and `release`": "tags.grant(tag).release()",
            "Build a query": "gt.all_of(name, gt.any_of(handles), gt.none_of(tag))",
            "Parse new text": "gt.TagQuery.parse(f'{text} & State < {next(fresh)}')",
            "Build one, and its first `matches`": "gt.all_of(name, handles).matches(tags)",
            "`explain`, as a sentence": "str(failing.explain(tags))",
            "`TagRequirements.matches`": "rule.matches(tags)",
            "The same over two containers": "rule.matches(tags, cold)",
            "Save and load through JSON": "through_json()",
            "Save and load through pickle": "pickle.loads(pickle.dumps(tags))",
            "Spawn a node with 4 tags, and remove it": "spawn()",
            "Copy a tagged prototype, and remove it": "prototype.copy_to(render).remove_node()",
            "Spawn an untagged node, and remove it": "render.attach_new_node('n').remove_node()",
        },
    )


def _abilities() -> Iterator[Case]:
    system = abilities.AbilitySystem()
    mage, orc = (
        abilities.AbilityComponent(system, gt.TagCountContainer("Class.Mage")) for _ in "ab"
    )
    stun = abilities.Effect("stun", duration=1, grants=STUNNED)
    bolt = abilities.Ability(
        "bolt",
        required="Class",
        blocked="State",
        cast_time=0.5,
        cooldown=abilities.cooldown("Team", 1),
        target_effects=[stun],
    )
    refused = abilities.Ability("refused", blocked="Class")
    return _time(
        locals(),
        {
            "Apply an effect, and let it end": "orc.apply(stun); system.update(1)",
            "A whole cast, with cooldown and effect": "mage.activate(bolt, orc); system.update(2)",
            "`status`, allowed": "mage.status(bolt, orc)",
            "`status`, refused with its sentence": "str(mage.status(refused))",
        },
    )


def _sets(scene: World, rng: random.Random) -> None:
    heading("Set algebra", "Operation", "4 tags", "128 tags", "1,024 tags")
    cases = {"`a \\| b`": "a | b", "`a & b`": "a & b", "`a - b`": "a - b"}
    cases |= {
        "`snapshot()`": "a.snapshot()",
        "`a.has_all(a)`": "a.has_all(a)",
        "`list(a)`": "list(a)",
    }
    columns = []
    for size in (4, 128, 1024):
        names = rng.sample(scene.names, size * 3 // 2)
        a, b = gt.TagContainer(names[:size]), gt.TagContainer(names[-size:])
        columns.append([duration(seconds) for _, seconds in _time({"a": a, "b": b}, cases)])
    for cells in zip(cases, *columns, strict=True):
        row(*cells)


def _packets(scene: World) -> None:
    heading("1,000 actors on the wire", "Form", "Bytes a tag", "Encode", "Decode")
    codec, containers = wire.CompactCodec(), scene.containers
    forms: dict[str, tuple[Any, Any]] = {
        "Compact": (codec.encode, codec.decode),
        "Portable": (wire.encode, wire.decode),
        "JSON names": (
            lambda tags: json.dumps(tags.to_dict(), separators=(",", ":")).encode(),
            lambda data: {gt.request(name): n for name, n in json.loads(data).items()},
        ),
    }
    for label, (encode, decode) in forms.items():
        packets = list(map(encode, containers))
        same(list(map(decode, packets)), [{t: c.count_exact(t) for t in c} for c in containers])
        times = in_turns(locals(), "list(map(encode, containers))", "list(map(decode, packets))")
        row(
            label,
            f"{sum(map(len, packets)) / sum(map(len, containers)):.1f}",
            *map(duration, times),
        )


def _sized(rng: random.Random, scale: int) -> list[Case]:
    with world(rng, tags=2000 * scale, actors=10_000 * scale) as scene:
        cases = [*_registry_at(scene.names), *_scene_at(scene, scale)]
        return [*cases, *_index_at(scene, rng), *_effects_at(scale)]


def _registry_at(names: list[str]) -> Iterator[Case]:
    registry = gt.current_registry()

    def register_each(names: list[str]) -> None:
        fresh = gt.TagRegistry()
        for name in names:
            fresh.register(name)

    yield from _time(
        locals(),
        {
            "Reload 2,000 tags during play": "registry.reload()",
            "Bake them": "registry.bake()",
            "Register them one at a time": "register_each(names)",
            "Suggest a name for a typo": "registry.snapshot.unknown(['State.Ded'])",
        },
        setup="pass",
    )


def _scene_at(scene: World, scale: int) -> Iterator[Case]:
    stage, containers, dead = scene.stage, scene.containers, gt.request("State.Dead")
    step, level = scene.plugin.base.task_mgr.step, scene.render.attach_new_node("level")
    for held in scene.held[: 1000 * scale]:
        level.attach_new_node("actor").set_tag("gameplay_tags", ", ".join(held))
    room = stage.get_child(0)

    def change() -> None:
        for tags in containers[::10]:
            tags.remove(dead) if tags.has(dead) else tags.add(dead)

    cases = {
        "`find_actors` among 10,000": f"pgt.find_actors({QUERY!r})",
        "For scale: one `find_all_matches`": "stage.find_all_matches('**/=Team.Enemy')",
        "`find_actors` under one room of 100": f"pgt.find_actors({QUERY!r}, room)",
    }
    yield from _time(locals(), cases)
    with pgt.watch_actors(QUERY):
        cases = {
            "An idle frame with a watcher": "step()",
            "A frame in which a tenth of them change": "change(); step()",
        }
        yield from _time(locals(), cases)
    yield from _time(locals(), {"`adopt` 1,000 nodes": "pgt.adopt(level)"}, "pgt.release(level)")
    yield from _time(
        locals(),
        {"`release` them": "pgt.release(level)"},
        "pgt.adopt(level); pgt.find_actors('Team')",
    )
    level.remove_node()


def _index_at(scene: World, rng: random.Random) -> Iterator[Case]:
    index: gt.TagIndex[int] = gt.TagIndex()
    for key, counts in enumerate(scene.containers):
        index.add(key, counts)
    query, keys, fresh = gt.TagQuery.parse(QUERY), deque(index), count(len(index))
    tags = index[index.find(query)[0]]
    index.watch("State.Dead")

    def respawn() -> None:
        for _ in range(len(keys) // 100):
            oldest = keys.popleft()
            keys.append(next(fresh))
            index.add(keys[-1], index[oldest])
            index.remove(oldest)

    cases = {
        "Two changes, each followed by `TagIndex.find`": (
            "tags.add('State.Dead'); index.find(query); "
            "tags.remove('State.Dead'); index.find(query)"
        ),
        "A new query": "index.find(query & gt.none_of(rng.sample(scene.names, 2)))",
        "A flush with nothing to report": "index.flush()",
        "Replace one key in 100, find and flush": "respawn(); index.find(query); index.flush()",
    }
    yield from _time(locals(), cases)


def _effects_at(scale: int) -> Iterator[Case]:
    system, effect = (
        abilities.AbilitySystem(),
        abilities.Effect("stun", duration=1e6, grants=STUNNED),
    )
    actors = [abilities.AbilityComponent(system) for _ in range(10_000 * scale)]
    for actor in actors:
        actor.apply(effect)
    yield from _time(locals(), {"An update with 10,000 idle timed effects": "system.update(1e-6)"})
