import json

import pytest
from panda3d.core import Filename, Multifile, VirtualFileSystem

import gameplay_tags as gt
import panda_integration as pgt
from tests.vocabulary import STUNNED, bake


def write_mod(folder, *names, redirects=""):
    (folder / "tags").mkdir(parents=True)
    (folder / "tags" / "mod.json").write_text(json.dumps({"tags": {name: {} for name in names}}))
    (folder / "tags" / "redirects.toml").write_text(redirects)
    return folder


@pytest.mark.parametrize("form", ["mod", "mod/tags", "baked", "baked/GameplayTags.bytes"])
def test_a_mod_adds_its_tags_and_redirects_and_keeps_every_index(plugin, tmp_path, form):
    write_mod(tmp_path / "mod", "Mod.Cursed", STUNNED, redirects='"Mod.Hexed" = "Mod.Cursed"')
    (tmp_path / "baked").mkdir()
    (tmp_path / "baked/GameplayTags.bytes").write_bytes(bake("Mod.Cursed", STUNNED))
    (tmp_path / "baked/GameplayTags.redirects.toml").write_text('"Mod.Hexed" = "Mod.Cursed"')
    before = list(plugin.registry.snapshot)
    with pgt.mount_tags(tmp_path / form) as pack:
        tags = gt.TagCountContainer("Mod.Hexed")
        assert list(plugin.registry.snapshot)[: len(before)] == before
    pack.unload()
    assert (tags.has("Mod.Cursed"), gt.try_request("Mod.Hexed")) == (True, None)
    plugin.registry.reset()
    assert list(plugin.registry.snapshot) == before


def test_a_mod_in_a_multifile_outlives_its_mount(plugin, tmp_path):
    source = write_mod(tmp_path / "mod", "Mod.Cursed") / "tags" / "mod.json"
    archive, vfs = Multifile(), VirtualFileSystem.get_global_ptr()
    archive.open_read_write(Filename.from_os_specific(str(tmp_path / "mod.mf")))
    archive.add_subfile(
        "tags/mod.json", Filename.binary_filename(Filename.from_os_specific(str(source))), 6
    )
    archive.flush()
    vfs.mount(archive, "/mods/curses", 0)
    try:
        pgt.mount_tags(Filename("/mods/curses"))
    finally:
        vfs.unmount(archive)
        archive.close()
    plugin.registry.reset()
    assert gt.try_request("Mod.Cursed")


def test_a_clash_names_both_sides_and_adds_nothing(plugin, tmp_path):
    pgt.mount_tags(write_mod(tmp_path / "first", "Mod.New", redirects='"Mod.Old" = "Mod.New"'))
    before = plugin.registry.snapshot
    with pytest.raises(
        gt.RegistryError, match=r"first/tags/redirects\.toml:1.*second/tags/mod\.json:1"
    ):
        pgt.mount_tags(write_mod(tmp_path / "second", "Mod.Fine", "Mod.Old"))
    with pytest.raises(gt.RegistryError, match=r"third/tags/redirects\.toml:1.*baked data"):
        pgt.mount_tags(write_mod(tmp_path / "third", "Mod.Fine", redirects='"Team" = "Mod.Fine"'))
    assert plugin.registry.snapshot is before


def test_unloading_one_mod_leaves_a_tag_that_another_has_too(plugin, tmp_path):
    first, _ = [pgt.mount_tags(write_mod(tmp_path / n, "Mod.Shared", f"Mod.{n}")) for n in "AB"]
    first.unload()
    plugin.registry.reset()
    assert [tag.label for tag in gt.request("Mod").children] == ["B", "Shared"]


def test_a_missing_or_empty_mod_is_an_error(plugin, tmp_path):
    for path, message in ((tmp_path / "absent", "not found"), (tmp_path, "no tag files")):
        with pytest.raises(gt.RegistryError, match=message):
            pgt.mount_tags(path)
