"""Cuts a document that is too large for a prompt into pieces whose lines keep their places."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from moot.judging.quotes.patches import split_patch
from moot.judging.quotes.sources import HUNK, Source
from moot.records.evidence import Document, Evidence
from moot.records.parts import Piece
from moot.records.text import byte_size

FRAME_BYTES = 60
"""A document's heading and fence in a prompt, without its name."""
HEAD_BYTES = 300
"""What is said of a piece and the headers that it repeats, without the names in them."""

_WORST, _BLANK_LINE, _HUNK_OR_BLOCK, _FILE = range(4)


class _Row(NamedTuple):
    text: str
    """With its line end."""
    line: int
    path: str
    head: str
    """What a piece that begins here needs before it."""
    as_start: int
    """How good a place it is to begin a piece."""


def size_of(piece: Piece, document: Document) -> int:
    """The bytes that it takes in a prompt."""
    said = 0 if piece.end is None else HEAD_BYTES // 2 + byte_size(piece.label)
    return byte_size(piece.of(document.text)) + byte_size(piece.name) + FRAME_BYTES + said


class RuleSizes:
    """A prompt shows the house rules of its own files alone."""

    def __init__(self, evidence: Evidence) -> None:
        rules = (each for each in evidence.documents if each.rules)
        self._sizes = {each.name: size_of(Piece(name=each.name), each) + HEAD_BYTES for each in rules}
        scopes = [(each.name, each.rules) for each in evidence.documents if each.rules]
        self._governing = {
            each.name: {name for name, scope in scopes if scope.governs(each.name)}
            for each in evidence.subject
        }
        self.reserved = max((self._of([name]) for name in self._governing), default=0)
        """The bytes that every prompt keeps free: as many as the rules of any one file take."""

    def excess(self, pieces: Iterable[Piece]) -> int:
        """What the rules of all these take beyond that, from the room for the subject."""
        return max(0, self._of(each.name for each in pieces) - self.reserved) if self._sizes else 0

    def _of(self, names: Iterable[str]) -> int:
        return sum(self._sizes[rule] for rule in {rule for name in names for rule in self._governing[name]})


def pieces_of(document: Document, room: int, without: Collection[str] = ()) -> list[Piece]:
    """Each is within `room` bytes. They end between files, hunks or blocks where they can.

    `without` names files of a patch to leave out.
    """
    if size_of(whole := Piece(name=document.name), document) <= room and not without:
        return [whole]
    sources = split_patch(Source.of(document))
    names = max(byte_size(each.path) for each in sources) + byte_size(document.name)
    room = max(room - FRAME_BYTES - HEAD_BYTES - 4 * names, room // 2)
    rows = [part for source in sources for row in _rows_of(source) for part in _within(row, room)]
    offsets = list(accumulate((len(row.text) for row in rows), initial=0))
    sizes = list(accumulate((byte_size(row.text) for row in rows), initial=0))
    pieces, start = [], 0
    while offsets[start] < len(document.text):
        if rows[start].path in without:
            start += 1
            continue
        end = bisect_right(sizes, sizes[start] + room) - 1
        if gap := next((at for at, row in enumerate(rows[start : end + 1]) if row.path in without), 0):
            end = start + gap
        elif end < len(rows):
            late = range(end, start + (end - start) * 2 // 3, -1)
            end = max(late, key=lambda at: rows[at].as_start)
        pieces.append(_piece(document, rows[start:end], offsets[start], offsets[end]))
        start = end
    return pieces


def _piece(document: Document, rows: list[_Row], start: int, end: int) -> Piece:
    first, last = rows[0], next((row for row in reversed(rows) if row.text != "\n"), rows[0])
    lines: tuple[int, int] | None = (first.line, max(first.line, last.line))
    if {first.path, last.path} != {document.name}:
        lines, span = None, f"{first.path}:{first.line} to {last.path}:{last.line}"
    elif place := document.place_of(first.line):
        span = f"{place} to {document.place_of(last.line)}"
    else:
        span = f"lines {first.line} to {last.line}" if last.line > first.line else f"line {first.line}"
    end = min(end, len(document.text))
    return Piece(name=document.name, start=start, end=end, head=first.head, lines=lines, span=span)


def _rows_of(source: Source) -> Iterator[_Row]:
    if source.is_diff:
        yield from _rows_of_diff(source)
        return
    for at, text in enumerate(source.lines):
        after_blank = at > 0 and not source.lines[at - 1].strip()
        as_start = _as_start(text, after_blank) if at else _FILE
        yield _Row(f"{text}\n", source.line(at), source.path, "", as_start)


def _rows_of_diff(source: Source) -> Iterator[_Row]:
    header, old, old_end, new, new_end = "", 0, 0, 0, 0
    for at, (text, row) in enumerate(zip(source.lines, source.diff, strict=True)):
        if hunk := HUNK.match(text):
            old, new = int(hunk[1]) + (hunk[2] == "0"), int(hunk[3]) + (hunk[4] == "0")
            old_end, new_end = old + int(hunk[2] or 1), new + int(hunk[4] or 1)
            head, as_start = header, _HUNK_OR_BLOCK
        elif not row.hunk:
            head, as_start = header, _WORST if at else _FILE
            header += f"{text}\n" * text.startswith(("diff ", "--- ", "+++ "))
        else:
            head = f"{header}@@ -{_range(old, old_end)} +{_range(new, new_end)} @@\n"
            as_start = min(_as_start(text[1:], not source.lines[at - 1][1:].strip()), _BLANK_LINE)
            old, new = old + (row.marker in "- "), new + (row.marker in "+ ")
        yield _Row(f"{text}\n", row.line, source.path, head, as_start)


def _range(start: int, end: int) -> str:
    """An empty range names the line before it."""
    return f"{start},{end - start}" if end > start else f"{max(start - 1, 0)},0"


def _as_start(text: str, after_blank: bool) -> int:
    if not (after_blank and text.strip()):
        return _WORST
    return _BLANK_LINE if text[0].isspace() else _HUNK_OR_BLOCK


def _within(row: _Row, room: int) -> Iterator[_Row]:
    """Only a line that no piece could hold is cut in the middle."""
    if byte_size(row.text) <= room:
        yield row
        return
    step = room // 4  # A character has at most four bytes.
    yield row._replace(text=row.text[:step])
    head = row.head + row.text[0] * ("\n@@ " in row.head)  # The rest of a diff's line keeps its marker.
    for start in range(step, len(row.text), step):
        yield row._replace(text=row.text[start : start + step], head=head, as_start=_WORST)
