"""Finds the row of headings in a table, below any title."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

HEADER_WITHIN = 30
"""How many rows are searched for the header."""

SplitRow = tuple[int, list[str] | str]
"""A row's line, and its cells or what is wrong with it."""


@lru_cache(maxsize=1024)
def key_of(heading: str) -> str:
    """Equal for headings that differ only in case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", heading).casefold()


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str | None
    """None in a workbook."""
    cells: list[str]
    names: set[str]
    """The canonical names of the columns that it has."""
    unknown: int
    """How many of its cells hold something else."""

    @property
    def filled(self) -> int:
        return len(self.names) + self.unknown

    def has(self, key: str) -> bool:
        return key in map(key_of, self.cells)

    def is_repeated_in(self, cells: Sequence[str]) -> bool:
        """As it is where exports were joined, or at the top of each printed page."""
        pairs = zip(cells, self.cells, strict=False)
        return all(len(cell) <= 80 and key_of(cell) == key_of(heading) for cell, heading in pairs)


class Columns:
    """The columns that a command reads. `aliases` gives each one's other headings, the preferred first."""

    def __init__(self, aliases: Mapping[str, Sequence[str]], required: Sequence[str]) -> None:
        self._aliases = aliases
        self.keys = {name: [key_of(each) for each in (name, *others)] for name, others in aliases.items()}
        self.known = {key for keys in self.keys.values() for key in keys}
        self.required = required

    @property
    def wanted(self) -> str:
        """For an error: what a header must have."""
        spellings = (" or ".join(dict.fromkeys([name, *self._aliases[name]])) for name in self.required)
        return (
            " and ".join(f"a column called {each}" for each in spellings)
            or f"any of the columns {', '.join(self.keys)}"
        )

    def header_among(self, readings: Mapping[str | None, Iterable[SplitRow]]) -> Header | None:
        """The first row that names the required columns, unless a later one shows it to be a title.

        `readings` holds the file's rows by the delimiter that they were split at.
        """
        found = (each for mark, records in readings.items() for each in self._candidates(records, mark))
        header = None
        for candidate in sorted(found, key=lambda each: (each.line, -len(each.names), -len(each.cells))):
            if header is None or _is_title(header, candidate):
                header = candidate
        return header

    def _candidates(self, records: Iterable[SplitRow], delimiter: str | None) -> Iterator[Header]:
        for line, cells in islice((row for row in records if "".join(row[1]).strip()), HEADER_WITHIN):
            if isinstance(cells, str):
                continue
            keys = {key_of(cell) for cell in cells} - {""}
            names = {name for name, aliases in self.keys.items() if keys.intersection(aliases)}
            if names and names >= set(self.required):
                yield Header(line, delimiter, cells, names, unknown=len(keys - self.known))


def _is_title(row: Header, later: Header) -> bool:
    """Whether `row` only stands above the header `later`. If not, `later` is data that holds such words."""
    alike = later.delimiter == row.delimiter
    if (
        row.delimiter is None
        and later.filled > row.filled
        and later.has("question")
        and not row.has("question")
    ):
        return True  # A workbook's form at the top, such as "Task | Choose vendors".
    if len(later.names) <= len(row.names):  # "Questions", alone in its row, above "No., Question, Owner".
        return alike and later.names == row.names and len(row.cells) > row.filled == 1 < later.filled
    if len(row.cells) > 1:
        if not alike:
            return len(row.names) == 1 and not any(str(row.delimiter) in cell for cell in later.cells)
        if later.filled > row.filled:
            return True
    return later.names > row.names or not later.unknown
