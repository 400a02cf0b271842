"""Everything that the plugin changes in Panda3D's classes."""

from contextlib import ExitStack

from .extensions import extend_node_path
from .flattening import hook_flattening
from .loading import hook_loading
from .moving import hook_moving
from .patches import Patches
from .rigs import hook_rigs
from .scene import Scene


def patch_engine(scene: Scene, undo: ExitStack) -> None:
    """Install every extension and hook. Closing ``undo`` restores what was there."""
    patches = Patches(undo)
    extend_node_path(patches)
    for hook in (hook_moving, hook_loading, hook_rigs, hook_flattening):
        hook(scene, patches)
