"""Validating and flattening redirects."""

from __future__ import annotations

from collections.abc import Iterable

from gameplay_tags.errors import InvalidDefinitionError, Problem, RegistryError, place, quote
from gameplay_tags.limits import MAX_PROBLEMS, MAX_REDIRECTS
from gameplay_tags.tag import TagRedirect, name_fault, stable_id_of


class RedirectMap:
    """A valid set of redirects. It never changes: ``extended`` makes a new one."""

    __slots__ = ("by_id", "entries", "targets")

    def __init__(self) -> None:
        self.entries: dict[str, TagRedirect] = {}
        self.targets: dict[str, str] = {}
        """Each old name, and the end of its chain."""
        self.by_id: dict[int, str] = {}
        """Each old name, by its stable ID."""

    def extended(self, redirects: Iterable[TagRedirect]) -> RedirectMap:
        """These redirects and some more. Raises if any of them is bad."""
        result = RedirectMap()
        result.entries, result.by_id = dict(self.entries), dict(self.by_id)
        bad_names, problems, repeats = [], [], []
        for redirect in redirects:
            old, new, source, line = redirect
            if fault := name_fault(old) or name_fault(new):
                bad_names.append(Problem(source, line, fault))
            elif old == new:
                continue
            elif result.entries.setdefault(old, redirect) is not redirect:
                repeats.append(redirect)
            elif (twin := result.by_id.setdefault(stable_id_of(old), old)) != old:
                problems.append(Problem(source, line, same_id(old, twin)))
            if len(result.entries) > MAX_REDIRECTS:
                message = f"There are more than {MAX_REDIRECTS:,} redirects, which is the limit."
                raise RegistryError.at(source, line, message)
        if bad_names:
            raise InvalidDefinitionError.of(bad_names[:MAX_PROBLEMS])
        result._flatten()
        for old, new, source, line in repeats:
            if result.targets.get(new, new) != result.targets[old]:
                first = result.entries[old]
                message = (
                    f"{quote(old)} is redirected to {quote(new)}, but also to {quote(first.new)} "
                    f"({place(first.source, first.line)}). Keep one."
                )
                problems.append(Problem(source, line, message))
        if problems:
            raise RegistryError.of(problems[:MAX_PROBLEMS])
        return result

    def _flatten(self) -> None:
        for name, first in self.entries.items():
            chain: dict[str, None] = {}
            while name in self.entries and name not in self.targets:
                if name in chain:
                    shown = [*list(chain)[:8], "..."] if len(chain) > 8 else list(chain)
                    cycle = " -> ".join([*shown, name])
                    message = f"These redirects form a cycle: {cycle}. Remove one."
                    raise RegistryError.at(first.source, first.line, message)
                chain[name] = None
                name = self.entries[name].new
            self.targets.update(dict.fromkeys(chain, self.targets.get(name, name)))


def same_id(name: str, twin: str) -> str:
    """The message for two names that hash alike."""
    return f"{quote(name)} and {quote(twin)} have the same stable ID. Rename one."
