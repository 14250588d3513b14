"""What each seat of a review is asked at each step."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from moot.judging.ledger import as_shown, opposes
from moot.judging.reading import Allowed
from moot.judging.transcript import Transcript
from moot.protocols import requote
from moot.protocols.floor import Ask
from moot.protocols.review.proofs import not_borne_out
from moot.protocols.review.raised import raised_in
from moot.protocols.review.rulings import contested_in
from moot.protocols.review.steps import AMEND, DEFEND, EXAMINE, INSPECT
from moot.records.brief import Brief, at_least
from moot.records.result import Objection, Remark


def inspections(transcript: Transcript) -> Iterator[Ask]:
    brief = transcript.brief
    allowed = Allowed(quotable=_texts(brief), proofs=bool(brief.project and brief.project.runs))
    return (Ask(step=INSPECT, seat=seat, round=1, allowed=allowed) for seat in brief.panel)


def second_chances(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    brief, objections = transcript.brief, raised_in(transcript).objections
    for seat in seats:
        if unquoted := requote.unquoted(objections, seat, 1, brief.fail_on):
            yield requote.ask_again(unquoted, _texts(brief))


def amendments(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    objections = raised_in(transcript).objections
    for seat in seats:
        if own := not_borne_out(objections, seat):
            allowed, view = Allowed(ids=[each.id for each in own]), {"objections": list(map(as_shown, own))}
            yield Ask(step=AMEND, seat=seat, round=1, allowed=allowed, view=view)


def amended(transcript: Transcript) -> set[str]:
    return {each.id for _, reply in transcript.replies(AMEND.name) for each in reply.responses}


def examinations(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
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
            proved=[each.id for each in theirs if each.is_proved],
            quotable=_texts(brief),
        )
        view = {"objections": list(map(as_shown, theirs)), "own": own}
        if theirs:
            # A resumed 0.1.0 run has examinations from before any second chance.
            rests_on = transcript.turns_of(INSPECT.name) if brief.format == 1 else None
            yield Ask(step=EXAMINE, seat=seat, round=1, allowed=allowed, view=view, rests_on=rests_on)


def defences(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    """A raiser sees only the rulings against it that count, and not how many there are on its side."""
    contested = contested_in(transcript)
    for seat in seats:
        if own := [each for each in contested if seat in each.raised_by]:
            shown = [as_shown(replace(each, remarks=_against(each))) for each in own]
            doubted = [each.id for each in own if any(remark.doubts_script for remark in each.remarks)]
            allowed = Allowed(ids=[each.id for each in own], proved=doubted)
            yield Ask(step=DEFEND, seat=seat, round=1, allowed=allowed, view={"objections": shown})


def _against(objection: Objection) -> list[Remark]:
    return [each for each in objection.remarks if opposes(each, objection) or each.doubts_script]


def _texts(brief: Brief) -> list[str]:
    return [document.text for document in brief.evidence.documents]
