"""The ids that release 0.1.0 gave a review's objections, for resuming a review that it began.

It merged objections by their lines and shared words before numbering them, and its examiners answered to
those numbers. The objections that it merged away are separate now, and take the numbers after its last.
"""

import re
from dataclasses import dataclass

from moot.judging.quotes import Found
from moot.judging.transcript import Transcript
from moot.records.reply import RawObjection, Reply
from moot.records.severity import Severity, at_least
from moot.records.turn import Turn

ALIKE_AT_ONE_PLACE = 0.3
ALIKE_ANYWHERE = 0.7

_WORD = re.compile(r"[a-z0-9_]{3,}|[^\W\x00-\x7f]{2}")
_FILLER = frozenset(
    {"the", "and", "this", "that", "for", "are", "not", "with", "can", "which", "when", "shoul"}
)


@dataclass
class _Numbered:
    raised: RawObjection
    against: str | None
    found: Found | None
    severity: Severity
    seats: list[str]


def ids_of_first_release(
    transcript: Transcript, inspections: list[tuple[Turn, Reply]]
) -> dict[tuple[str, int], str]:
    """By seat, and by place in that seat's reply."""
    names = {document.name for document in transcript.brief.evidence.documents}
    numbered: list[_Numbered] = []
    first, merged_away = [], []
    for turn, reply in inspections:
        for index, raised in enumerate(reply.objections):
            found = transcript.find_plainly(raised.quote, raised.against) if raised.quote else None
            against = found.name if found else raised.against if raised.against in names else None
            new = _Numbered(raised, against, found, raised.severity, [turn.seat])
            twins = (each for each in numbered if turn.seat not in each.seats and _same_fault(each, new))
            if twin := next(twins, None):
                twin.seats.append(turn.seat)
                twin.severity = twin.severity if at_least(twin.severity, new.severity) else new.severity
            if twin or any(_repeats(each, new) for each in numbered):
                merged_away.append((turn.seat, index))
            else:
                numbered.append(new)
                first.append((turn.seat, index))
    return {key: f"O{number}" for number, key in enumerate([*first, *merged_away], 1)}


def _repeats(known: _Numbered, new: _Numbered) -> bool:
    def said(each: _Numbered) -> object:
        return each.seats[0], each.against, each.severity, each.raised.text, each.raised.quote

    return said(known) == said(new)


def _same_fault(known: _Numbered, new: _Numbered) -> bool:
    if known.against != new.against:
        return False
    one, other, alike = known.found, new.found, _alike(known.raised.text, new.raised.text)
    if one and other:
        if (one.line, one.end_line, known.severity) == (other.line, other.end_line, new.severity):
            return True
        return one.line <= other.end_line and other.line <= one.end_line and alike >= ALIKE_AT_ONE_PLACE
    both_unplaced = not one and not other and bool(known.raised.quote) == bool(new.raised.quote)
    return both_unplaced and alike >= ALIKE_ANYWHERE


def _alike(first: str, second: str) -> float:
    a, b = ({word[:5] for word in _WORD.findall(text.casefold())} - _FILLER for text in (first, second))
    return 2 * len(a & b) / (len(a) + len(b)) if a and b else float(first == second)
