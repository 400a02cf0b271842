"""The registry: it builds a whole candidate from its sources, then publishes it in one step."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain

from gameplay_tags.callbacks import Failures, Listeners, Subscription, this_thread
from gameplay_tags.diagnostics import log
from gameplay_tags.errors import BakedDataError, RegistryError, UnknownReferenceError, quote
from gameplay_tags.formats import write_baked
from gameplay_tags.limits import MAX_ATTEMPTS
from gameplay_tags.registry.candidate import Candidate
from gameplay_tags.registry.declarations import declared_rows, referenced, reserved, write_lock
from gameplay_tags.registry.host import BakedTags, HostPlatform
from gameplay_tags.registry.layers import (
    Layer,
    as_redirect,
    baked_layer,
    collect,
    read_catalogs,
    read_host,
    too_many_entries,
)
from gameplay_tags.registry.redirects import RedirectMap
from gameplay_tags.registry.snapshot import Table, TagSnapshot
from gameplay_tags.registry.stats import RegistryStats
from gameplay_tags.tag import (
    GameplayTag,
    TagCatalog,
    TagDefinition,
    TagLike,
    TagRedirect,
    VocabularySource,
    meanings,
)


class TagRegistry(VocabularySource):
    """The set of tags that exist.

    A change that fails raises ``RegistryError``, and leaves it as it was. A new registry is empty.
    With ``declared=True`` it takes the tags that code has declared, and checks the code's
    references whenever it loads.

    >>> registry = TagRegistry()
    >>> registry.register("Event.Hit")
    >>> [tag.name for tag in registry.snapshot]
    ['Event', 'Event.Hit']
    """

    def __init__(self, *, declared: bool = False) -> None:
        self._declared = declared
        self._snapshot = TagSnapshot(Table(), RedirectMap(), 0, 0)
        self._layers: list[Layer] = []
        self._host: HostPlatform | None = None
        self._sealed = False
        self._listeners = Listeners()
        self._holds = 0
        self._announced = 0
        self._declarations_seen = 0
        self._catch_up()

    @property
    def snapshot(self) -> TagSnapshot:
        """The published tags. Reading takes no lock."""
        return self._snapshot

    @property
    def host(self) -> HostPlatform | None:
        """The engine that ``set_host`` gave it, if any."""
        return self._host

    def find(self, name: str) -> GameplayTag | None:
        """The tag with this name, through redirects, or None.

        A miss raises while the host is still loading its tags.
        """
        tag = self._snapshot.find(name)
        if tag is None:
            self.check_loaded(name)
        return tag

    def check_loaded(self, name: str) -> None:
        """Raise ``UnknownReferenceError`` if the host is still waiting for its tags.

        Args:
            name: The tag that was wanted, for the message.
        """
        if self._host is not None and self._host.is_loading():
            raise UnknownReferenceError(
                f"Cannot look up {quote(name)}: the gameplay tags have not loaded yet. "
                "Wait for them before play begins."
            )

    def register(self, tags: TagLike | TagDefinition | Iterable[TagLike | TagDefinition]) -> None:
        """Add tags at run time, all or none. Existing indices stay, and ``reset`` forgets them."""
        entries = [tags] if isinstance(tags, (str, GameplayTag, TagDefinition)) else tags
        layer = collect("dynamic", "register()", entries)
        with self._writing():
            if self._sealed:
                raise RegistryError.at(layer.name, 0, "The registry is sealed. Register earlier.")
            self._plan_growth(layer)()

    def add_redirects(
        self, redirects: Mapping[str, str] | Iterable[tuple[str, str] | TagRedirect]
    ) -> None:
        """Make old names resolve to new ones: all of the redirects, or none."""
        pairs = redirects.items() if isinstance(redirects, Mapping) else redirects
        layer = collect("redirects", "add_redirects()", map(as_redirect, pairs))
        with self._writing():
            self._plan_growth(layer)()

    def add_catalog(self, *catalogs: TagCatalog) -> None:
        """Add catalogs, which are read now and at each reload.

        Each replaces a catalog that has the same name.
        """
        added = read_catalogs("catalog", catalogs)
        names = {layer.name for layer in added}
        with self._writing():
            self._rebuild(
                self._replacing(lambda old: old.kind == "catalog" and old.name in names, added),
                check_references=False,
            )

    def remove_catalog(self, *catalogs: TagCatalog) -> None:
        """Undo ``add_catalog``. During play, the tags of the catalogs stay until ``reset``."""
        gone = set(map(id, catalogs))
        with self._writing():
            kept = [layer for layer in self._layers if id(layer.catalog) not in gone]
            if len(kept) < len(self._layers):
                self._rebuild(kept, check_references=False)

    def load_baked(self, data: bytes | BakedTags) -> None:
        """Load baked data, replacing any loaded before. Raises ``BakedDataError`` if corrupt."""
        layer = baked_layer(data if isinstance(data, BakedTags) else BakedTags(data))
        with self._writing():
            self._rebuild(self._replacing(lambda old: old.kind == "baked", [layer]))

    def bake(self) -> bytes:
        """The tags in the baked format. Redirects ship in a file beside it."""
        return write_baked(self._snapshot.rows())

    def reload(self) -> None:
        """Read every source again. During play, indices and removed tags stay until ``reset``."""
        self._reread(reset=False)

    def reset(self) -> None:
        """Drop tags added by ``register``, unseal, reload the sources, and renumber the indices."""
        self._reread(reset=True)

    def seal(self) -> None:
        """Refuse every new tag from now on."""
        with write_lock:
            self._sealed = True

    def set_host(self, host: HostPlatform | None, *, load: bool = True) -> None:
        """Load a host's sources in place of the last host's.

        With None, or with ``load=False``, only the host changes and the tags stay as they are.
        """
        if host is None or not load:
            self._host = host
            return
        added = read_host(host, with_baked=True)
        kinds = {layer.kind for layer in added}
        with self._writing():
            self._rebuild(
                self._replacing(lambda old: old.from_host or old.kind in kinds, added),
                check_references=not host.is_loading(),
            )
            self._host = host

    def stats(self) -> RegistryStats:
        """Counts, limits and hashes, without walking the registry."""
        now = self._snapshot
        return RegistryStats(
            now, len(now), len(now.redirects), now.generation, now.epoch, self._sealed
        )

    def subscribe(self, callback: Callable[[TagSnapshot], object]) -> Subscription:
        """Call ``callback(snapshot)`` after each change.

        If it fails, the error is logged and the change is kept.
        """
        return self._listeners.add(callback)

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Delay the listeners until the ``with`` block ends.

        Each is then called once, if anything changed.
        """
        with write_lock:
            self._holds += 1
        try:
            yield
        finally:
            with write_lock:
                self._holds -= 1
            self._announce()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with write_lock:
            yield
        self._announce()

    def _announce(self) -> None:
        with write_lock:
            snapshot = self._snapshot
            if self._holds or snapshot.generation == self._announced:
                return
            self._announced = snapshot.generation
        if self._listeners:
            dispatcher = this_thread.dispatcher
            for error in dispatcher.deliver(self._listeners.calls(snapshot)):
                log(logging.ERROR, "A registry listener failed.", error=error)
            dispatcher.finish(Failures())

    def _catch_up(self) -> None:
        """Add the tags that code declared while this registry was neither default nor current."""
        if self._declared and self._declarations_seen < len(declared_rows):
            with self._writing():
                rows = list(declared_rows)[self._declarations_seen :]
                self._plan_growth(Layer("declared", "declare()", rows))()
                self._declarations_seen += len(rows)

    def _replacing(self, is_stale: Callable[[Layer], bool], added: list[Layer]) -> list[Layer]:
        """The layers, with new ones where the stale ones were, so that merges keep their order."""
        kept = [layer for layer in self._layers if not is_stale(layer)]
        at = next((n for n, layer in enumerate(self._layers) if is_stale(layer)), len(kept))
        return [*kept[:at], *added, *kept[at:]]

    def _reread(self, *, reset: bool) -> None:
        # Sources are read outside the lock: a catalog may import a module that declares tags,
        # while another thread holds that module's import lock and waits for ours.
        self._catch_up()
        host, before = self._host, list(self._layers)
        catalogs = [old.catalog for old in before if old.catalog and old.kind == "catalog"]
        reread = {id(layer.catalog): layer for layer in read_catalogs("catalog", catalogs)}
        own_baked = any(old.kind == "baked" and not old.from_host for old in before)
        hosted = [] if host is None else read_host(host, with_baked=not own_baked)
        with self._writing():
            layers = self._replacing(lambda old: host is not None and old.from_host, hosted)
            self._rebuild(
                [
                    reread.get(id(layer.catalog), layer)
                    for layer in layers
                    if not (reset and layer.kind == "dynamic")
                ],
                check_references=not reset and not (host and host.is_loading()),
                reset=reset,
            )

    def _plan_growth(self, layer: Layer) -> Callable[[], None]:
        """Validate an addition, and return the step that publishes it, which cannot fail."""
        old = self._snapshot
        redirects = old._redirects.extended(layer.redirects) if layer.redirects else old._redirects
        redirected = len(redirects.entries) > len(old._redirects.entries)
        candidate = Candidate(old._table, redirects, is_current=self is meanings.registry)
        candidate.define(layer.rows)
        self._validate(candidate, sealed=self._sealed, redirected=redirected)

        def publish() -> None:
            rows = [row for row in layer.rows if not old._table.holds(row)]
            if rows or layer.redirects:
                self._layers.append(Layer(layer.kind, layer.name, rows, layer.redirects))
                candidate.commit(old.generation + 1)
                self._snapshot = TagSnapshot(old._table, redirects, old.generation + 1, old.epoch)

        return publish

    def _rebuild(
        self, layers: list[Layer], *, check_references: bool = True, reset: bool = False
    ) -> None:
        old, host = self._snapshot, self._host
        playing = not reset and host is not None and host.is_playing()
        if sum(len(layer.rows) for layer in layers) > MAX_ATTEMPTS:
            raise too_many_entries(max(layers, key=lambda layer: len(layer.rows)).name)
        redirects = RedirectMap().extended(chain.from_iterable(la.redirects for la in layers))
        candidate = Candidate(Table(), redirects, is_current=self is meanings.registry)
        try:
            candidate.define(chain.from_iterable(layer.rows for layer in layers))
            if check_references and self._declared:
                candidate.check_references(referenced.values())
            if playing:
                candidate.keep(old._table)
            self._validate(candidate, sealed=self._sealed and not reset, redirected=True)
        except RegistryError as error:
            baked = {layer.name for layer in layers if layer.kind == "baked"}
            if any(problem.source in baked for problem in error.problems):
                raise BakedDataError.of(error.problems) from None
            raise
        generation = old.generation + 1
        candidate.commit(generation, old._table.positions if playing else ())
        self._layers = layers
        self._sealed = self._sealed and not reset
        epoch = old.epoch if playing else old.epoch + 1
        self._snapshot = TagSnapshot(candidate.table, redirects, generation, epoch)
        same_meanings = playing and redirects.targets == old._redirects.targets
        if self is meanings.registry and not same_meanings:
            meanings.changed()
        log(logging.DEBUG, "Loaded %d tags, generation %d.", len(self._snapshot), generation)

    def _validate(self, candidate: Candidate, *, sealed: bool, redirected: bool) -> None:
        if sealed:
            for name in candidate.added:
                if name not in self._snapshot:
                    candidate.report_tag(name, f"Cannot add {quote(name)}: the registry is sealed.")
        candidate.check_ids()
        candidate.check_redirects(reserved if self._declared else {}, changed=redirected)
        candidate.raise_problems()
