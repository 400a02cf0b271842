"""Adding and wrapping the methods of Panda3D's classes, in a way that can be undone."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from functools import update_wrapper
from typing import Any, TypeAlias

Method: TypeAlias = Callable[..., Any]


class Patches:
    """Changes to classes, which closing ``undo`` takes back."""

    def __init__(self, undo: ExitStack) -> None:
        self._undo = undo

    def add(self, owner: type, name: str, member: object) -> None:
        self._undo.callback(_take_back, owner, name, member, vars(owner).get(name))
        _put(owner, name, member)

    def wrap(self, owner: type, name: str, wrap: Callable[[Method], Method]) -> None:
        """Replace a method with what ``wrap`` makes of it, in snake case and in camel case."""
        first, *rest = name.split("_")
        camel_case = first + "".join(map(str.title, rest))
        for spelling in {name} if name.startswith("_") else {name, camel_case}:
            old = getattr(owner, spelling)
            new = update_wrapper(wrap(old), old)
            is_static = isinstance(vars(owner).get(spelling), staticmethod)
            self.add(owner, spelling, staticmethod(new) if is_static else new)


def _take_back(owner: type, name: str, ours: object, old: object) -> None:
    # If another library has since wrapped our wrapper, leave both. Ours then only forwards calls.
    if vars(owner).get(name) is ours:
        _put(owner, name, old)


def _put(owner: type, name: str, member: object) -> None:
    """Set a member or, if it is None, delete it."""
    if (members := vars(owner).get("DtoolClassDict")) is None:
        if member is None:
            delattr(owner, name)
        else:
            setattr(owner, name, member)
        return
    if member is None:
        del members[name]
    else:
        members[name] = member
    # Writing to DtoolClassDict goes behind the back of the interpreter's method caches.
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(owner))
