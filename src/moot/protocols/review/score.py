"""The findings of a review: merged, cross-examined and ranked."""

import re
from dataclasses import replace

from moot.judging.ledger import Ledger, one_each
from moot.judging.quotes import Found
from moot.judging.transcript import Transcript
from moot.records.brief import SEVERITIES
from moot.records.reply import RawObjection
from moot.records.result import Objection, Remark, Result

# The share of words that two objections need in common to be one: on the same lines, and with no lines.
ALIKE_AT_ONE_PLACE = 0.3
ALIKE_ANYWHERE = 0.7

_WORD = re.compile(r"[a-z0-9_]{3,}|[^\W\x00-\x7f]{2}")
_FILLER = frozenset(
    {"the", "and", "this", "that", "for", "are", "not", "with", "can", "which", "when", "shoul"}
)


def findings_of(transcript: Transcript) -> list[Objection]:
    """Every objection, the gravest survivor first."""
    ledger = Ledger()
    places: dict[str, Found | None] = {}
    names = {document.name for document in transcript.brief.evidence.documents}
    for turn, reply in transcript.replies("inspect"):
        for point in reply.objections:
            found = transcript.find_in_evidence(point.quote, point.against) if point.quote else None
            against = found.name if found else point.against if point.against in names else None
            twins = (
                known
                for known in ledger.objections
                if turn.seat not in known.raised_by
                and _same_fault(known, places[known.id], point, found, against)
            )
            if twin := next(twins, None):
                ledger.update(_merged(twin, turn.seat, point))
            else:
                places[ledger.enter(turn, point, against, found).id] = found

    for turn, reply in transcript.replies("examine"):
        for response in one_each(reply.responses):
            if (objection := ledger.open(response.id)) and turn.seat not in objection.raised_by:
                ledger.note(turn.seat, response)

    others = len(transcript.brief.panel) - 1
    findings = [
        replace(each, state="rebutted") if _refuted(each, others) else each for each in ledger.objections
    ]
    return sorted(
        findings, key=lambda each: (not each.blocks, SEVERITIES.index(each.severity), -len(each.raised_by))
    )


def _refuted(objection: Objection, others: int) -> bool:
    """A lost seat refutes nothing, so it still counts among the others."""
    refutations = sum(not remark.stands for remark in objection.remarks)
    return len(objection.raised_by) == 1 and refutations > others / 2


def _same_fault(
    known: Objection, place: Found | None, point: RawObjection, found: Found | None, against: str | None
) -> bool:
    if known.against != against:
        return False
    if place and found:
        if (place.line, place.end_line, known.severity) == (found.line, found.end_line, point.severity):
            return True
        overlap = place.line <= found.end_line and found.line <= place.end_line
        return overlap and _alike(known.text, point.text) >= ALIKE_AT_ONE_PLACE
    both_unplaced = not place and not found and bool(known.quote) == bool(point.quote)
    return both_unplaced and _alike(known.text, point.text) >= ALIKE_ANYWHERE


def _alike(first: str, second: str) -> float:
    a, b = ({word[:5] for word in _WORD.findall(text.casefold())} - _FILLER for text in (first, second))
    return 2 * len(a & b) / (len(a) + len(b)) if a and b else float(first == second)


def _merged(known: Objection, seat: str, point: RawObjection) -> Objection:
    """The graver severity is kept, and so are both seats' words."""
    return replace(
        known,
        severity=min(known.severity, point.severity, key=SEVERITIES.index),
        raised_by=[*known.raised_by, seat],
        remarks=[*known.remarks, Remark(by=seat, stands=True, text=point.text)],
    )


def was_cut(transcript: Transcript) -> bool:
    receipts = transcript.brief.evidence.receipts
    return any(each.for_size for each in receipts) or any(
        turn.cut or turn.cut_by_server for turn in transcript.turns
    )


def score_review(transcript: Transcript, result: Result, complete: bool) -> Result:
    brief = transcript.brief
    if not brief.evidence.documents:
        return replace(result, status="passed", conclusion="There is nothing to review: the diff is empty.")
    if not transcript.replies("inspect"):
        return replace(result, status="failed")
    findings = findings_of(transcript)
    survivors = [finding for finding in findings if finding.blocks]
    gating = [
        each for each in survivors if SEVERITIES.index(each.severity) <= SEVERITIES.index(brief.fail_on)
    ]

    counts = [(sum(each.severity == severity for each in survivors), severity) for severity in SEVERITIES]
    tally = ", ".join(f"{number} {severity}" for number, severity in counts if number)
    conclusion = f"Open objections: {tally}." if survivors else "No objection survived."
    if not complete:
        conclusion += " The review is incomplete" + (
            ": some text was cut for size." if was_cut(transcript) else "."
        )
    return replace(
        result,
        status="unresolved" if gating else "passed",
        conclusion=conclusion,
        objections=findings,
        remaining_risks=[f"{each.id} ({each.severity}): {each.text}" for each in survivors],
    )
