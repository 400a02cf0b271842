"""The operating system's paths as Panda3D's filenames."""

from os import PathLike, fspath

from panda3d.core import Filename


def to_filename(path: str | PathLike[str]) -> Filename:
    """A Panda3D filename from one, or from a path of the operating system."""
    if isinstance(path, Filename):
        return Filename(path)
    filename = Filename.from_os_specific(fspath(path))
    filename.make_true_case()  # Windows takes any case, but the virtual file system does not.
    return filename
