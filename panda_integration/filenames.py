"""Finding and reading files through Panda3D's virtual file system."""

from os import PathLike, fspath
from pathlib import Path

from panda3d.core import Filename, StreamReader, SubfileInfo, VirtualFileSystem, get_model_path

from gameplay_tags.adapter import quote


def to_filename(path: str | PathLike[str]) -> Filename:
    """A Panda3D filename from one, or from a path of the operating system."""
    if isinstance(path, Filename):
        return Filename(path)
    filename = Filename.from_os_specific(fspath(path))
    filename.make_true_case()  # Windows takes any case, but the virtual file system does not.
    return filename


def find_file(path: str | PathLike[str], *, may_be_folder: bool = False) -> Filename | None:
    """The whole name of a file: as given, or else along the model path."""
    vfs, filename = VirtualFileSystem.get_global_ptr(), to_filename(path)
    is_there = vfs.exists if may_be_folder else vfs.is_regular_file
    if not is_there(filename):
        vfs.resolve_filename(filename, get_model_path().value)
    if not is_there(filename):
        return None
    filename.make_absolute(vfs.get_cwd())
    return filename


def on_disk(filename: Filename) -> Path:
    """Where a file really is, even in a folder that is mounted under another name."""
    file, place = VirtualFileSystem.get_global_ptr().get_file(filename), SubfileInfo()
    is_placed = file is not None and file.get_system_info(place)
    return Path((place.get_filename() if is_placed else filename).to_os_specific())


def not_found(subject: str) -> str:
    """A sentence for what ``find_file`` could not find."""
    searched = ", ".join(map(str, get_model_path().value.directories))
    return f"{subject} was not found, here or on the model path ({quote(searched)})."


def read_file(filename: Filename, limit: int) -> bytes | None:
    """Read a file until just past ``limit``, or return None if it cannot be opened.

    It is read as a stream, because a ``.pz`` file may inflate hugely.
    """
    vfs = VirtualFileSystem.get_global_ptr()
    stream = vfs.open_read_file(Filename.binary_filename(filename), True)
    if stream is None:
        return None
    try:
        reader, data = StreamReader(stream, False), bytearray()
        while len(data) <= limit and (chunk := reader.extract_bytes(1 << 16)):
            data += chunk
        return bytes(data)
    finally:
        vfs.close_read_file(stream)
