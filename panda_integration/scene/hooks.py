"""Everything that the plugin changes in Panda3D's classes."""

from contextlib import ExitStack

from panda_integration.scene.extensions import extend_node_path
from panda_integration.scene.flattening import hook_flattening
from panda_integration.scene.loading import hook_loading
from panda_integration.scene.moving import hook_moving
from panda_integration.scene.patches import Patches
from panda_integration.scene.rigs import hook_rigs
from panda_integration.scene.scene import Scene


def patch_engine(scene: Scene, undo: ExitStack) -> None:
    """Install every extension and hook. Closing ``undo`` restores what was there."""
    patches = Patches(undo)
    extend_node_path(patches)
    for hook in (hook_moving, hook_loading, hook_rigs, hook_flattening):
        hook(scene, patches)
