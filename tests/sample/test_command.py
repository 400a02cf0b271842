import shutil

import pytest
from panda3d.core import Filename, PNMImage

from tests.vocabulary import ROOT

GAME = "-m", "sample_game"


def test_with_no_display_it_says_so_and_prints_what_was_refused_and_why(python):
    notice, _, rest = python(*GAME, "--frames", 300).partition("\n")
    assert "no display" in notice
    assert rest == python(*GAME, "--headless", "--frames", 300, "--dev")
    for line in ("fireball: allowed", "Needs Class.Mage", "Blocked by State.CrowdControl.Stunned"):
        assert line in rest


@pytest.mark.parametrize("crowd", [0, 200])
def test_one_seed_gives_the_same_output_in_every_process(python, crowd):
    def play(seed, hash_seed):
        options = "--headless", "--seed", seed, "--crowd", crowd, "--frames", 2500
        return python(*GAME, *options, PYTHONHASHSEED=hash_seed).partition("with seed")[2][3:]

    assert play(5, "1") == play(5, "2") != play(6, "1")


@pytest.mark.parametrize("options", [(), ("--editor",)])
def test_a_screenshot_needs_no_display(python, tmp_path, options):
    python(*GAME, "--screenshot", "shot.png", "--frames", 400, *options)
    image = PNMImage(Filename.from_os_specific(str(tmp_path / "shot.png")))
    colours = {tuple(image.get_xel(x, y)) for x in range(0, 1280, 9) for y in range(0, 720, 9)}
    assert (image.get_x_size(), image.has_alpha(), len(colours) > 100) == (1280, False, True)
    assert (image.get_xel(3, 360) != image.get_xel(1277, 3)) == bool(options)


def test_a_guest_plays_a_second_hero_and_another_build_is_refused(
    python, spawn, free_port, tmp_path
):
    host = spawn(*GAME, "--headless", "--host", free_port)
    assert host.stdout.readline().strip() == f"Hosting on 127.0.0.1:{free_port}"
    guest = spawn(*GAME, "--headless", "--join", free_port)
    drawn = spawn(*GAME, "--screenshot", "shot.png", "--join", free_port)
    other = shutil.copytree(ROOT / "sample_game", tmp_path / "other" / "sample_game")
    python("-m", "gameplay_tags", "add", "State.Flying", cwd=other)
    python(*GAME, "--headless", "--dev", "--join", free_port, cwd=other.parent, status=1)
    python(*GAME, "--headless", "--host", free_port, status=1)
    assert any("hero uses fireball: allowed" in line for line in guest.stdout)
    host.kill()
    *_, rates, farewell = guest.stdout.read().splitlines()
    assert "bytes a second" in rates
    assert (farewell, guest.wait(), drawn.wait()) == ("The connection was lost.", 0, 0)
