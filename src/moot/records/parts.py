"""A subject that is too large for one prompt, and the parts in which the seats are shown it."""

from collections.abc import Iterable

from moot.records.codec import Record, record


@record
class Piece(Record):
    """A document, or a stretch of one that is too large for a prompt."""

    name: str
    start: int = 0
    end: int | None = None
    """Offsets into the document's text. `end` is None exactly when the piece is the whole document."""
    head: str = ""
    """The headers of a diff that the stretch needs before it, so that its lines keep their numbers."""
    lines: tuple[int, int] | None = None
    """The first and the last of the file's lines that it covers."""
    span: str = ""
    """The same for people, such as "lines 1 to 400" or "slide 3 to slide 9"."""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.span})" if self.span else self.name

    def of(self, text: str) -> str:
        """What it shows of its document's text."""
        return self.head + text[self.start : self.end]


@record
class Part(Record):
    """As a result and a dry run list it."""

    number: int
    files: list[str]
    """A file that is in several parts has its lines after its name."""


@record
class Split(Record):
    """It is decided before the first call, and a resume keeps to it."""

    parts: list[list[Piece]]
    """Every one goes to every seat. There is none where nothing needs to be read again."""
    room: int
    """The bytes of the subject that one prompt may show."""
    objection_room: int
    """The bytes of objections that one prompt may show beside that."""

    @property
    def numbered(self) -> dict[int | None, list[Piece]]:
        """A part that is the only one has no number."""
        several = len(self.parts) > 1
        return {number if several else None: pieces for number, pieces in enumerate(self.parts, 1)}


def parts_of(split: Split | None) -> list[Part]:
    """Empty unless there are several."""
    numbered = split.numbered if split else {}
    return [Part(number=number, files=labels_of(pieces)) for number, pieces in numbered.items() if number]


def labels_of(pieces: Iterable[Piece]) -> list[str]:
    return [each.label for each in pieces]
