"""A file's lines of code, and where among them an entry's code is."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from moot.evidence.dismissals.entries import Entry
from moot.evidence.git import Repository
from moot.evidence.items import MAX_FILE_BYTES
from moot.evidence.paths import is_behind_link
from moot.evidence.reading import Content, from_content, from_tree
from moot.evidence.secrets import mask_secrets
from moot.judging.excerpts import bare, starts_of
from moot.records.text import text_digest

CHECKSUM_DIGITS = 4
"""Enough to notice that a secret changed, and far too few to tell what it is."""


class CodeLines:
    """Indexes count the lines that are not blank."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.lines = bare(text.split("\n"))
        self.numbers = [number for number, line in enumerate(text.split("\n"), 1) if line.strip()]

    @cached_property
    def masked(self) -> list[str]:
        return bare(mask_secrets(self._text)[0].split("\n"))

    def entry_for(self, start: int, size: int, file: str) -> Entry:
        code = self.masked[start : start + size]
        copies = [each for each in starts_of(code, self.lines) if each != start]
        width = 1
        while any(self._around(each, size, width) == self._around(start, size, width) for each in copies):
            width *= 2
        return Entry(
            file=file,
            line=self.numbers[start],
            code=tuple(code),
            around=self._around(start, size, width),
            repeated=bool(copies),
            masked=self._checksum(start, size) if code != self.lines[start : start + size] else "",
        )

    def start_of(self, entry: Entry, *, by_neighbours: bool = False) -> int | None:
        """Code that has or had a copy is told by its neighbours, so that no dismissal passes to the copy."""
        size, starts = len(entry.code), starts_of(entry.code, self.lines)
        starts = [each for each in starts if entry.masked in ("", self._checksum(each, size))]
        if starts[1:] or (by_neighbours or entry.repeated):
            width = entry.around.partition(":")[0][:9]
            if not width.isdecimal():
                return None
            starts = [each for each in starts if self._around(each, size, int(width)) == entry.around]
        return starts[0] if len(starts) == 1 else None

    def _around(self, start: int, size: int, width: int) -> str:
        above, below = self.masked[max(start - width, 0) : start], self.masked[start + size :][:width]
        return f"{width}:{_digest([*above, '', *below, '.'])[:8]}"

    def _checksum(self, start: int, size: int) -> str:
        return _digest(self.lines[start : start + size])[:CHECKSUM_DIGITS]


def digest_of(files: Iterable[CodeLines]) -> str:
    return _digest([line for each in files for line in (*each.masked, "")])[:16]


def _digest(lines: Sequence[str]) -> str:
    return text_digest("\n".join(lines))


class Files:
    """The working tree's, or the index's. A file that is absent, behind a link or not text has no lines."""

    def __init__(self, repository: Repository, *, staged: bool) -> None:
        self._repository, self._staged = repository, staged
        self._read: dict[str, CodeLines] = {}

    def __getitem__(self, path: str) -> CodeLines:
        self.fetch([path])
        return self._read[path]

    def fetch(self, paths: Iterable[str]) -> None:
        """Many at once take one run of git."""
        wanted = [path for path in dict.fromkeys(paths) if path not in self._read]
        blobs = self._repository.read((f":0:{path}" for path in wanted if self._staged), MAX_FILE_BYTES)
        for path in wanted:
            file, text = self._repository.top / path, ""
            if data := blobs.get(f":0:{path}"):
                text = from_content(path, Content(data), named=False, to_review=True).text
            elif not (self._staged or is_behind_link(file.parent)):
                text = from_tree(path, file, to_review=True).text
            self._read[path] = CodeLines(text)
