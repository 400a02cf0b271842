"""The default and the current registry, and how code declares tags into them."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from .. import active
from ..definitions import TagFlags, TagReference
from ..errors import RegistryError, quote
from ..host import HostPlatform
from ..names import check_name, lineage
from ..tag import GameplayTag, intern_unconfirmed, interned
from . import natives
from .candidate import details_fault
from .layers import Layer
from .natives import write_lock
from .registry import TagRegistry

_default = active.registry = TagRegistry(declared=True)


def current_registry() -> TagRegistry:
    """The registry in which names resolve."""
    return active.registry


@contextmanager
def use_registry(registry: TagRegistry) -> Iterator[TagRegistry]:
    """Make a registry current, for the whole process, until the block ends. For tests and tools."""
    previous = active.registry
    registry._catch_up()
    try:
        active.registry = registry
        active.forget_bindings()
        yield registry
    finally:
        active.registry = previous
        active.forget_bindings()
        previous._catch_up()


def use_host(host: HostPlatform | None) -> None:
    """Give the current registry a host and load its tags, or with None take the host away."""
    active.registry.set_host(host)


def declare(name: str, description: str = "", flags: TagFlags = TagFlags.NONE) -> GameplayTag:
    """Define a tag in code, as a module constant. It works before or after start-up."""
    name = check_name(name)
    source, line = _caller()
    if fault := details_fault(name, description, flags):
        raise RegistryError.at(source, line, fault)
    row = (name, description, flags, source, line)
    with write_lock:
        registries = _followers()
        if row not in natives.declarations:
            layer = Layer("native", source, [row])
            # Both registries must accept the tag before either gets it. The second is then planned
            # again, so that it finds the handles which the first has interned.
            for registry in registries[1:]:
                registry._plan_growth(layer)
            for registry in registries:
                registry._plan_growth(layer)()
            natives.declarations[row] = None
    for registry in registries:
        registry._announce()
    return interned[name]


def reference(name: str) -> GameplayTag:
    """A module constant for a tag that is defined elsewhere.

    It is checked when the tags load. One made later raises at its first use if it is misspelt.
    """
    name = check_name(name)
    entry = TagReference(name, *_caller())
    with write_lock:
        names = list(lineage(name))
        for registry in _followers():
            for old in names:
                if new := registry.snapshot.redirects.get(old):
                    message = f"{quote(old)} was renamed to {quote(new)}. Use the new name."
                    raise RegistryError.at(entry.source, entry.line, message)
        natives.references.setdefault(name, entry)
        for reserved in names:
            natives.reserved.setdefault(reserved, entry)
        return intern_unconfirmed(name)


def _followers() -> list[TagRegistry]:
    current = active.registry
    return [_default, current] if current._declared and current is not _default else [_default]


def _caller() -> tuple[str, int]:
    frame = sys._getframe(2)
    return frame.f_code.co_filename, frame.f_lineno
