"""Copying actors' state: saves, forks, and the updates from an authority to its replicas."""

from gameplay_tags.abilities.state.catalog import Catalog, Definitions
from gameplay_tags.abilities.state.forks import (
    actors_missing_from,
    fork_world,
    restore_world,
    twin_in,
)
from gameplay_tags.abilities.state.loading import OnUnknown, load_actor_alone, load_world
from gameplay_tags.abilities.state.mirror import Mirror
from gameplay_tags.abilities.state.recording import UPDATE_SHAPE, Recorder, Update
from gameplay_tags.abilities.state.saving import save_actor_alone, save_world
from gameplay_tags.abilities.state.snapshots import discard_everything
