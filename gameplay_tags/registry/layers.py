"""Reading sources into the layers from which a registry is built."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, NamedTuple, TypeAlias

from gameplay_tags.errors import ArgumentTypeError, Problem, RegistryError
from gameplay_tags.formats import folder_catalogs, read_baked
from gameplay_tags.limits import MAX_ATTEMPTS, MAX_PROBLEMS
from gameplay_tags.registry.host import BakedTags, HostPlatform
from gameplay_tags.tag import GameplayTag, Row, TagCatalog, TagDefinition, TagRedirect, name_of

Kind: TypeAlias = Literal["catalog", "declared", "project", "baked", "dynamic", "redirects"]


class Layer(NamedTuple):
    """What one source gave when it was last read. Earlier layers win a merge."""

    kind: Kind
    name: str
    rows: Sequence[Row] = ()
    redirects: Sequence[TagRedirect] = ()
    catalog: TagCatalog | None = None
    from_host: bool = False


def too_many_entries(source: str) -> RegistryError:
    message = f"There are more than {MAX_ATTEMPTS:,} entries to register, which is the limit."
    return RegistryError.at(source, 0, message)


def collect(kind: Kind, source: str, entries: Iterable[object], room: int = MAX_ATTEMPTS) -> Layer:
    """Read a user's iterable, which may be endless, and give each entry its source."""
    rows: list[Row] = []
    redirects: list[TagRedirect] = []
    for entry in islice(entries, room + 1):
        if type(entry) is str:
            rows.append((entry, "", 0, source, 0))
        elif isinstance(entry, TagDefinition):
            name, description, flags, origin, line = entry
            rows.append((_plain_name(name), description, flags, origin or source, line))
        elif isinstance(entry, TagRedirect):
            old, new = _plain_name(entry.old), _plain_name(entry.new)
            redirects.append(TagRedirect(old, new, entry.source or source, entry.line))
        elif isinstance(entry, (str, GameplayTag)):
            rows.append((_plain_name(entry), "", 0, source, 0))
        else:
            raise ArgumentTypeError(
                f"{source}: expected a name or a TagDefinition, not {type(entry).__name__}."
            )
    if len(rows) + len(redirects) > room:
        raise too_many_entries(source)
    return Layer(kind, source, rows, redirects)


def as_redirect(pair: object) -> TagRedirect:
    if not isinstance(pair, (tuple, list)):
        raise ArgumentTypeError(f"A redirect is a pair of names, not {type(pair).__name__}.")
    return TagRedirect(*pair)


def _plain_name(name: object) -> str:
    return str.__str__(name_of(name))  # A StrEnum member becomes its plain text.


def read_catalogs(kind: Kind, catalogs: Iterable[TagCatalog]) -> list[Layer]:
    """Read every catalog, so that one error can list the problems of them all."""
    layers = []
    problems: list[Problem] = []
    room = MAX_ATTEMPTS
    for catalog in catalogs:
        if not hasattr(catalog, "name") or not hasattr(catalog, "definitions"):
            raise ArgumentTypeError(
                f"A catalog has a name and definitions(). {catalog!r} does not."
            )
        try:
            layer = collect(kind, catalog.name, catalog.definitions(), room)
        except RegistryError as error:
            problems += error.problems or [Problem(catalog.name, 0, str(error))]
            continue
        room -= len(layer.rows)
        layers.append(layer._replace(catalog=catalog, from_host=kind == "project"))
    if problems:
        raise RegistryError.of(problems[:MAX_PROBLEMS])
    return layers


def baked_layer(baked: BakedTags, *, from_host: bool = False) -> Layer:
    rows = read_baked(baked.data, baked.source)
    return Layer("baked", baked.source, rows, baked.redirects, from_host=from_host)


def read_host(host: HostPlatform, *, with_baked: bool) -> list[Layer]:
    """Read everything that a host provides."""
    catalogs = list(host.project_sources())
    if (folder := host.settings_folder()) is not None:
        catalogs[:0] = folder_catalogs(folder)
    layers = read_catalogs("project", catalogs)
    if with_baked and (baked := host.read_baked()) is not None:
        layers.append(baked_layer(baked, from_host=True))
    return layers
