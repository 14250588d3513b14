"""The text of one file, made ready for searching."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from moot.judging.quotes.phrase import Span
from moot.judging.quotes.wording import tokenized_lines
from moot.records.evidence import Document

HUNK = re.compile(r"@@ -(\d{1,18})(?:,(\d{1,18}))? \+(\d{1,18})(?:,(\d{1,18}))? @@")
"""The first line and the number of lines, before the change and then after it."""


class DiffRow(NamedTuple):
    marker: str
    """One of "+", "-" and " ", or "@" for a header."""
    line: int
    """In the new file."""
    hunk: int


class View:
    """Some of a source's rows as one string of tokens."""

    def __init__(self, tokenized: list[str], rows: Sequence[int]) -> None:
        parts = [tokenized[row] for row in rows]
        self.text = " " + "".join(parts)
        self._rows = rows
        self._starts = list(accumulate(map(len, parts), initial=0))

    def rows(self, start: int, end: int) -> Sequence[int]:
        """The rows under a match, which begins and ends on the spaces around its tokens."""
        return self._rows[bisect_right(self._starts, start) - 1 : bisect_right(self._starts, end - 2)]

    def span_of(self, rows: range) -> Span:
        first, last = bisect_left(self._rows, rows.start), bisect_left(self._rows, rows.stop)
        return self._starts[first], self._starts[last] + 1

    def before(self, start: int) -> str:
        """What is on a match's first row before it."""
        return self.text[self._starts[bisect_right(self._starts, start) - 1] + 1 : start + 1]

    def after(self, end: int) -> str:
        """What is on a match's last row after it."""
        return self.text[end : self._starts[bisect_right(self._starts, end - 2)] + 1]


@dataclass(eq=False)
class Source:
    """A document, or one part of a diff of several files. Rows count from 0, and lines from 1."""

    document: Document
    path: str
    lines: list[str]
    is_diff: bool
    first_line: int = 1
    searched: list[str] | None = None
    """The rows to search, where they are not the `bare_lines`."""

    @classmethod
    def of(cls, document: Document) -> "Source":
        return cls(document, document.name, document.text.split("\n"), document.kind == "diff")

    @cached_property
    def diff(self) -> list[DiffRow]:
        rows, number, hunks = [], 1, 0
        for line in self.lines:
            if hunk := HUNK.match(line):
                # An empty range names the line before it.
                number, hunks = int(hunk[3]) + (hunk[4] == "0"), hunks + 1
            marker = line[:1] or " "
            marker = marker if hunks and marker in "+- " else "@"
            rows.append(DiffRow(marker, number or 1, hunks))
            number += marker in "+ "
        return rows

    @cached_property
    def bare_lines(self) -> list[str]:
        """The rows without a diff's markers."""
        if not self.is_diff:
            return self.lines
        return [
            line if row.marker == "@" else line[1:] for row, line in zip(self.diff, self.lines, strict=True)
        ]

    @cached_property
    def tokenized(self) -> list[str]:
        return tokenized_lines("\n".join(self.searched or self.bare_lines))

    @cached_property
    def _views(self) -> list[View]:
        if not self.is_diff:
            return [View(self.tokenized, range(len(self.lines)))]
        markers = [row.marker for row in self.diff]
        sides = ("+ ", "- ", "+- @") if "-" in markers else ("+ ", "+ @")
        return [View(self.tokenized, [row for row, at in enumerate(markers) if at in side]) for side in sides]

    def views(self, loosely: bool = False) -> list[View]:
        """A diff is read as the new text, as the old text, and as it is shown."""
        return self._views[:2] if loosely else self._views

    def marker(self, row: int) -> str:
        return self.diff[row].marker if self.is_diff else ""

    def line(self, row: int) -> int:
        return self.diff[row].line if self.is_diff else row + self.first_line

    def rows_at(self, first_line: int, last_line: int) -> range:
        rows = range(len(self.lines))
        return rows[
            bisect_left(rows, first_line, key=self.line) : bisect_right(rows, last_line, key=self.line)
        ]


class Match(NamedTuple):
    source: Source
    view: View
    start: int
    end: int

    @property
    def rows(self) -> Sequence[int]:
        return self.view.rows(self.start, self.end)
