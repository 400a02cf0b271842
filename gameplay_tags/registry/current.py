"""The default and the current registry, and how code declares tags into them."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from gameplay_tags.errors import RegistryError, quote
from gameplay_tags.registry.candidate import details_fault
from gameplay_tags.registry.declarations import declared_rows, referenced, reserved, write_lock
from gameplay_tags.registry.host import HostPlatform
from gameplay_tags.registry.layers import Layer
from gameplay_tags.registry.registry import TagRegistry
from gameplay_tags.tag import (
    GameplayTag,
    TagFlags,
    TagReference,
    check_name,
    intern_unconfirmed,
    lineage,
    meanings,
    request,
)

_default = TagRegistry(declared=True)


def current_registry() -> TagRegistry:
    """The registry in which names resolve."""
    if not isinstance(registry := meanings.registry, TagRegistry):
        meanings.use(registry := _default)
    return registry


@contextmanager
def use_registry(registry: TagRegistry) -> Iterator[TagRegistry]:
    """Make a registry current, for the whole process, until the block ends. For tests and tools."""
    previous = current_registry()
    registry._catch_up()
    try:
        meanings.use(registry)
        yield registry
    finally:
        meanings.use(previous)
        previous._catch_up()


def use_host(host: HostPlatform | None) -> None:
    """Set the current registry's host and load its tags. None removes the host."""
    current_registry().set_host(host)


def declare(name: str, description: str = "", flags: TagFlags = TagFlags.NONE) -> GameplayTag:
    """Define a tag in code, as a module constant. It works before or after start-up.

    Args:
        name: Such as ``State.Stunned``. Its parents come with it.
        description: What it means, for editors.
        flags: Hints for editors.

    Raises:
        InvalidTagNameError: The name breaks the naming rules.
        RegistryError: The name is redirected, or the registry is sealed or full.
    """
    name = check_name(name)
    source, line = _caller()
    if fault := details_fault(name, description, flags):
        raise RegistryError.at(source, line, fault)
    row = (name, description, flags, source, line)
    with write_lock:
        registries = list(dict.fromkeys([_default, current_registry()]))
        layer = Layer("declared", source, [row])
        # Both registries must accept the tag before either gets it. The second is then planned
        # again, so that it finds the handles which the first has interned.
        for registry in registries[1:]:
            registry._plan_growth(layer)
        for registry in registries:
            registry._plan_growth(layer)()
        declared_rows[row] = None
    for registry in registries:
        registry._announce()
    return request(name)


def reference(name: str) -> GameplayTag:
    """Get a tag by name for a module constant, even before the source that defines it loads.

    The name is checked when the tags load. If they have loaded already, a misspelt name raises at
    its first use.

    Raises:
        InvalidTagNameError: The name breaks the naming rules.
        RegistryError: The tag has been renamed.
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
        referenced.setdefault(name, entry)
        for name_or_parent in names:
            reserved.setdefault(name_or_parent, entry)
        return intern_unconfirmed(name)


def _followers() -> list[TagRegistry]:
    current = current_registry()
    return [_default, current] if current._declared and current is not _default else [_default]


def _caller() -> tuple[str, int]:
    frame = sys._getframe(2)
    return frame.f_code.co_filename, frame.f_lineno
