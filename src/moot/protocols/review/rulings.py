"""What the examiners' rulings and the raisers' answers do to each objection of a review.

One seat never overrules one. An objection is closed or lowered by its raiser, or by two or more other seats
who are most of the others. A lost seat rules on nothing, so it still counts among the others.
"""

from dataclasses import replace

from moot.judging.ledger import Ledger, has_reason, is_backed, is_most, opposes
from moot.judging.transcript import Transcript
from moot.protocols.review.house_rules import grounds_to_close
from moot.protocols.review.raised import raised_in
from moot.protocols.review.steps import DEFEND, EXAMINE
from moot.records.objections import Objection, Remark
from moot.records.reply import Response
from moot.records.severity import SEVERITIES, Severity, at_least
from moot.records.turn import Turn


def ruled_in(transcript: Transcript) -> list[Objection]:
    """Every objection with its fate, before duplicates are merged."""
    ledger = _examined(transcript)
    for turn, reply in transcript.replies(DEFEND.name):
        for response in reply.responses:
            if (objection := ledger.open(response.id)) and turn.seat in objection.raised_by:
                gives_way = not response.stands or _lowers(response.severity, objection)
                ledger.note(turn.seat, response, checked=has_reason(response) if gives_way else None)
    for objection in ledger.objections:
        if {each.by for each in objection.remarks if each.doubts_script} >= {*objection.raised_by}:
            objection = ledger.update(_without_its_proof(objection))
        given_way = [each for each in objection.remarks if each.by in objection.raised_by and each.checked]
        if objection.state == "open" and len(given_way) == len(objection.raised_by):
            ledger.update(_after(given_way, objection, replace(objection, state="withdrawn")))
    return [replace(each, predates=True) if _was_put_elsewhere(each) else each for each in ledger.objections]


def _was_put_elsewhere(objection: Objection) -> bool:
    against = {each.decision for each in objection.remarks if opposes(each, objection)}
    return objection.state != "open" and against == {"elsewhere"}


def contested_in(transcript: Transcript) -> list[Objection]:
    """Those against which, or against whose scripts, as many seats stand as for. Raisers answer once."""
    objections = _examined(transcript).objections
    raisers = {each.id: each.raised_by for each in objections}

    def backs(remark: Remark) -> bool:
        return remark.decision == "confirm" or remark.by in raisers.get(remark.of or "", ())

    def is_contested(objection: Objection) -> bool:
        against = {each.by for each in objection.remarks if opposes(each, objection)}
        backers = {*objection.raised_by, *(each.by for each in objection.remarks if backs(each))} - against
        return len(against) >= len(backers)

    def is_doubted(objection: Objection) -> bool:
        doubters = sum(each.doubts_script for each in objection.remarks)
        return objection.is_proved and doubters >= len(objection.raised_by)

    gate = transcript.brief.fail_on
    return [
        each
        for each in objections
        if each.blocks and (is_doubted(each) or (at_least(each.severity, gate) and is_contested(each)))
    ]


def _examined(transcript: Transcript) -> Ledger:
    ledger = raised_in(transcript)
    for turn, reply in transcript.replies(EXAMINE.name):
        for response in reply.responses:
            if (objection := ledger.open(response.id)) and turn.seat not in objection.raised_by:
                ledger.note(turn.seat, response, checked=_is_checked(transcript, turn, response, objection))
    for objection in ledger.objections:
        if objection.state == "open":
            ledger.update(_ruled(objection, others=len(transcript.brief.panel) - 1))
    return ledger


def _is_checked(transcript: Transcript, turn: Turn, response: Response, objection: Objection) -> bool | None:
    if objection.is_proved and response.decision in ("refute", "elsewhere"):
        return False  # It happens, and this change makes it happen.
    if objection.predates and response.decision == "elsewhere":
        return None  # It agrees with the raiser, and closes nothing.
    if not response.stands:
        found = transcript.find_in_files(turn, response.quote, objection.against)
        found = grounds_to_close(transcript, response.quote, objection, found)
        found = found or transcript.find_in_output(turn, response.quote)
        return has_reason(response) and bool(found and found.distinctive)
    if response.decision == "confirm" and _lowers(response.severity, objection):
        return has_reason(response)
    return None


def _ruled(objection: Objection, others: int) -> Objection:
    def enough(seats: int) -> bool:
        return is_most(seats, of=others)

    if objection.is_proved or any(each.decision == "confirm" for each in objection.remarks):
        objection = replace(objection, predates=False)  # A script or an examiner lays it on this change.
    objection = replace(objection, counts_anyway=objection.counts_anyway or is_backed(objection))
    if enough(sum(each.doubts_script for each in objection.remarks)):
        objection = _without_its_proof(objection)
    against = [each for each in objection.remarks if opposes(each, objection)]
    if enough(len(against)):
        refuting = [each for each in against if not each.stands]
        return _after(
            refuting if enough(len(refuting)) else against, objection, replace(objection, state="rebutted")
        )

    # A seat that finds it graver has in effect raised it so, and it takes as many to overrule that.
    proposing = [each for each in objection.remarks if each.decision in ("confirm", "duplicate")]
    graver = [each.severity for each in proposing if each.severity and not _lowers(each.severity, objection)]
    content = [each for each in proposing if not each.severity or _lowers(each.severity, objection)]
    if graver and not enough(len(objection.raised_by) + len(content)):
        return _weighed(objection, min(graver, key=SEVERITIES.index))
    return objection


def _after(remarks: list[Remark], objection: Objection, closed: Objection) -> Objection:
    """Closed if all these remarks would close it; else lowered, to the gravest that any of them leaves."""
    left = [each.severity for each in remarks if each.stands and each.severity]
    return _weighed(objection, min(left, key=SEVERITIES.index)) if left else closed


def _without_its_proof(objection: Objection) -> Objection:
    return replace(objection, proof=objection.proof and replace(objection.proof, dropped=True))


def _weighed(objection: Objection, severity: Severity) -> Objection:
    return replace(objection, severity=severity, raised_as=objection.first_severity)


def _lowers(proposed: Severity | None, objection: Objection) -> bool:
    return proposed is not None and not at_least(proposed, objection.severity)
