"""Which dismissals count in a review, and which of those still hold."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from moot.evidence.changes import starting_point
from moot.evidence.dismissals.code import Files, digest_of
from moot.evidence.dismissals.entries import Entry, entries_in, in_git, on_disk
from moot.evidence.git import Repository
from moot.evidence.items import shown
from moot.evidence.secrets import mask_secrets
from moot.judging.excerpts import starts_of
from moot.judging.quotes.patches import split_patch
from moot.judging.quotes.sources import Source
from moot.records.dismissals import DISMISSALS_FILE, DismissedCode
from moot.records.errors import UsageError
from moot.records.evidence import Document
from moot.records.text import count, some_of


def dismissals_in(
    repository: Repository,
    reviewed: Mapping[str, str],
    documents: Sequence[Document],
    *,
    base: str | None,
    staged: bool,
    base_only: bool,
) -> tuple[list[DismissedCode], list[str]]:
    """With warnings. `reviewed` gives the path from the top for the name of each of `documents` on disk."""
    counting, warnings = _counting(repository, base, staged, base_only)
    if not counting:
        return [], warnings
    files = Files(repository, staged=staged)
    material = _Material(repository.top, files, reviewed, documents)
    files.fetch([*material.names, *(path for entry in counting for path in entry.paths)])
    holding, lapsed = list[DismissedCode](), []
    for entry, is_new in counting.items():
        said = DismissedCode(objection=entry.objection, why=entry.why, by_this_change=is_new)
        placed = list(material.places(entry, said))
        holding += map(_masked, placed)
        if not placed and not entry.removed and entry.file in material.names:
            lapsed.append(f"{shown(entry.file)}:{entry.line}" if entry.line else shown(entry.file))
    if lapsed:
        warnings.append(
            f"The code of {count(len(lapsed), 'dismissal')} has changed ({some_of(lapsed, 5)}), so what was "
            f"dismissed can be raised again. Delete what has lapsed from {DISMISSALS_FILE}."
        )
    return holding, warnings


def _counting(
    repository: Repository, base: str | None, staged: bool, base_only: bool
) -> tuple[dict[Entry, bool], list[str]]:
    """Each with whether the change added it."""
    tip, warnings = repository.commit(base) if base else repository.head, []

    def committed(revision: str) -> list[Entry]:
        """A damaged one must not stop the review of the change that mends it."""
        try:
            return entries_in(in_git(repository, revision))
        except UsageError as error:
            warnings.append(f"The base's dismissals do not count. {error}")
            return []

    agreed = committed(tip)
    if base_only:
        if ignored := _on_disk_besides(repository, agreed):
            warnings.append(f"Only the base's dismissals count, so {ignored} of this change's are left out.")
        return dict.fromkeys(agreed, False), warnings
    own = entries_in(in_git(repository, ":0") if staged else on_disk(repository.top))
    if staged and _on_disk_besides(repository, own):
        warnings.append(f"Only staged dismissals count. Run git add {DISMISSALS_FILE} for the others.")
    at_fork = set(committed(starting_point(repository, base)) if base else agreed)
    # As a merge would leave them: what either side has added or deleted since the fork holds.
    kept = at_fork.intersection(own)
    added = {entry: True for entry in own if entry not in at_fork}
    return added | {entry: False for entry in agreed if entry in kept or entry not in at_fork}, warnings


def _on_disk_besides(repository: Repository, entries: list[Entry]) -> int:
    try:
        return len(set(entries_in(on_disk(repository.top))) - set(entries))
    except UsageError:
        return 0  # That copy does not count, so it may be in any state.


def _masked(dismissed: DismissedCode) -> DismissedCode:
    """The file may have been written by hand."""
    objection, why, *code = (
        mask_secrets(text)[0] for text in (dismissed.objection, dismissed.why, *dismissed.code)
    )
    return replace(dismissed, objection=objection, why=why, code=code)


class _Material:
    """What is under review. Files go by their paths from the top."""

    def __init__(
        self, top: Path, files: Files, reviewed: Mapping[str, str], documents: Sequence[Document]
    ) -> None:
        self._top, self._files = top, files
        parts = (part for each in documents for part in split_patch(Source.of(each)))
        self._diffs = {part.path: part for part in parts if part.is_diff and ".." not in part.path.split("/")}
        self.names = {path: path for path in self._diffs} | {path: name for name, path in reviewed.items()}
        self._renamed = {
            line.removeprefix("rename from "): path
            for path, diff in self._diffs.items()
            for line in diff.lines[:8]
            if line.startswith("rename from ")
        }

    def places(self, entry: Entry, said: DismissedCode) -> Iterator[DismissedCode]:
        if entry.files:
            paths = [self._renamed.get(path, path) for path in entry.files]
            if {*self.names} <= {*paths} and digest_of(self._files[each] for each in paths) == entry.digest:
                yield said
            return
        path = self._renamed.get(entry.file, entry.file)
        if here := self._in_file(entry, said, path):
            yield here
        else:
            moved = (self._in_file(entry, said, each, moved=True) for each in self._new_homes(entry, path))
            yield from filter(None, moved)

    def _new_homes(self, entry: Entry, path: str) -> list[str]:
        """Where it may be, if its file was renamed before this change or this change moves it."""
        is_there = os.path.lexists(self._top / path)
        if path not in self._diffs and not is_there:
            return [] if entry.removed else list(self.names)
        if is_there and not self._changed_at(path, "-", entry.code):
            return []
        return [each for each in self._diffs if each != path and self._changed_at(each, "+", entry.code)]

    def _in_file(
        self, entry: Entry, said: DismissedCode, path: str, *, moved: bool = False
    ) -> DismissedCode | None:
        said, code = replace(said, path=self.names.get(path, path)), self._files[path]
        if entry.code:
            if (start := code.start_of(entry, by_neighbours=moved)) is None:
                return None
            line, end_line = code.numbers[start], code.numbers[start + len(entry.code) - 1]
            copies = len(starts_of(entry.code, code.lines)) - 1
            return replace(said, code=list(entry.code), line=line, end_line=end_line, copies=copies)
        if entry.removed:
            lines = self._changed_at(path, "-", entry.removed)
            line = lines[0] if len(lines) == 1 else entry.line
            copies = len(lines) + len(starts_of(entry.removed, code.lines)) - 1
            placed = replace(said, code=list(entry.removed), line=line, end_line=line, copies=copies)
            return placed if line in lines else None
        return said if digest_of([code]) == entry.digest else None

    def _changed_at(self, path: str, marker: str, code: Sequence[str]) -> list[int]:
        """Each line at which the file's diff adds or removes this code."""
        if not (diff := self._diffs.get(path)):
            return []
        rows = [
            row for row, line in enumerate(diff.bare_lines) if diff.marker(row) == marker and line.strip()
        ]
        return [diff.line(rows[at]) for at in starts_of(code, [diff.bare_lines[row].strip() for row in rows])]
