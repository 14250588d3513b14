"""Each seat raises objections blind, and examines the others'. A raiser answers a lone examiner."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from moot.judging.ledger import as_shown, opposes
from moot.judging.reading import Allowed
from moot.judging.transcript import Transcript
from moot.protocols import requote
from moot.protocols.floor import Ask, Floor
from moot.protocols.review.raised import raised_in
from moot.protocols.review.rulings import contested_in
from moot.protocols.review.steps import DEFEND, EXAMINE, INSPECT
from moot.protocols.spec import StepSpec
from moot.records.brief import Brief, at_least
from moot.records.evidence import Evidence
from moot.records.stop import Stop
from moot.records.text import some_of

REVIEWED = "The review ran to its end."
NOTHING_TO_REVIEW = "There is no text to review, so no model was called."
EMPTY_DIFF = "The diff is empty, so no model was called."


async def review(floor: Floor) -> str:
    brief, transcript = floor.brief, floor.transcript
    if not brief.evidence.subject:
        return NOTHING_TO_REVIEW if brief.evidence.receipts else EMPTY_DIFF

    allowed = Allowed(quotable=_texts(brief))
    await floor.ask_all(Ask(step=INSPECT, seat=seat, round=1, allowed=allowed) for seat in brief.panel)
    await floor.ask_all(_second_chances(transcript, floor.present(brief.panel)))
    await floor.ask_all(_examinations(transcript, floor.present(brief.panel)))
    await floor.ask_all(_defences(transcript, floor.present(brief.panel)))

    return floor.limit() or (REVIEWED if len(floor.present(brief.panel)) > 1 else Stop.SEATS_LOST)


def _second_chances(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    brief, objections = transcript.brief, raised_in(transcript).objections
    for seat in seats:
        if unquoted := requote.unquoted(objections, seat, 1, brief.fail_on):
            yield requote.ask_again(unquoted, _texts(brief))


def _examinations(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    """A seat examines what it did not raise, in a shuffled order, and is not told who raised it."""
    brief = transcript.brief
    objections = [each for each in raised_in(transcript).objections if each.state == "open"]
    for seat in seats:
        own = [each for each in objections if seat in each.raised_by]
        theirs = [each for each in objections if seat not in each.raised_by]
        Random(f"{brief.id}/{seat}").shuffle(theirs)
        allowed = Allowed(
            ids=[each.id for each in theirs],
            # These block only if someone confirms them, so silence would let them through.
            required=[
                each.id for each in theirs if not each.blocks and at_least(each.severity, brief.fail_on)
            ],
            own_ids=[each.id for each in own],
            quotable=_texts(brief),
        )
        view = {"objections": list(map(as_shown, theirs)), "own": own}
        if theirs:
            # A resumed 0.1.0 run has examinations from before any second chance.
            rests_on = transcript.turns_of(INSPECT.name) if brief.format == 1 else None
            yield Ask(step=EXAMINE, seat=seat, round=1, allowed=allowed, view=view, rests_on=rests_on)


def _defences(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    """A raiser sees only the rulings against it that count, and not how many there are on its side."""
    contested = contested_in(transcript)
    for seat in seats:
        if own := [each for each in contested if seat in each.raised_by]:
            shown = [
                as_shown(replace(each, remarks=[remark for remark in each.remarks if opposes(remark, each)]))
                for each in own
            ]
            allowed = Allowed(ids=[each.id for each in own])
            yield Ask(step=DEFEND, seat=seat, round=1, allowed=allowed, view={"objections": shown})


def _texts(brief: Brief) -> list[str]:
    return [document.text for document in brief.evidence.documents]


def estimate(brief: Brief) -> list[tuple[str, StepSpec]]:
    """Second chances and defences are rare, and are left out."""
    return [(seat, step) for seat in brief.panel for step in (INSPECT, EXAMINE) if brief.evidence.subject]


def request_for(evidence: Evidence, diff: bool) -> str:
    names = [" ".join(document.name.split()) for document in evidence.subject]
    listed = some_of(names, 3)
    return f"Review the changes to {listed}" if diff and names else f"Review {listed or 'the changes'}"
