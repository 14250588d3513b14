"""The change from one draft to another, as rows for the page."""

from collections.abc import Iterator

from moot.judging.alignment import Stretch, aligned, words_and_signs
from moot.records.text import count
from moot.report.layout import Row

CONTEXT_LINES = 2
MOST_WORDS_COMPARED = 4000
MOST_CHARS = 40_000


def changes_between(before: str, after: str) -> list[Row]:
    """Changed lines with a little around them. In prose a line is a paragraph, so words are marked too."""
    old, new = before.splitlines(), after.splitlines()
    stretches = aligned(old, new)
    rows: list[Row] = []
    room = MOST_CHARS
    for at, stretch in enumerate(stretches if old != new else ()):
        if room < 0:
            if left := sum(not each.same for each in stretches[at:]):
                rows.append(Row("gap", "⋮", [(f"Not shown: {count(left, 'more changed place')}.", False)]))
            break
        if stretch.same:
            more = list(_context(old, stretch, first=at == 0, last=at == len(stretches) - 1))
        else:
            more = _replaced("\n".join(old[stretch.old]), "\n".join(new[stretch.new]))
        rows += more
        room -= sum(len(text) + 20 for row in more for text, _ in row.pieces)
    return rows


def _context(old: list[str], stretch: Stretch, *, first: bool, last: bool) -> Iterator[Row]:
    lines = old[stretch.old]
    below = [] if first else lines[:CONTEXT_LINES]
    above = [] if last else lines[len(below) :][-CONTEXT_LINES:]
    yield from (Row("same", "", [(line, False)]) for line in below if line.strip())
    if below and above and len(below) + len(above) < len(lines):
        yield Row("gap", "⋮", [])
    yield from (Row("same", "", [(line, False)]) for line in above if line.strip())


def _replaced(before: str, after: str) -> list[Row]:
    removed, added = [(_start_of(before), False)], [(_start_of(after), False)]
    old, new = words_and_signs(before), words_and_signs(after)
    if old and new and len(old) + len(new) <= MOST_WORDS_COMPARED:
        stretches = aligned(old, new)
        kept = sum(_words_in(old[each.old]) for each in stretches if each.same)
        if 2 * kept >= 0.4 * (_words_in(old) + _words_in(new)):  # Else marks would be noise.
            removed = _marked([("".join(old[each.old]), not each.same) for each in stretches])
            added = _marked([("".join(new[each.new]), not each.same) for each in stretches])
    return [Row("removed", "−", removed)] * bool(before) + [Row("added", "+", added)] * bool(after)


def _marked(pieces: list[tuple[str, bool]]) -> list[tuple[str, bool]]:
    """Changed words that only a space parts get one mark."""
    marked: list[tuple[str, bool]] = []
    for text, changed in (each for each in pieces if each[0]):
        if changed and len(marked) > 1 and marked[-1] == (" ", False) and marked[-2][1]:
            marked[-2:] = [(f"{marked[-2][0]} {text}", True)]
        else:
            marked.append((text, changed))
    return marked


def _words_in(pieces: list[str]) -> int:
    return sum(not piece.isspace() for piece in pieces)


def _start_of(text: str) -> str:
    most = MOST_CHARS // 2
    return text if len(text) <= most else f"{text[:most]}… [{count(len(text) - most, 'more character')}]"
