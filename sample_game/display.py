"""Starting Panda3D in a window, off screen, or with no picture at all."""

from __future__ import annotations

import os
import sys

from direct.showbase.ShowBase import ShowBase
from panda3d.core import Filename, PNMImage, load_prc_file_data

_SETTINGS = """
window-title Gameplay tags arena
win-size 1280 720
audio-library-name null
notify-level-device fatal
notify-level-ClientRepository error
print-pipe-types false
text-pixels-per-unit 48
text-minfilter linear
"""
_OFFSCREEN = "load-display p3tinydisplay TinyOffscreenGraphicsPipe"


def start(*, window: bool, offscreen: bool) -> ShowBase:
    """If a window is wanted and cannot be had, the ShowBase has none."""
    load_prc_file_data("sample game", _SETTINGS)
    if offscreen:
        load_prc_file_data("software renderer", _OFFSCREEN)
        return ShowBase(windowType="offscreen")
    # With no DISPLAY, Panda3D would try :0, which may be someone else's.
    if window and (sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY")):
        try:
            return ShowBase()
        except Exception:  # Panda3D raises no narrower type.
            pass
    return ShowBase(windowType="none")


def save_screenshot(base: ShowBase, path: str) -> None:
    image = PNMImage()
    base.graphics_engine.render_frame()
    base.win.get_screenshot(image)
    image.remove_alpha()  # The background would be transparent.
    if not image.write(Filename.from_os_specific(path)):
        raise OSError(f"Cannot write {path}. Name a .png or .jpg file in a folder that exists.")
