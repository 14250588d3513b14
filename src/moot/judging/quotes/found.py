"""Where a quote was found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Found:
    """`name`, `path`, `line`, `end_line` and `excerpt` are the best candidate's: a guess unless `certain`."""

    name: str
    """The document's name."""
    line: int
    """In `path` as it is now. For a line that a diff removes, the place where it was."""
    end_line: int
    excerpt: str
    path: str
    """The same as `name`, except in a piped or saved diff, where it is the file that the diff names."""
    places: tuple[str, ...]
    """Where the quote may be, in the documents' order: `path:line`, or `name, label` in a converted file.

    For a quote that is only in a diff's headers, it is the path alone.
    """
    certain: bool
    """The quote is in one place, or its line and file single one out."""
    distinctive: bool
    """It is about a line or more of substance: enough to close an objection on."""
    markers: frozenset[str] = frozenset()
    """In a diff, those of its lines: "+", "-" and " "."""

    @property
    def is_removed(self) -> bool:
        """The change takes some of it away, and adds none of it."""
        return "-" in self.markers and "+" not in self.markers

    @property
    def is_changed(self) -> bool:
        return not self.markers.isdisjoint("+-")

    @property
    def location(self) -> str | None:
        return self.places[0] if self.certain else None
