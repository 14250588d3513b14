"""Ties a finding to the code in this checkout, and writes it to the file of dismissals."""

import os
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from moot.evidence.dismissals.code import CodeLines, Files, digest_of
from moot.evidence.dismissals.entries import Entry, add, entries_in, on_disk
from moot.evidence.files import STDIN
from moot.evidence.git import Repository, fields
from moot.evidence.items import shown
from moot.evidence.secrets import is_secret_file, mask_secrets
from moot.judging.excerpts import CLIP, as_diff, as_written, starts_of
from moot.judging.ledger import words_of
from moot.records.dismissals import Finding, Wording
from moot.records.errors import UsageError
from moot.records.text import storable

_CURE = "Check out the change that was reviewed, or review it again."


class Checkout:
    def __init__(self, repository: Repository, cwd: Path, read_from: Mapping[str, str]) -> None:
        """`read_from` has, by name, the absolute path at which the review read each file."""
        self._repository, self._cwd, self._read_from = repository, cwd, read_from
        self._working, self._staged = Files(repository, staged=False), Files(repository, staged=True)

    def dismiss(self, finding: Finding, why: str) -> str | None:
        """If it was dismissed already, nothing is written and the earlier reason is returned."""
        original = on_disk(self._repository.top)
        known, new, reasons = entries_in(original), list[Entry](), []
        for wording in finding.wordings:
            for tied in self._entries_for(wording, finding.id):
                entry = replace(tied, objection=_clean(wording.text), why=_clean(why))
                if earlier := next((each for each in (*known, *new) if self._is_same(each, entry)), None):
                    reasons.append(earlier.why)
                else:
                    new.append(entry)
        if not new:
            return reasons[0]
        add(self._repository.top, original, new)
        return None

    def _is_same(self, known: Entry, entry: Entry) -> bool:
        if words_of(known.objection) != words_of(entry.objection):
            return False
        if (known.paths, known.code, known.removed) != (entry.paths, entry.code, entry.removed):
            return False
        code = self._working[entry.file] if entry.code else None
        if code and (start := code.start_of(entry)) is not None:
            return code.start_of(known) == start
        return (known.digest, known.line, known.around) == (entry.digest, entry.line, entry.around)

    def _entries_for(self, wording: Wording, id: str) -> list[Entry]:
        paths = [self._path_of(name, wording, id) for name in wording.files or [STDIN]]
        copies = [self._staged, self._working] if wording.staged else [self._working, self._staged]
        if not wording.names_file:
            return [Entry(files=tuple(paths), digest=digest_of(copies[0][path] for path in paths))]
        path, written = paths[0], as_written(wording.excerpt)
        kept, removed = as_diff(wording.excerpt) if wording.in_diff else (written, [])
        for files in copies:
            # A line that a seat looked up has no marker, though its file came as a diff.
            for quoted in (written, kept):
                if starts := starts_of(quoted, files[path].lines):
                    return _at(files[path], starts, len(quoted), wording, path, id)
        if kept:
            raise UsageError(f"The code that {id} quotes is not in {shown(path)} here. {_CURE}")
        if removed:
            return [Entry(file=path, line=line, removed=tuple(removed)) for line in wording.lines or [0]]
        return [Entry(file=path, digest=digest_of([copies[0][path]]))]

    def _path_of(self, name: str, wording: Wording, id: str) -> str:
        """From the top. The review may have run in another folder, or on another machine."""
        top, name = self._repository.top, storable(name)
        guesses = [top / name, self._cwd / name][:: 1 if wording.in_diff else -1]
        tried = [Path(os.path.normpath(each)) for each in (self._read_from.get(name), *guesses) if each]
        inside = [each.relative_to(top).as_posix() for each in tried if each.is_relative_to(top)]
        present = [path for path in inside if os.path.lexists(top / path)]
        if not (path := next(iter(present), None) or self._known_to_git(name)):
            raise UsageError(f"{id} is about {shown(name)}, which is not a file of {top}. {_CURE}")
        if is_secret_file(path) or ".git" in path.split("/"):
            raise UsageError(
                f"{id} is about {shown(path)}, a file of secrets, of which nothing is written down. Set it "
                "aside with --exclude."
            )
        return path

    def _known_to_git(self, name: str) -> str | None:
        """A file that the change deletes, or else the one file whose path ends so."""
        if self._repository.ask("log", "-1", "--format=%h", "--", f":(literal){name}"):
            return name
        ending = [
            path for path in fields(self._repository.git("ls-files", "-z")) if path.endswith(f"/{name}")
        ]
        return ending[0] if len(ending) == 1 else None


def _at(code: CodeLines, starts: list[int], size: int, wording: Wording, path: str, id: str) -> list[Entry]:
    """An entry for each place that the finding gives."""
    if starts[1:] and wording.lines:
        starts = [each for each in starts if code.numbers[each] in wording.lines]
    if not starts:
        raise UsageError(
            f"The code that {id} quotes is in {shown(path)} more than once, and has moved, so moot cannot "
            f"tell which is meant. {_CURE}"
        )

    def size_at(start: int) -> int:
        quoted = bisect_left(code.numbers, code.numbers[start] + wording.length) - start
        return max(size, quoted) if wording.excerpt.endswith(f"\n{CLIP}") else size

    return [code.entry_for(start, size_at(start), path) for start in starts]


def _clean(text: str) -> str:
    return mask_secrets(storable(text))[0].strip()
