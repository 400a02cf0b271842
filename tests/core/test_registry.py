import json
import logging
import sys
import threading

import pytest

import gameplay_tags as gt
from gameplay_tags.tag.hashing import stable_id_of
from tests.vocabulary import bake, names

HIDDEN = gt.TagFlags.HIDE_IN_EDITOR


class Catalog:
    name = "combat"

    def __init__(self, *entries):
        self.entries = entries

    def definitions(self):
        return self.entries


class Playing(gt.HostPlatform):
    def is_playing(self):
        return True


def test_later_registration_appends_and_leaves_old_snapshots_alone(empty):
    empty.register(["B.Y", "B.X"])
    old = empty.snapshot
    empty.register(["A", gt.TagDefinition("B", "Described later"), "B.Z"])
    new = empty.snapshot
    assert names(new) == ["B", "B.X", "B.Y", "A", "B.Z"]
    assert (new.epoch, new.generation) == (old.epoch, old.generation + 1)
    assert (names(old), len(old), old.description("B")) == (["B", "B.X", "B.Y"], 3, "")
    assert (old.find("A"), "A" in old, len(old.children("B"))) == (None, False, 2)
    assert old.find_by_id(gt.request("A").stable_id) is None
    assert new.description("B") == "Described later"
    assert new.tag_at(gt.request("A").runtime_index).name == "A"


def test_a_tag_defined_twice_keeps_first_flags_and_first_description(empty):
    empty.add_catalog(Catalog(gt.TagDefinition("A.B", "", HIDDEN)))
    empty.register([gt.TagDefinition("A.B", "Second"), gt.TagDefinition("A.B", "Third")])
    for _ in range(2):
        tag = gt.request("A.B")
        assert (tag.flags, tag.description, tag.parent.flags) == (HIDDEN, "Second", 0)
        assert [d.source for d in empty.snapshot.definitions(tag)] == [
            "combat",
            *["register()"] * 2,
        ]
        empty.reload()


def test_a_failure_lists_every_bad_entry_and_publishes_nothing(registry):
    before = registry.snapshot
    with pytest.raises(gt.RegistryError) as caught:
        registry.register(["Good", "Bad One", gt.TagDefinition("X", flags=4, source="f", line=7)])
    assert [problem[:2] for problem in caught.value.problems] == [("register()", 0), ("f", 7)]
    assert "a space at position 4" in str(caught.value)
    assert registry.snapshot is before
    registry.reload()
    assert gt.try_request("Good") is None


def test_at_most_128_problems_are_listed(empty):
    with pytest.raises(gt.RegistryError) as caught:
        empty.register(f"bad {n}" for n in range(1000))
    assert len(caught.value.problems) == 128


def test_two_names_with_one_stable_id_are_refused(empty):
    first, second = "gMPflVXtwGDXbIhP73TX", "LtHf1prlU1bCeYZEdqWf"
    assert stable_id_of(first) == stable_id_of(second)
    with pytest.raises(gt.RegistryError, match="same stable ID"):
        empty.register([first, second])
    empty.register(first)
    with pytest.raises(gt.RegistryError, match="same stable ID"):
        empty.register(second)
    with pytest.raises(gt.RegistryError, match="same stable ID"):
        empty.add_redirects({second: first})


def test_a_reload_outside_play_renumbers_and_containers_stay_valid(empty):
    catalog = Catalog("B", "C")
    empty.add_catalog(catalog)
    held, epoch, dropped = gt.TagCountContainer(["B", "C"]), empty.snapshot.epoch, gt.request("C")
    catalog.entries = ("A", "B")
    empty.reload()
    assert (names(empty.snapshot), empty.snapshot.epoch) == (["A", "B"], epoch + 1)
    assert (held.has("B"), held.has("A"), held.has(dropped)) == (True, False, True)
    held.remove(dropped)
    assert not dropped.is_registered
    with pytest.raises(gt.UnknownTagError):
        held.add(dropped)


def test_a_reload_in_play_appends_and_keeps_removed_tags_until_reset(empty):
    catalog = Catalog("B", gt.TagDefinition("C", "Kept"))
    empty.add_catalog(catalog)
    gt.use_host(Playing())
    epoch = empty.snapshot.epoch
    catalog.entries = ("A", "B")
    empty.reload()
    assert (names(empty.snapshot), empty.snapshot.epoch) == (["B", "C", "A"], epoch)
    assert gt.request("C").description == "Kept"
    empty.reset()
    assert (names(empty.snapshot), empty.snapshot.epoch) == (["A", "B"], epoch + 1)


def test_a_redirect_that_changes_during_play_is_followed(empty):
    catalog = Catalog("A", "B", gt.TagRedirect("Old", "A"))
    empty.add_catalog(catalog)
    gt.use_host(Playing())
    query = gt.all_of("Old")
    assert query.matches(gt.TagContainer("A"))
    catalog.entries = ("A", "B", gt.TagRedirect("Old", "B"))
    empty.reload()
    assert (gt.request("Old").name, query.matches(gt.TagContainer("A"))) == ("B", False)


def test_a_rename_during_play_asks_for_a_restart(empty):
    catalog = Catalog("Old")
    empty.add_catalog(catalog)
    gt.use_host(Playing())
    catalog.entries = ("New", gt.TagRedirect("Old", "New"))
    with pytest.raises(gt.RegistryError, match="restart to apply"):
        empty.reload()
    assert names(empty.snapshot) == ["Old"]


def test_reset_forgets_dynamic_tags_and_the_seal_and_keeps_sources(empty):
    empty.load_baked(bake("Baked"))
    empty.register("Dynamic")
    empty.seal()
    for refused in (lambda: empty.register("More"), lambda: empty.load_baked(bake("Other"))):
        with pytest.raises(gt.RegistryError, match="sealed"):
            refused()
    empty.reload()
    assert names(empty.snapshot) == ["Baked", "Dynamic"]
    empty.reset()
    empty.register("More")
    assert names(empty.snapshot) == ["Baked", "More"]


def test_load_baked_replaces_the_last_baked_source(empty):
    empty.load_baked(bake("First"))
    assert gt.request("First")
    empty.load_baked(bake("Second"))
    assert (names(empty.snapshot), gt.try_request("First")) == (["Second"], None)


def test_redirects_flatten_and_apply_wherever_a_name_is_read(registry):
    registry.add_redirects({"Oldest": "Older", "Older": "State.Dead", "Same": "Same"})
    dead = gt.request("State.Dead")
    assert registry.snapshot.redirects == {"Oldest": "State.Dead", "Older": "State.Dead"}
    assert gt.request("Oldest") is gt.request_by_id(stable_id_of("Oldest")) is dead
    assert gt.all_of("Older").matches(gt.TagContainer("Oldest"))


@pytest.mark.parametrize(
    ("batch", "cause"),
    [
        ({"A": "B", "B": "A"}, "cycle"),
        ({"Team": "State"}, "also a tag"),
        ({"Taken": "Team"}, "but also to"),
        ({"Bad Name": "Team"}, "space"),
    ],
)
def test_a_bad_redirect_refuses_its_whole_batch(registry, batch, cause):
    registry.add_redirects({"Taken": "State"})
    with pytest.raises(gt.RegistryError, match=cause):
        registry.add_redirects({"Fine": "State"} | batch)
    assert list(registry.snapshot.redirects) == ["Taken"]


def test_a_redirected_name_cannot_become_a_tag_or_a_parent(registry):
    registry.add_redirects({"Old": "State"})
    for name in ("Old", "Old.Child"):
        with pytest.raises(gt.RegistryError, match="also a tag or a parent"):
            registry.register(name)


def test_a_handle_never_follows_a_redirect(empty):
    catalog = Catalog("Before")
    empty.add_catalog(catalog)
    handle = gt.request("Before")
    catalog.entries = ("After", gt.TagRedirect("Before", "After"))
    empty.reload()
    with pytest.raises(gt.UnknownTagError, match="request it again"):
        gt.TagCountContainer().add(handle)


def test_listeners_run_after_publication_and_once_for_a_batch(empty):
    heard = []
    subscription = empty.subscribe(lambda snapshot: heard.append(len(empty.snapshot)))
    empty.register("A")
    with empty.batch():
        empty.register("B")
        with empty.batch():
            empty.register("C")
        assert heard == [1]
    subscription.cancel()
    empty.register("D")
    assert heard == [1, 3]


def test_listeners_run_outside_the_lock(empty):
    def register_on_another_thread(_):
        subscription.cancel()
        thread = threading.Thread(target=empty.register, args=("B",))
        thread.start()
        thread.join(30)

    subscription = empty.subscribe(register_on_another_thread)
    empty.register("A")
    assert names(empty.snapshot) == ["A", "B"]


def test_failing_listeners_and_log_handlers_change_no_outcome(empty):
    class Broken(logging.Handler):
        def emit(self, record):
            heard.append(record.getMessage())
            raise OSError("disk full")

    heard, logger, handler = [], logging.getLogger("gameplay_tags"), Broken()
    empty.subscribe(lambda _: 1 / 0)
    empty.subscribe(lambda _: heard.append("second"))
    logger.addHandler(handler)
    try:
        empty.register("A")
    finally:
        logger.removeHandler(handler)
    assert (heard, names(empty.snapshot)) == (["second", "A registry listener failed."], ["A"])


def test_stats(registry):
    registry.add_redirects({"Old": "State"})
    stats, snapshot = registry.stats(), registry.snapshot
    assert (stats.tag_count, stats.redirect_count, stats.max_tags) == (len(snapshot), 1, 65_535)
    assert stats.manifest_hash == snapshot.manifest_hash != stats.registry_manifest_hash


def test_a_host_gives_its_settings_folder(empty, tmp_path):
    class Server(gt.HostPlatform):
        def settings_folder(self):
            return tmp_path

    text = json.dumps({"tags": {"A.B": {"description": "é", "flags": 1}}})
    (tmp_path / "a.json").write_bytes(text.encode("utf-8-sig"))
    (tmp_path / "redirects.toml").write_text('Old = "A"\nOld.B = "A.B"  # Unquoted\r\n')
    gt.use_host(Server())
    assert (gt.request("Old.B").description, gt.request("Old.B").flags) == ("é", HIDDEN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"tags": {\n"A": {},\n"A": {}}}', ':3: The key "A" is repeated from line 2'),
        ('{"tags": {\n"A": {\n"descripton": ""}}}', ':3: Unknown field "descripton"'),
        ('{"tags": {"{\\"": {"description": "}"},\n\n"A B": {}}}', ':3: "A B" has a space'),
        ('{"tags": {\n"A": {},\n}}', "not valid JSON: .*comma"),
        ('// Ours\n{"tags": {}}', ":1: .*comments"),
        ('{"tags": {\n"A": {"description": 3}}}', ":2: The description"),
        ('{"tags": {\n"A": {"flags": "1"}}}', ":2: .* unknown flags"),
        ('{"tags": {\n"A": {"flags": 0.0}}}', ":2: .* unknown flags"),
        ('{"tags": {\n"A": {"description": []}}}', ":2: The description"),
        ('{"tags": {"A": {"description": "\\ud800"}}}', "surrogate"),
        ('{"tags": []}', "not an object"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_json_file_names_the_line_and_cause(empty, tmp_path, text, message):
    (tmp_path / "t.json").write_text(text)
    with pytest.raises(gt.RegistryError, match=message):
        empty.add_catalog(gt.FileCatalog(tmp_path / "t.json"))


def test_readers_on_other_threads_never_see_half_a_registry(empty):
    catalog = Catalog("Always.Here")
    empty.add_catalog(catalog)
    held, query = gt.FrozenTagContainer("Always.Here"), gt.all_of("Always")
    done, faults = threading.Event(), []

    def read():
        try:
            while not done.is_set():
                snapshot = empty.snapshot
                tags = list(snapshot)
                assert len(tags) == len(snapshot)
                assert sum(t.label == "A" for t in tags) == sum(t.label == "B" for t in tags)
                assert all(snapshot.tag_at(snapshot.index_of(tag)) is tag for tag in tags[-9:])
                assert query.matches(held)
                assert gt.request("Always.Here").parent in snapshot
        except Exception as error:
            faults.append(error)

    threads = [threading.Thread(target=read) for _ in range(3)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        for thread in threads:
            thread.start()
        for n in range(150):
            empty.register([f"Dynamic{n}.A", f"Dynamic{n}.B"])
            catalog.entries = ("Always.Here", f"Source{n}.A", f"Source{n}.B")
            empty.reset() if n % 20 == 0 else empty.reload()
    finally:
        done.set()
        for thread in threads:
            thread.join()
        sys.setswitchinterval(interval)
    assert faults == []
