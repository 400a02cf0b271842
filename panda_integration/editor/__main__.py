"""The editor in a window of its own, for ``gameplay-tags edit``."""

import os
import sys
from typing import Any

from direct.showbase.ShowBase import ShowBase
from panda3d.core import load_prc_file_data

import gameplay_tags as gt
from panda_integration.editor.window import EditorWindow
from panda_integration.plugin import PandaHost, SourceWatcher, open_project


def main() -> None:
    # With no DISPLAY, Panda3D would try :0, which may be someone else's.
    if sys.platform not in ("win32", "darwin") and not os.environ.get("DISPLAY"):
        raise gt.GameplayTagError(
            'The editor needs a display. Without one, use "gameplay-tags list".'
        )
    sources, host = SourceWatcher(open_project("."), gt.current_registry()), PandaHost()
    host.sources = sources.read_sources
    gt.use_host(host)
    settings = "win-size 900 720\naudio-library-name null\nnotify-level-device fatal"
    load_prc_file_data("editor", f"window-title Gameplay tags\nprint-pipe-types false\n{settings}")
    try:
        base = ShowBase()
    except Exception as error:  # Panda3D raises no narrower type.
        raise gt.GameplayTagError(f"The editor cannot open a window: {error}") from error

    def poll(task: Any) -> Any:
        sources.poll()
        return task.cont

    base.task_mgr.add(poll, "watch the tag sources")
    EditorWindow(base, sources, None).open()
    base.run()


main()
