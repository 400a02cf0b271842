"""Everything that the plugin changes in Panda3D's classes.

For a subtree with no actor, a wrapper calls the engine's method with the same arguments, and keeps
no reference to any node. Games subclass ``NodePath`` and reuse its names, so a wrapper calls
``NodePath.node(self)``, never ``self.node()``.
"""

from contextlib import ExitStack

from panda_integration.scene.hooks.async_flattening import hook_async_flattening
from panda_integration.scene.hooks.extensions import extend_node_path
from panda_integration.scene.hooks.flattening import hook_flattening
from panda_integration.scene.hooks.loading import hook_loading
from panda_integration.scene.hooks.moving import hook_moving
from panda_integration.scene.hooks.patches import Patches
from panda_integration.scene.hooks.rigs import hook_rigs
from panda_integration.scene.scene import Scene


def patch_engine(scene: Scene, undo: ExitStack) -> None:
    """Install every extension and hook. Closing ``undo`` restores what was there."""
    patches = Patches(undo)
    extend_node_path(patches)
    for hook in (hook_moving, hook_loading, hook_rigs, hook_flattening, hook_async_flattening):
        hook(scene, patches)
