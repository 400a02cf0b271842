"""Starting Panda3D in a window, off screen, or with no picture at all."""

import os
import sys
from contextlib import suppress

from direct.showbase.ShowBase import ShowBase
from panda3d.core import Filename, PNMImage, load_prc_file_data

_SETTINGS = """
window-title Gameplay tags arena
win-size 1280 720
audio-library-name null
notify-level-device fatal
print-pipe-types false
text-pixels-per-unit 48
text-minfilter linear
"""
_OFFSCREEN = "load-display p3tinydisplay TinyOffscreenGraphicsPipe"


def start(*, window: bool, offscreen: bool) -> ShowBase:
    """Create the ShowBase. If a window cannot be opened, it runs without one."""
    load_prc_file_data("sample game", _SETTINGS)
    if offscreen:
        load_prc_file_data("software renderer", _OFFSCREEN)
        base = ShowBase(windowType="offscreen")
        base.win.set_active(False)  # Only the last frame is worth the software renderer's time.
        return base
    # With no DISPLAY, Panda3D would try :0, which may be someone else's.
    if window and (sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY")):
        with suppress(Exception):  # Panda3D raises no narrower type.
            return ShowBase()
    return ShowBase(windowType="none")


def save_screenshot(base: ShowBase, path: str) -> None:
    image = PNMImage()
    base.win.set_active(True)
    base.graphics_engine.render_frame()
    base.win.get_screenshot(image)
    image.remove_alpha()  # The background would be transparent.
    if not image.write(Filename.from_os_specific(path)):
        raise OSError(f"Cannot write {path}. Name a .png or .jpg file in a folder that exists.")
