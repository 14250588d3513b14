"""What each seat of a review is asked at each step."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from moot.judging.ledger import as_shown, opposes
from moot.judging.reading import Allowed
from moot.judging.transcript import Transcript
from moot.protocols import requote
from moot.protocols.floor import Ask
from moot.protocols.grouping import quotable_in
from moot.protocols.review.across_parts import Grouper, Likeness
from moot.protocols.review.proofs import not_borne_out
from moot.protocols.review.raised import raised_in
from moot.protocols.review.rulings import contested_in
from moot.protocols.review.steps import AMEND, DEFEND, EXAMINE, INSPECT
from moot.records.objections import Objection, Remark
from moot.records.severity import at_least


def inspections(transcript: Transcript) -> Iterator[Ask]:
    """Every seat is given every part."""
    brief = transcript.brief
    if not brief.evidence.subject:
        return
    for part, shows in brief.split.numbered.items() if brief.split else [(None, None)]:
        allowed = Allowed(
            quotable=quotable_in(brief, shows),
            proofs=brief.began_with_scripts,
            rules=brief.evidence.has_rules,
        )
        for seat in brief.panel:
            yield Ask(step=INSPECT, seat=seat, round=1, allowed=allowed, shows=shows, part=part)


def second_chances(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    brief, ledger = transcript.brief, raised_in(transcript)
    grouper = Grouper(transcript, ledger)
    for seat in seats:
        for group in grouper.groups(requote.unquoted(ledger.objections, seat, 1, brief.fail_on)):
            yield grouper.put(group, requote.ask_again(group.objections, quotable_in(brief, group.shows)))


def amendments(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    ledger = raised_in(transcript)
    grouper = Grouper(transcript, ledger)
    for seat in seats:
        for group in grouper.groups(not_borne_out(ledger.objections, seat)):
            own = group.objections
            allowed, view = Allowed(ids=[each.id for each in own]), {"objections": list(map(as_shown, own))}
            yield grouper.put(group, Ask(step=AMEND, seat=seat, round=1, allowed=allowed, view=view))


def amended(transcript: Transcript) -> set[str]:
    return {each.id for _, reply in transcript.replies(AMEND.name) for each in reply.responses}


def examinations(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    """A seat examines what it did not raise, in a shuffled order, and is not told who raised it."""
    brief, ledger = transcript.brief, raised_in(transcript)
    objections = [each for each in ledger.objections if each.state == "open"]
    grouper = Grouper(transcript, ledger)
    earlier = [each.objection for each in brief.carried or ()]
    likeness = Likeness(objections, brief.split.objection_room) if brief.split else None
    for seat in seats:
        for group in grouper.groups([each for each in objections if seat not in each.raised_by]):
            theirs = list(group.objections)
            Random(f"{brief.id}/{seat}").shuffle(theirs)
            own = [] if likeness else [each for each in objections if seat in each.raised_by]
            others = likeness.others(theirs) if likeness else []
            allowed = Allowed(
                ids=[each.id for each in theirs],
                # These block only if someone confirms them, so silence would let them through.
                required=[
                    each.id for each in theirs if not each.blocks and at_least(each.severity, brief.fail_on)
                ],
                own_ids=[each.id for each in own + others + earlier],
                proved=[each.id for each in theirs if each.is_proved],
                quotable=quotable_in(brief, group.shows),
            )
            view = {"objections": list(map(as_shown, theirs)), "own": own, "others": others}
            # A resumed 0.1.0 run has examinations from before any second chance.
            rests_on = transcript.turns_of(INSPECT.name) if brief.is_from_first_release else None
            ask = Ask(step=EXAMINE, seat=seat, round=1, allowed=allowed, view=view, rests_on=rests_on)
            yield grouper.put(group, ask)


def defences(transcript: Transcript, seats: list[str]) -> Iterator[Ask]:
    """A raiser sees only the rulings against it that count, and not how many there are on its side."""
    contested, grouper = contested_in(transcript), Grouper(transcript, raised_in(transcript))
    for seat in seats:
        for group in grouper.groups([each for each in contested if seat in each.raised_by]):
            own = group.objections
            view = {"objections": [as_shown(replace(each, remarks=_against(each))) for each in own]}
            doubted = [each.id for each in own if any(remark.doubts_script for remark in each.remarks)]
            allowed = Allowed(ids=[each.id for each in own], proved=doubted)
            yield grouper.put(group, Ask(step=DEFEND, seat=seat, round=1, allowed=allowed, view=view))


def _against(objection: Objection) -> list[Remark]:
    return [each for each in objection.remarks if opposes(each, objection) or each.doubts_script]
