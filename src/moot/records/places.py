"""Where a line of a converted document is in the file that a person opens."""

from bisect import bisect_right
from collections.abc import Sequence

Place = tuple[int, str]
"""The 1-based line at which a place begins, and its label. Read labels with `place_at`."""

_COUNTS_ON = "\t"


def named_place(line: int, label: str) -> Place:
    """A place that lasts until the next one, such as a page."""
    return line, " ".join(label.split())


def counted_place(line: int, label: str, first: int) -> Place:
    """One entry for a run of places of one line each, such as rows: `label first`, `label first+1`, ..."""
    return line, f"{' '.join(label.split())}{_COUNTS_ON}{first}"


def place_at(places: Sequence[Place], line: int) -> str | None:
    """The label for a 1-based line, such as "sheet Costs, row 14". None where no place has begun."""
    index = bisect_right(places, line, key=lambda place: place[0])
    if not index:
        return None
    start, label = places[index - 1]
    stem, counted, first = label.rpartition(_COUNTS_ON)
    return f"{stem} {int(first) + line - start}" if counted and first.isdecimal() else label
