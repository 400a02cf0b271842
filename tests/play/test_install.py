import json
import logging
import zlib
from unittest.mock import Mock

import pytest
from direct.actor.Actor import Actor
from direct.showbase.Loader import Loader
from panda3d import core
from panda3d.core import Filename, NodePath

import gameplay_tags as gt
import panda_integration as pgt
from tests.vocabulary import STUNNED, bake


@pytest.fixture
def prc():
    pages = []
    yield lambda text: pages.append(core.load_prc_file_data("test", text))
    for page in pages:
        core.unload_prc_file(page)


@pytest.fixture
def baked(tmp_path):
    folder = tmp_path / "données du jeu"
    folder.mkdir()
    (folder / "GameplayTags.bytes").write_bytes(bake())
    (folder / "GameplayTags.redirects.toml").write_text('"Old.Dead" = "State.Dead"\n')
    return folder / "GameplayTags.bytes"


@pytest.fixture
def project(tmp_path):
    def save(*names, text=None):
        (tmp_path / "tags").mkdir(exist_ok=True)
        text = text or json.dumps({"tags": {name: {} for name in names}})
        (tmp_path / "tags" / "game.json").write_text(text)

    save("State.Dead")
    return save


@pytest.mark.parametrize(
    "spell", [str, lambda path: path, lambda p: Filename.from_os_specific(str(p))]
)
def test_a_plain_file_loads_with_the_redirects_beside_it(showbase, baked, spell):
    pgt.install(showbase, baked=spell(baked))
    assert gt.request("Old.Dead").name == "State.Dead"


def test_a_file_named_by_prc_is_found_on_the_model_path(showbase, baked, prc):
    folder = Filename.from_os_specific(str(baked.parent))
    prc(f"model-path {folder}\ngameplay-tags-baked-file GameplayTags.bytes")
    pgt.install(showbase)
    assert gt.request("Old.Dead").is_registered


def test_a_compressed_file_loads(showbase, baked):
    baked.with_suffix(".bytes.pz").write_bytes(zlib.compress(baked.read_bytes()))
    baked.unlink()
    pgt.install(showbase, baked=baked.with_suffix(".bytes.pz"))
    assert gt.request("Old.Dead").is_registered


def test_a_mounted_multifile_loads(showbase, baked, prc, tmp_path):
    archive, vfs = core.Multifile(), core.VirtualFileSystem.get_global_ptr()
    archive.open_read_write(Filename.from_os_specific(str(tmp_path / "game.mf")))
    for path in baked.parent.iterdir():
        archive.add_subfile(path.name, Filename.binary_filename(Filename(path)), 6)
    archive.flush()
    assert vfs.mount(archive, "/packed", vfs.MF_read_only)
    try:
        prc("model-path /packed")
        pgt.install(showbase, baked="GameplayTags.bytes")
    finally:
        vfs.unmount(archive)
    assert gt.request("Old.Dead").is_registered


@pytest.mark.parametrize("data", [None, b"", bake()[:-1]])
def test_missing_or_corrupt_data_stops_start_up_and_installs_nothing(showbase, tmp_path, data):
    if data is not None:
        (tmp_path / "tags.bytes").write_bytes(data)
    with pytest.raises(gt.BakedDataError, match=r'tags\.bytes: .*Run "gameplay-tags bake"'):
        pgt.install(showbase, baked=tmp_path / "tags.bytes")
    assert "gameplay_tags" not in NodePath.DtoolClassDict
    assert pgt.install(showbase, baked=bake()).is_loaded


def test_uninstall_removes_only_what_was_installed(showbase, step):
    logger, mine = logging.getLogger("gameplay_tags"), logging.NullHandler()

    def engine():
        tasks = sorted(task.name for task in showbase.task_mgr.mgr.get_tasks())
        classes = [*(one for one in vars(core).values() if isinstance(one, type)), Loader, Actor]
        return [dict(vars(one)) for one in classes], tasks, logger.level

    before = engine()
    plugin = pgt.install(showbase, baked=bake())
    logger.addHandler(mine)
    node = showbase.render.attach_new_node("orc")
    node.add_gameplay_tag(STUNNED)
    with pytest.raises(gt.GameplayTagError, match="already installed"):
        pgt.install(showbase, baked=bake())
    plugin.uninstall()
    plugin.uninstall()
    assert engine() == before
    assert (logger.handlers, gt.current_registry().host) == ([mine], None)
    logger.removeHandler(mine)
    assert not hasattr(node, "gameplay_tags")
    assert pgt.try_get_tags(node) is None
    with pytest.raises(gt.GameplayTagError, match="install"):
        pgt.tags_of(node)


def test_play_lasts_from_install_to_uninstall(plugin):
    plugin.registry.load_baked(bake("Another"))
    assert gt.request(STUNNED).is_registered
    plugin.uninstall()
    plugin.registry.reload()
    assert gt.try_request(STUNNED) is None


def test_the_log_reaches_the_notify_category_even_for_errors(plugin, capfd):
    logging.getLogger("gameplay_tags").error("No %s", "way")
    assert ":gameplay_tags(error): No way" in capfd.readouterr().err


def test_tags_can_arrive_later(showbase, step):
    download, events = core.AsyncFuture(), []
    showbase.render.attach_new_node("early").set_tag("gameplay_tags", "Team.Enemy")
    plugin = pgt.install(showbase, baked=download)
    showbase.accept(pgt.LOADED_EVENT, lambda: events.append(len(pgt.find_actors("Team"))))
    step(3)
    for lookup in (gt.request, gt.try_request):
        with pytest.raises(gt.UnknownTagError, match="not loaded yet"):
            lookup(STUNNED)
    assert (plugin.is_loaded, events) == (False, [])
    download.set_result(bake())
    step(3)
    assert (plugin.is_loaded, events) == (True, [1])


def test_corrupt_tags_that_arrive_later_stop_the_game(showbase, step):
    async def download():
        return b"<html>"

    pgt.install(showbase, baked=download())
    with pytest.raises(gt.BakedDataError, match="signature"):
        step(3)


def test_development_mode_reloads_on_save(showbase, step, project, tmp_path):
    pgt.install(showbase, project=tmp_path)
    dead, node = gt.request("State.Dead"), showbase.render.attach_new_node("orc")
    node.add_gameplay_tag(dead)
    project("A.First", "State.Dead")
    (tmp_path / "tags" / "more.json").write_text('{"tags": {"More": {}}}')
    step(2)
    assert gt.request("A.First").runtime_index > dead.runtime_index
    assert pgt.find_actors("State & !More") == [node]


def test_a_broken_edit_logs_its_line_and_keeps_the_last_good_tags(
    showbase, step, project, tmp_path, caplog
):
    pgt.install(showbase, project=tmp_path)
    project(text='{"tags": {\n"Bad Name": {}}}')
    step(10)
    assert caplog.text.count('tags/game.json:2: "Bad Name" has a space') == 1
    assert gt.request("State.Dead").is_registered
    project("Mended")
    step(2)
    assert gt.request("Mended").is_registered


def test_a_file_that_could_not_be_read_is_tried_again(
    showbase, step, project, tmp_path, monkeypatch
):
    pgt.install(showbase, project=tmp_path)
    project("State.Dead", "Saved")
    with monkeypatch.context() as patch:
        patch.setattr("builtins.open", Mock(side_effect=PermissionError(13, "In use")))
        step(3)
    assert gt.try_request("Saved") is None
    step(40)
    assert gt.request("Saved").is_registered


def test_development_mode_never_starts_empty(showbase, tmp_path):
    with pytest.raises(gt.GameplayTagError, match="gameplay-tags init"):
        pgt.install(showbase, project=tmp_path)
    (tmp_path / "pyproject.toml").write_text("[tool.gameplay-tags]\n")
    with pytest.raises(gt.GameplayTagError, match="gameplay-tags add"):
        pgt.install(showbase, project=tmp_path)


def test_development_mode_names_dropped_actors_that_their_owners_keep(
    showbase, step, project, tmp_path, caplog
):
    pgt.install(showbase, project=tmp_path)
    level = showbase.render.attach_new_node("level")
    for name in ("orc", "troll"):
        node = level.attach_new_node(name)
        pgt.tags_of(node, owner=[node])
    node.stash()
    level.get_children().detach()
    step(seconds=4)
    assert caplog.text == ""
    step(seconds=8)
    assert (caplog.text.count("abilities: orc. "), "troll" in caplog.text) == (1, False)


def test_the_fixtures_find_a_project_in_a_folder_that_a_prc_line_cannot_name(python, tmp_path):
    root = tmp_path / "game #2 $HOME"
    (root / "tags").mkdir(parents=True)
    (root / "tags" / "game.json").write_text('{"tags": {"Odd": {}}}')
    (root / "rock.egg").write_text("<Group> rock { <Tag> gameplay_tags { Odd } }")
    (root / "test_game.py").write_text(
        "import panda_integration as pgt\n"
        "def test(showbase):\n"
        "    pgt.install(showbase)\n"
        "    assert pgt.find_actors('Odd', under=showbase.loader.load_model('rock.egg'))\n"
    )
    assert "1 passed" in python("-m", "pytest", "-p", "panda_integration.testing", root)


def test_the_project_is_found_from_the_main_script(python, project, tmp_path):
    (tmp_path / "main.py").write_text(
        "from direct.showbase.ShowBase import ShowBase\n"
        "import gameplay_tags as gt, panda_integration as pgt, sys\n"
        "pgt.install(ShowBase(windowType='none'))\n"
        "print(gt.request('State.Dead'), {'click', 'filelock', 'openpyxl'} & set(sys.modules))\n"
    )
    assert python(tmp_path / "main.py", cwd=tmp_path.parent).strip() == "State.Dead set()"
