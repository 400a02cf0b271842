"""Fitting Unreal's names and redirects to our rules, with a note for every change."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from gameplay_tags.authoring.sources.contents import Contents
from gameplay_tags.authoring.sources.unreal_redirects import sift_redirects
from gameplay_tags.errors import Problem, RegistryError, quote
from gameplay_tags.limits import MAX_NAME_LENGTH, MAX_PROBLEMS, MAX_SEGMENTS, MAX_TAGS
from gameplay_tags.registry import too_many_tags
from gameplay_tags.tag import TagRedirect, is_name_character, lineage, name_fault


def merge_and_repair(
    files: Iterable[Contents],
    existing: Collection[str] = (),
    existing_redirects: Mapping[str, str] | None = None,
) -> Contents:
    """Join files into one. ``existing`` names keep their spelling, and are never redirected."""
    whole, speller = Contents(), _Speller(existing)
    files, tags = list(files), set[str]()
    for file in files:
        whole.notes += file.notes
        for tag in file.definitions:
            if file.from_unreal and _is_empty_tag(tag.name):
                message = f"Skipped {quote(tag.name)}, which is how Unreal writes no tag."
                whole.notes.append(Problem(tag.source, tag.line, message))
                continue
            if file.from_unreal and name_fault(tag.name) and not any(map(str.isalnum, tag.name)):
                message = f"Skipped {quote(tag.name)}, which has no letter or digit."
                whole.notes.append(Problem(tag.source, tag.line, message))
                continue
            if file.from_unreal:
                tag = tag._replace(name=speller.spell(tag.name, tag.source, tag.line))
            if _is_within_limits(tag.name):
                tags.update(lineage(tag.name))
            if len(tags) > MAX_TAGS:
                raise too_many_tags(tag.source, tag.line)
            whole.definitions.append(tag)
    from_unreal: list[TagRedirect] = []
    for file in files:
        for old, new, source, line in file.redirects:
            if file.from_unreal and (_is_empty_tag(old) or _is_empty_tag(new)):
                message = f"Dropped the redirect from {quote(old)} to {quote(new)}: None is no tag."
                whole.notes.append(Problem(source, line, message))
                continue
            if file.from_unreal:
                old, new = speller.spell(old, source, line), speller.spell(new, source, line)
            listed = from_unreal if file.from_unreal else whole.redirects
            listed.append(TagRedirect(old, new, source, line))
    settled = {redirect.old: redirect.new for redirect in whole.redirects}
    settled |= existing_redirects or {}
    whole.redirects += sift_redirects(from_unreal, tags.union(existing), settled, whole.notes)
    if speller.problems:
        raise RegistryError.of(speller.problems[:MAX_PROBLEMS])
    whole.notes += speller.notes
    return whole


def _is_empty_tag(name: str) -> bool:
    return name.strip().lower() == "none"


def _is_within_limits(name: str) -> bool:
    # With room for the spaces that repair trims.
    return len(name) <= 2 * MAX_NAME_LENGTH and name.count(".") < MAX_SEGMENTS


class _Speller:
    """Gives each Unreal name one valid spelling. Unreal ignores case, so the first one wins."""

    def __init__(self, existing: Collection[str]) -> None:
        self.notes: list[Problem] = []
        self.problems: list[Problem] = []
        self._spellings = {name.lower(): name for name in sorted(existing, reverse=True)}
        self._existing = existing
        self._originals: dict[str, str] = {}

    def spell(self, original: str, source: str, line: int) -> str:
        if not _is_within_limits(original):
            return original  # Beyond repair. The registry names the limit.
        repair = name_fault(original) is not None
        name = before = ""
        segments = [segment for segment in original.split(".") if segment.strip()]
        for n, segment in enumerate(segments or [original]):
            dot = "." if n else ""
            before += dot + segment.strip()
            if repair and segments:
                segment = "".join(c if is_name_character(c) else "_" for c in segment.strip())
            name += dot + segment
            first = self._originals.setdefault(name.lower(), before)
            if first.lower() != before.lower():
                message = f"{quote(before)} and {quote(first)} would both become {quote(name)}."
                self.problems.append(Problem(source, line, f"{message} Rename one first."))
                return original
            if name not in self._existing:
                name = self._spellings.setdefault(name.lower(), name)
        if name != original:
            why = "to fit the naming rules" if repair else "as it was first spelt"
            message = f"Changed {quote(original)} to {quote(name)}, {why}."
            self.notes.append(Problem(source, line, message))
        return name
