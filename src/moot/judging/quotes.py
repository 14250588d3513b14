"""Looks for a model's quote in the text that it claims to quote."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from moot.judging.wording import Needle, tokenized_lines
from moot.records.evidence import Document

MAX_QUOTE_CHARS = 20_000
EXCERPT_LINES = 8
EXCERPT_WIDTH = 240

_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@")
_DIFF_MARKER = re.compile(r"^[+-](?!\d)", re.M)
_LINE_NUMBER = re.compile(r"^ *L?\d+(?::|\t| *\|)(?!\d)", re.M)


@dataclass(frozen=True)
class Found:
    name: str
    line: int
    """In the file as it is now. For a line that a diff removes, the place where it was."""
    end_line: int
    excerpt: str

    @property
    def location(self) -> str:
        return f"{self.name}:{self.line}"


class QuoteFinder:
    """Layout, case, punctuation and small slips are forgiven; a change of meaning is not."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._sources = [_Source(document) for document in documents]

    def find(self, quote: str, prefer: str | None = None) -> Found | None:
        if len(quote) > MAX_QUOTE_CHARS:
            return None
        needles = _readings(quote)
        preferred = [source for source in self._sources if source.document.name == prefer]
        others = [source for source in self._sources if source.document.name != prefer]
        for sources in (preferred, others):
            for loosely in (False, True):
                for needle in needles:
                    for source in sources:
                        if found := source.find(needle, loosely):
                            return found
        return None


def _readings(quote: str) -> list[Needle]:
    """The quote as written, then without what a model copies along with it."""
    unescaped = quote.replace("\\n", "\n").replace("\\t", "\t")
    texts = [quote, *(_DIFF_MARKER.sub("", _LINE_NUMBER.sub("", text)) for text in (quote, unescaped))]
    needles = {needle.key: needle for needle in map(Needle, reversed(texts)) if needle.key.strip()}
    return list(reversed(needles.values()))


class _View:
    """Some of a document's rows as one string of tokens."""

    def __init__(self, tokenized: list[str], rows: Sequence[int]) -> None:
        parts = [tokenized[row] for row in rows]
        self.text = " " + "".join(parts)
        self._rows = rows
        self._starts = list(accumulate(map(len, parts), initial=0))

    def rows(self, start: int, end: int) -> Sequence[int]:
        """The rows under a match, which begins and ends on the spaces around its tokens."""
        return self._rows[bisect_right(self._starts, start) - 1 : bisect_right(self._starts, end - 2)]


class _Source:
    def __init__(self, document: Document) -> None:
        self.document = document

    @cached_property
    def _lines(self) -> list[str]:
        return self.document.text.split("\n")

    @cached_property
    def _diff(self) -> list[tuple[str, int]]:
        """Each row's marker ("@" for a header) and its line in the new file."""
        rows, number, in_hunk = [], 1, False
        for line in self._lines:
            if hunk := _HUNK.match(line):
                # An empty range names the line before it.
                number, in_hunk = int(hunk[1]) + (hunk[2] == "0"), True
            marker = line[:1] or " "
            marker = marker if in_hunk and marker in "+- " else "@"
            rows.append((marker, max(number, 1)))
            number += marker in "+ "
        return rows

    @cached_property
    def _views(self) -> list[_View]:
        """A diff is read as the new text, as the old text, and as it is shown."""
        if self.document.kind != "diff":
            return [_View(tokenized_lines(self.document.text), range(len(self._lines)))]
        markers = [marker for marker, _ in self._diff]
        bare = (
            line if marker == "@" else line[1:] for marker, line in zip(markers, self._lines, strict=True)
        )
        tokenized = tokenized_lines("\n".join(bare))
        sides = ("+ ", "- ", "+- @") if "-" in markers else ("+ ", "+ @")
        return [_View(tokenized, [row for row, at in enumerate(markers) if at in side]) for side in sides]

    def find(self, needle: Needle, loosely: bool) -> Found | None:
        views = self._views[:2] if loosely else self._views
        for view in views:
            spans = needle.near(view.text) if loosely else needle.exactly(view.text)
            if rows := self._best((view.rows(*span) for span in spans), needle, loosely):
                return self._found(rows, needle)
        return None

    def _best(self, matches: Iterator[Sequence[int]], needle: Needle, loosely: bool) -> Sequence[int] | None:
        """Of several places, one where case and punctuation agree; best a whole line that a diff changes."""
        if loosely:
            return next(matches, None)

        def fit(rows: Sequence[int]) -> tuple[bool, bool, bool]:
            marker = self._diff[rows[0]][0] if self.document.kind == "diff" else ""
            line = self._lines[rows[0]][len(marker) :]
            return needle.opening in line, marker in ("+", "-"), needle.opening == line.strip()

        return max(matches, key=fit, default=None)

    def _found(self, rows: Sequence[int], needle: Needle) -> Found:
        first, last = rows[0], rows[-1]
        shown = [_clipped(self._lines[row], needle.opening) for row in rows[:EXCERPT_LINES]]
        excerpt = "\n".join(shown + ["…"] * (len(rows) > EXCERPT_LINES))
        if self.document.kind == "diff":
            return Found(self.document.name, self._diff[first][1], self._diff[last][1], excerpt)
        return Found(self.document.name, first + 1, last + 1, excerpt)


def _clipped(line: str, opening: str) -> str:
    if len(line) <= EXCERPT_WIDTH:
        return line
    start = max(line.lower().find(opening[:24].lower()) - EXCERPT_WIDTH // 6, 0)
    end = start + EXCERPT_WIDTH
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
