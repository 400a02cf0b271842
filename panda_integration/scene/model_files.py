"""Loading a model with all the tags that its file has."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, cast

from panda3d.core import (
    BamCache,
    BamWriter,
    DatagramOutputFile,
    DSearchPath,
    Filename,
    Loader,
    LoaderOptions,
    ModelPool,
    ModelRoot,
    NodePath,
    PandaNode,
    StringStream,
    VirtualFileSystem,
    get_model_path,
)

import gameplay_tags as gt
from gameplay_tags.adapter import KEY, split_names
from panda_integration.config import is_frozen
from panda_integration.gltf_files import SUFFIXES, names_in_gltf
from panda_integration.scene.actors import stored_text, tagged_nodes
from panda_integration.scene.graph import copy_without_hooks, name_of

_EGG_ENTRY = re.compile(rb'(?i:<Tag>)\s*"?%b"?\s*\{' % KEY.encode())
_EGG_REFERENCE = re.compile(rb'(?i:<File>)[^<>{}]*\{\s*(?:"([^"]*)"|([^\s{}"]+))')
_EGG_STRING_OR_COMMENT = re.compile(rb'(?P<string>"[^"]*")|(?<![^\s{}"])(?://.*|(?s:/\*.*?\*/))')
_load_without_hooks = Loader.load_sync


def load_afresh(file: Filename) -> PandaNode | None:
    """Load a model, bypassing every cache and creating no actors. None on failure."""
    options = LoaderOptions(LoaderOptions.LF_no_cache | LoaderOptions.LF_report_errors)
    model = _load_without_hooks(Loader.get_global_ptr(), file, options)
    if model is not None and _lacks_egg_groups(file, model):
        return _load_egg_with_every_group(file)
    return model


def encode_bam(model: PandaNode, relative_to: Filename) -> bytes:
    """A ``.bam`` file's bytes. ``write_bam_file`` may report success although the disk is full."""
    stream, output = StringStream(), DatagramOutputFile()
    output.open(stream, relative_to)  # Textures are named from this file's folder.
    output.write_header("pbj\0\n\r")
    writer = BamWriter(output)
    writer.init()
    writer.set_file_texture_mode(BamWriter.BTM_relative)
    if not writer.write_object(model):
        raise gt.GameplayTagError(f"Panda3D cannot write {model.name} as a .bam file.")
    writer.flush()
    return stream.data


def read_file(file: Filename) -> bytes:
    """A file of the virtual file system, unpacked."""
    return bytes(VirtualFileSystem.get_global_ptr().read_file(Filename.binary_filename(file), True))


def forget_cached(file: Filename) -> None:
    """Make the next load read the file itself."""
    ModelPool.release_model(file)
    _names_in_file.cache_clear()
    _scan_egg.cache_clear()
    cache = BamCache.get_global_ptr()
    if cache.cache_models and (record := cache.lookup(file, "bam")) is not None:
        Filename(cache.root, record.cache_filename).unlink()


def stored_names(model: PandaNode) -> list[tuple[str, tuple[str, ...]]]:
    """The name of each node that has persistent tags, with their names as they are spelt there."""
    texts = [(name_of(one), stored_text(one)) for one in tagged_nodes(NodePath.any_path(model))]
    return [(node, names) for node, text in texts if (names := tuple(sorted(split_names(text))))]


def file_of(model: PandaNode, asked_for: Any) -> Filename:
    """The file that a model was loaded from."""
    if isinstance(model, ModelRoot) and not model.fullpath.empty():
        return Filename(model.fullpath)
    file, vfs = Filename(asked_for), VirtualFileSystem.get_global_ptr()
    vfs.resolve_filename(file, get_model_path().value, "bam")
    file.make_absolute(vfs.get_cwd())
    return file


def is_gltf(file: Any) -> bool:
    return _unpacked_name(file).endswith(SUFFIXES)


def is_egg(file: Any) -> bool:
    return _unpacked_name(file).endswith(".egg")


def _unpacked_name(file: Any) -> str:
    return str(file).lower().removesuffix(".pz").removesuffix(".gz")


def as_shipped(file: Any) -> Any:
    """In a frozen game, what ``BuildApps`` made of a glTF file. Assimp would drop its tags."""
    if is_frozen() and is_gltf(file):
        converted = Filename(f"{Filename(file)}.bam")
        if VirtualFileSystem.get_global_ptr().resolve_filename(converted, get_model_path().value):
            return converted
    return file


def mend(model: PandaNode, file: Filename) -> None:
    """If a model lacks tags that its file has, reload it in place, bypassing the caches.

    Raises:
        GameplayTagError: A glTF model still lacks them.
    """
    if _lacks_gltf_tags(file, model):
        forget_cached(file)
        if (fresh := load_afresh(file)) is None or _lacks_gltf_tags(file, fresh):
            raise gt.GameplayTagError(f"{file.to_os_specific()}: {why_gltf_tags_are_lost()}")
    elif _lacks_egg_groups(file, model):
        fresh = _load_egg_with_every_group(file)
        if ModelPool.has_model(file):  # So that the next load need not do this again.
            ModelPool.add_model(file, cast(ModelRoot, copy_without_hooks(fresh)))
    else:
        return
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


def _lacks_gltf_tags(file: Filename, model: PandaNode) -> bool:
    expected = _names_in_file(str(file), _version_of(file)) if is_gltf(file) else None
    return bool(expected and expected.difference(*(names for _, names in stored_names(model))))


def _lacks_egg_groups(file: Filename, model: PandaNode) -> bool:
    expected = _count_egg_entries(file) if is_egg(file) else 0
    return expected > 0 and len(tagged_nodes(NodePath.any_path(model))) < expected


def _version_of(file: Filename) -> tuple[int, int] | None:
    source = VirtualFileSystem.get_global_ptr().get_file(file)
    return None if source is None else (source.get_timestamp(), source.get_file_size())


@lru_cache(maxsize=4096)
def _names_in_file(file: str, version: object) -> set[str]:
    return names_in_gltf(read_file(Filename(file))) if version else set()


@lru_cache(maxsize=4096)
def _scan_egg(file: str, version: object) -> tuple[int, Counter[str]]:
    """How many groups of this one file are tagged, and how often it includes each other file."""
    data = read_file(Filename(file)) if version else b""
    if KEY.encode() not in data and not _EGG_REFERENCE.search(data):
        return 0, Counter()
    data = _EGG_STRING_OR_COMMENT.sub(lambda found: found["string"] or b" ", data)
    entries = len(_EGG_ENTRY.findall(data))
    names = (quoted or bare for quoted, bare in _EGG_REFERENCE.findall(data))
    return entries, Counter(name.decode(errors="replace") for name in names)


def _count_egg_entries(file: Filename, including: tuple[Filename, ...] = ()) -> int:
    """How many tagged groups an egg file has, with those that its ``<File>`` entries bring in.

    Args:
        file: The egg file.
        including: The files through which it was reached. It may include one of them again.
    """
    entries, references = _scan_egg(str(file), _version_of(file))
    vfs, including = VirtualFileSystem.get_global_ptr(), (*including, file)
    for name, times in references.items():
        folders = DSearchPath(Filename(file.get_dirname() or "."))
        folders.append_path(get_model_path().value)
        if vfs.resolve_filename(inner := Filename(name), folders, "egg"):
            inner.make_absolute(vfs.get_cwd())
            if inner not in including:
                entries += times * _count_egg_entries(inner, including)
    return entries


def _load_egg_with_every_group(file: Filename) -> ModelRoot:
    # The egg loader drops an empty group at the origin, and merges one with a child that has the
    # same tags. It keeps any that is marked as a model.
    egg = import_module("panda3d.egg")  # By name, or every frozen game would carry it.
    data = egg.EggData()
    data.set_auto_resolve_externals(True)
    data.read(file)
    data.load_externals()
    unvisited = list(data.children)
    while unvisited:
        if not isinstance(group := unvisited.pop(), egg.EggGroupNode):  # A <File> becomes one too.
            continue
        unvisited += (children := list(group.children))
        is_tagged = isinstance(group, egg.EggGroup) and group.has_tag(KEY)
        if is_tagged and all(isinstance(child, egg.EggGroupNode) for child in children):
            group.set_model_flag(True)
    if not isinstance(model := egg.load_egg_data(data), ModelRoot):
        raise gt.GameplayTagError(f"{file.to_os_specific()}: Panda3D cannot load it.")
    model.name, model.fullpath = file.get_basename(), file
    return model
