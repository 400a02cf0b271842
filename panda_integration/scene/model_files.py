"""Loading a model with all the tags that its file has."""

from __future__ import annotations

from functools import lru_cache
from importlib.util import find_spec
from typing import Any

from panda3d.core import (
    BamCache,
    Filename,
    Loader,
    LoaderOptions,
    ModelPool,
    ModelRoot,
    NodePath,
    PandaNode,
    VirtualFileSystem,
    get_model_path,
)

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, split_names

from ..config import is_frozen
from ..gltf_files import SUFFIXES, names_in_gltf
from .persistent import tagged_nodes

_load_without_hooks = Loader.load_sync


def load_afresh(file: Filename) -> PandaNode | None:
    """A model as its file has it: past every cache, and with no actors made. None on failure."""
    options = LoaderOptions(LoaderOptions.LF_no_cache | LoaderOptions.LF_report_errors)
    return _load_without_hooks(Loader.get_global_ptr(), file, options)


def names_in(model: PandaNode) -> set[str]:
    """The names among a model's persistent tags, as they are spelt there."""
    nodes = tagged_nodes(NodePath.any_path(model))
    return {name for node in nodes for name in split_names(node.get_tag(KEY))}


def file_of(model: PandaNode, asked_for: Any) -> Filename:
    """The file that a model was loaded from."""
    if isinstance(model, ModelRoot) and not model.fullpath.empty():
        return Filename(model.fullpath)
    file, vfs = Filename(asked_for), VirtualFileSystem.get_global_ptr()
    vfs.resolve_filename(file, get_model_path().value, "bam")
    file.make_absolute(vfs.get_cwd())
    return file


def is_gltf(file: Any) -> bool:
    return str(file).lower().removesuffix(".pz").removesuffix(".gz").endswith(SUFFIXES)


def as_shipped(file: Any) -> Any:
    """In a frozen game, what ``BuildApps`` made of a glTF file. Assimp would drop its tags."""
    if is_frozen() and is_gltf(file):
        converted = Filename(f"{Filename(file)}.bam")
        if VirtualFileSystem.get_global_ptr().resolve_filename(converted, get_model_path().value):
            return converted
    return file


def mend_gltf(model: PandaNode, file: Filename) -> None:
    """If a glTF model lacks tags that its file has, load it again in place, past the caches.

    Raises:
        GameplayTagError: It still lacks them.
    """
    source = VirtualFileSystem.get_global_ptr().get_file(file) if is_gltf(file) else None
    if source is None:
        return
    expected = _names_in_file(str(file), source.get_timestamp(), source.get_file_size())
    if not expected or expected <= names_in(model):
        return
    fresh = load_afresh(file)
    if fresh is None or not expected <= names_in(fresh):
        raise gt.GameplayTagError(f"{file.to_os_specific()}: {why_gltf_tags_are_lost()}")
    ModelPool.release_model(file)
    _cache_on_disk(fresh, file)
    model.remove_all_children()
    model.steal_children(fresh)
    model.set_transform(fresh.get_transform())
    model.set_state(fresh.get_state())


def why_gltf_tags_are_lost() -> str:
    if is_frozen():
        return "Its gameplay tags were not loaded. Ship it with BuildApps, which converts it."
    if find_spec("gltf") is None:
        return 'Only panda3d-gltf reads its gameplay tags. Run "pip install panda3d-gltf".'
    return (
        "Its gameplay tags were not all loaded. Check that panda3d-gltf, and not Assimp, loads "
        "it, and that no tagged object is an armature with nothing in it."
    )


@lru_cache(maxsize=4096)
def _names_in_file(file: str, _timestamp: int, _size: int) -> set[str]:
    return names_in_gltf(VirtualFileSystem.get_global_ptr().read_file(Filename(file), True))


def _cache_on_disk(model: PandaNode, file: Filename) -> None:
    cache = BamCache.get_global_ptr()
    if cache.cache_models and (record := cache.lookup(file, "bam")) is not None:
        record.clear_dependent_files()
        record.add_dependent_file(file)
        record.set_data(model)
        cache.store(record)
