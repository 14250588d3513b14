"""Turns a quote's matches into places, and picks one only where something singles it out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from moot.judging.quotes.found import Found
from moot.judging.quotes.search import DRIFT
from moot.judging.quotes.sources import Match, Source
from moot.judging.quotes.substance import is_distinctive

MAX_PLACES = 20
EXCERPT_LINES = 8
EXCERPT_WIDTH = 240


@dataclass(frozen=True)
class Place:
    match: Match
    source: Source
    first_row: int
    line: int
    end_line: int
    marker: str

    @classmethod
    def of(cls, match: Match) -> "Place":
        source, rows = match.source, match.rows
        return cls(
            match, source, rows[0], source.line(rows[0]), source.line(rows[-1]), source.marker(rows[0])
        )

    @property
    def label(self) -> str:
        if all(self.source.marker(row) == "@" for row in self.match.rows):
            return self.source.path  # A hunk's header quotes a line from somewhere above the hunk.
        if converted := self.source.document.place_of(self.line):
            return f"{self.source.path}, {converted}"
        return f"{self.source.path}:{self.line}"

    def distance(self, line: int) -> int:
        return max(self.line - line, line - self.end_line, 0)

    def fit(self, opening: str) -> tuple[bool, bool, bool]:
        """Whether case and punctuation agree, a diff changes the line, and the quote is all of it."""
        line = self.source.lines[self.first_row][len(self.marker) :]
        return opening in line, self.marker in ("+", "-"), opening == line.strip()


def distinct(matches: Sequence[Match], marker: str) -> list[Place]:
    """One place for each occurrence, however many views of a diff show it."""
    places = list(
        {(place.source, place.first_row): place for place in map(Place.of, reversed(matches))}.values()
    )[::-1]
    places = [place for place in places if place.marker != "@"] or places
    places = [place for place in places if marker and place.marker == marker] or places
    # Where an ellipsis reaches the same end from several beginnings, the nearest is the one meant.
    tightest = {
        (place.match.view, place.match.end): place
        for place in sorted(places, key=lambda each: each.first_row)
    }
    places = [place for place in places if tightest[place.match.view, place.match.end] is place]

    def hunk(place: Place) -> tuple[Source, int]:
        return place.source, place.source.diff[place.first_row].hunk

    added = Counter(hunk(place) for place in places if place.marker == "+")
    kept: dict[str, Place] = {}
    for place in places:
        if place.marker == "-" and added[hunk(place)]:
            added[hunk(place)] -= 1
        else:
            kept.setdefault(place.label, place)
    return list(kept.values())


def at_line(places: list[Place], line: int) -> Place | None:
    """The place at this line; else one a few lines off, if every other is clearly further."""
    if not places:
        return None
    starting = [place for place in places if place.line == line]
    nearest, *others = sorted(starting or places, key=lambda place: place.distance(line))
    off = nearest.distance(line)
    margin = max(2 * off, DRIFT - 1) if off else 0
    return nearest if off <= DRIFT and all(other.distance(line) > margin for other in others) else None


def found_at(best: Place, places: list[Place], quote: str, opening: str, *, certain: bool) -> Found:
    source, rows = best.source, best.match.rows
    shown = [_clipped(source.lines[row], opening) for row in rows[:EXCERPT_LINES]]
    listed = places[:MAX_PLACES]
    return Found(
        name=source.document.name,
        line=best.line,
        end_line=best.end_line,
        excerpt="\n".join(shown + ["…"] * (len(rows) > EXCERPT_LINES)),
        path=source.path,
        places=tuple(place.label for place in (listed if best in listed else [*listed[:-1], best])),
        certain=certain,
        distinctive=is_distinctive(quote, best.match),
        markers=frozenset(filter(None, map(source.marker, rows))),
    )


def _clipped(line: str, opening: str) -> str:
    if len(line) <= EXCERPT_WIDTH:
        return line
    start = max(line.lower().find(opening[:24].lower()) - EXCERPT_WIDTH // 6, 0)
    end = start + EXCERPT_WIDTH
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
