"""Our time beside a peer's, for the operations that have a floor and a goal."""

from __future__ import annotations

import random
import tracemalloc
from collections.abc import Iterator
from itertools import chain
from typing import Any

import esper
import tcod.ecs
from panda3d.core import NodePath

import gameplay_tags as gt
import panda_integration as pgt

from .races import Race, floor, report
from .timing import heading, in_turns, per_item, row, same
from .workload import QUERY, STUNNED, World, baked, flat, tag_names, world


def run(rng: random.Random) -> bool:
    """Print the table. Returns whether every floor was reached."""
    reached = report("Tags and search", chain(_in_a_scene(rng), _loading(rng)))
    return _memory(rng) and reached


def _in_a_scene(rng: random.Random) -> Iterator[Race]:
    with world(rng) as scene:
        yield from _one_actor(scene, rng)
        yield from _scene_search(scene)
        yield from _index(scene, rng)


def written_out(node: NodePath) -> bool:
    return (
        node.has_tag("Team.Enemy")
        and (node.has_tag("Class.Mage") or node.has_tag("Class.Rogue"))
        and not node.has_tag("State.CrowdControl")
        and not node.has_tag("State.Dead")
    )


def _one_actor(scene: World, rng: random.Random) -> Iterator[Race]:
    """Each row is the mean over 200 actors, with tags picked at random for each."""
    query, deep = gt.TagQuery.parse(QUERY), [n for n in scene.names if n.count(".") == 2]
    pgt.find_actors(query)
    absent = rng.sample(scene.names[200:], 160)
    wide = gt.any_of(*map(gt.all_of, absent))
    by_name, by_handle, chains = [], [], []
    for node, tags, held in zip(scene.nodes, scene.containers, scene.held, strict=True):
        hit, miss = rng.choice(held), rng.choice(deep)
        if len(by_name) < 200 and flat(held).isdisjoint([miss, *absent]):
            same((tags.has(hit), tags.has(miss)), (node.has_tag(hit), node.has_tag(miss)))
            same(wide.matches(tags), any(map(node.has_tag, absent)))
            by_name.append((node, tags, hit, miss))
            by_handle.append((node, tags, gt.request(hit), gt.request(miss)))
            if not tags.has("State"):  # Or clear_tag would take away a parent that is in use.
                chains.append((node, tags, gt.request(STUNNED), *sorted(flat([STUNNED]))))
    same(list(map(query.matches, scene.containers)), list(map(written_out, scene.nodes)))
    lists = {"by_name": by_name, "by_handle": by_handle, "chains": chains}
    once = locals() | {"written_out": written_out}
    # Each actor many times running, as one actor's logic asks its questions.
    scope = once | {key: [one for one in items for _ in range(40)] for key, items in lists.items()}

    def race(items: str, ours: str, theirs: str, scope: dict[str, Any] = scope) -> list[float]:
        names = "node, tags, hit, miss"
        return per_item(scope, (names, items, ours), (names, "by_name", theirs))

    has, has_tag = "tags.has(hit); tags.has(miss)", "node.has_tag(hit); node.has_tag(miss)"
    yield Race(
        "`has`, one hit and one miss", "`has_tag`", race("by_handle", has, has_tag), floor(1.1, 1.7)
    )
    yield Race(
        "The same, another actor each time", "`has_tag`", race("by_handle", has, has_tag, once)
    )
    yield Race("The same by name", "`has_tag`", race("by_name", has, has_tag), floor(0.85, 1.2))
    extension = has_tag.replace("has_tag", "has_gameplay_tag")
    yield Race("The same by `has_gameplay_tag`", "`has_tag`", race("by_handle", extension, has_tag))
    by_hand = "; ".join(
        [f"node.set_tag({level}, '')" for level in "abc"] + [f"node.clear_tag({n})" for n in "abc"]
    )
    times = per_item(
        scope,
        ("node, tags, tag, a, b, c", "chains", "tags.add(tag); tags.remove(tag)"),
        ("node, tags, tag, a, b, c", "chains", by_hand),
    )
    yield Race("Add, then remove, a tag 3 deep", "`set_tag`, `clear_tag`", times, floor(1.8, 3), 5)
    times = race("by_handle", "query.matches(tags)", "written_out(node)")
    yield Race("`matches`", "`has_tag`, written out", times, 1.8, 4)
    times = race("by_handle", "wide.matches(tags)", "any(map(node.has_tag, absent))")
    yield Race("`matches`, 160 branches, all missing", "`any(map(has_tag))`", times, 40, 100)


def _scene_search(scene: World) -> Iterator[Race]:
    query, render = gt.TagQuery.parse(QUERY), scene.render

    def walk() -> list[NodePath]:
        return [node for node in render.find_all_matches("**/=Team.Enemy") if written_out(node)]

    same(set(pgt.find_actors(query)), set(walk()))
    tags = pgt.tags_of(walk()[0])
    scope = locals() | {"pgt": pgt, "dead": gt.request("State.Dead")}
    ours = "tags.set_count(dead, 1 - tags.count(dead)); pgt.find_actors(query)"
    yield Race(
        "`find_actors` after one change",
        "`find_all_matches`",
        in_turns(scope, ours, "walk()"),
        5,
        30,
    )
    tags.set_count("State.Dead", 0)


def _index(scene: World, rng: random.Random) -> Iterator[Race]:
    index: gt.TagIndex[Any] = gt.TagIndex()
    ecs = tcod.ecs.Registry()
    entities = [ecs[n] for n in range(len(scene.held))]
    component = {name: type("Tag", (), {}) for name in scene.names}
    esper.clear_database()
    for entity, held, tags in zip(entities, scene.held, scene.containers, strict=True):
        index.add(entity, tags)
        entity.tags |= flat(held)
        esper.create_entity(*(component[name]() for name in flat(held)))
    query, dead = gt.TagQuery.parse(QUERY), gt.request("State.Dead")

    def ecs_find() -> list[Any]:
        found = ecs.Q.all_of(tags=["Team.Enemy"]).any_of(tags=["Class.Mage", "Class.Rogue"])
        return list(found.none_of(tags=["State.CrowdControl", "State.Dead"]))

    def esper_find() -> list[int]:
        stunned, gone, enemy = (
            component[n] for n in ("State.CrowdControl", "State.Dead", "Team.Enemy")
        )
        return [
            entity
            for kind in ("Class.Mage", "Class.Rogue")
            for entity, _ in esper.get_components(enemy, component[kind])
            if not esper.has_component(entity, stunned) and not esper.has_component(entity, gone)
        ]

    same(
        sorted(e.uid for e in index.find(query)),
        sorted(e.uid for e in ecs_find()),
        sorted(n - 1 for n in esper_find()),
    )
    entity = index.find(query)[0]
    tags, uid, marker = index[entity], entity.uid + 1, component["State.Dead"]
    scope = locals() | {"esper": esper}
    ours = "tags.add(dead); index.find(query); tags.remove(dead); index.find(query)"
    tcods = (
        "entity.tags.add('State.Dead'); ecs_find(); entity.tags.remove('State.Dead'); ecs_find()"
    )
    espers = (
        "esper.add_component(uid, marker()); esper_find(); "
        "esper.remove_component(uid, marker); esper_find()"
    )
    times = [time / 2 for time in in_turns(scope, ours, tcods, espers)]
    yield Race("`TagIndex.find` after one change", "tcod-ecs", times[:2], 15, 60)
    yield Race("The same", "esper", times[::2])
    yield from _busy_index(scene, index, ecs, rng)


def _busy_index(
    scene: World, index: gt.TagIndex[Any], ecs: Any, rng: random.Random
) -> Iterator[Race]:
    """A tenth of the actors gain or lose a tag, and then 50 standing queries are asked."""
    common = [name for name in scene.names if name.count(".") < 2][:60]
    actors = rng.sample([e for e in index if not index[e].has("State")], len(index) // 10)

    def race(changed: list[str], banned: list[str]) -> list[float]:
        rules = [(rng.choice(common), rng.choice(banned)) for _ in range(50)]
        queries = [gt.all_of(need) & gt.none_of(ban) for need, ban in rules]
        our_changes = [(index[entity], gt.request(rng.choice(changed))) for entity in actors]
        their_changes = [
            (entity, [link.name for link in tag.path if link not in tags])
            for entity, (tags, tag) in zip(actors, our_changes, strict=True)
        ]

        def ours(adding: bool) -> list[list[Any]]:
            for tags, tag in our_changes:
                tags.add(tag) if adding else tags.remove(tag)
            return [index.find(query) for query in queries]

        def theirs(adding: bool) -> list[list[Any]]:
            for entity, names in their_changes:
                for name in names:
                    entity.tags.add(name) if adding else entity.tags.remove(name)
            return [list(ecs.Q.all_of(tags=[need]).none_of(tags=[ban])) for need, ban in rules]

        for adding in (True, False):
            same(list(map(set, ours(adding))), list(map(set, theirs(adding))))
        times = in_turns(locals(), "ours(True); ours(False)", "theirs(True); theirs(False)")
        return [time / 2 for time in times]

    yield Race("1,000 changes, then 50 standing queries", "tcod-ecs", race(scene.names, common), 1)
    times = race(["State.Dead"], ["State.Dead"])
    yield Race("The same, when every change concerns every query", "tcod-ecs", times, 1)
    yield _new_queries(scene, index, ecs, common, rng)


def _new_queries(
    scene: World, index: gt.TagIndex[Any], ecs: Any, common: list[str], rng: random.Random
) -> Race:
    """One common tag and two bans. No two queries have the same bans, so none is remembered."""
    used: set[frozenset[str]] = set()

    def unseen_rules() -> list[tuple[str, ...]]:
        rules: list[tuple[str, ...]] = []
        while len(rules) < 200:
            bans = rng.sample(scene.names, 2)
            if frozenset(bans) not in used:
                used.add(frozenset(bans))
                rules.append((rng.choice(common), *bans))
        return rules

    def ours(need: str, *bans: str) -> list[Any]:
        return index.find(gt.all_of(need, gt.none_of(*bans)))

    def theirs(need: str, *bans: str) -> list[Any]:
        return list(ecs.Q.all_of(tags=[need]).none_of(tags=bans))

    for rule in unseen_rules()[:20]:
        same(set(ours(*rule)), set(theirs(*rule)))
    statements = [f"for rule in rules: {side}(*rule)" for side in ("ours", "theirs")]
    times = in_turns(locals(), *statements, setup="rules = unseen_rules()")
    return Race("Build a new query, and find", "tcod-ecs", [time / 200 for time in times], 1.3)


def fnv(data: bytes) -> int:
    state = 14695981039346656037
    for byte in data:
        state = ((state ^ byte) * 1099511628211) & 0xFFFFFFFFFFFFFFFF
    return state


def _loading(rng: random.Random) -> Iterator[Race]:
    scope = {
        "gt": gt,
        "fnv": fnv,
        "baked": baked,
        "tag_names": tag_names,
        "rng": rng,
        "data": baked(tag_names(2000, rng)),
    }
    same(fnv(scope["data"][:-8]), int.from_bytes(scope["data"][-8:], "little"))
    load = "gt.TagRegistry().load_baked(data)"
    times = in_turns(scope, load, "fnv(data)", setup="data = baked(tag_names(2000, rng))")
    yield Race("Load 2,000 baked tags at start-up", "A bare FNV-1a loop", times, 0.5, 1)
    yield Race("Load them again", "A bare FNV-1a loop", in_turns(scope, load, "fnv(data)"), 0.5, 1)
    scope["data"] = baked(tag_names(60_000, rng))
    scope["registry"] = registry = gt.TagRegistry()
    registry.load_baked(scope["data"])
    one = "registry.register(f'State.New{rng.getrandbits(60)}')"
    yield Race(
        "Register one tag among 60,000",
        "Our full load",
        in_turns(scope, one, load, setup="pass"),
        500,
        None,
    )


def _memory(rng: random.Random) -> bool:
    with world(rng, actors=1000) as scene:
        tracemalloc.start()
        containers = [gt.TagCountContainer(held) for held in scene.held]
        size = tracemalloc.get_traced_memory()[0] / len(containers)
        for tags in containers:
            for _ in range(50):
                tags.add(STUNNED)
                tags.remove(STUNNED)
        busy = tracemalloc.get_traced_memory()[0] / len(containers)
        tracemalloc.stop()
        held = sum(len(tags.with_parents()) for tags in containers) / len(containers)
    heading(f"A container of {held:.0f} tags, counting parents", "When", "Bytes", "Limit")
    cases = [("Built", size, 1800), ("After many changes have grown its dicts", busy, 2800)]
    for when, taken, limit in cases:
        row(when, f"{taken:,.0f}", f"{limit:,}" if taken <= limit else f"{limit:,} MISSED")
    return all(taken <= limit for _, taken, limit in cases)
