"""A review's objections as they were raised: placed, numbered, merged by their words, and tried."""

from dataclasses import replace

from moot.judging.ledger import Ledger, with_quote, words_of
from moot.judging.quotes import Found
from moot.judging.transcript import Transcript
from moot.protocols import requote
from moot.protocols.review.dismissed import enter_dismissals
from moot.protocols.review.house_rules import with_rule, with_rule_apart
from moot.protocols.review.proofs import ReviewLedger, enter_proofs
from moot.protocols.review.released_ids import ids_of_first_release
from moot.protocols.review.steps import INSPECT
from moot.records.brief import Brief
from moot.records.objections import Objection, Remark
from moot.records.reply import RawObjection
from moot.records.scripts import Proof
from moot.records.severity import at_least


def raised_in(transcript: Transcript) -> ReviewLedger:
    brief = transcript.brief
    ledger = ReviewLedger(brief.id, brief.earlier_objections)
    names = {document.name for document in brief.evidence.documents}
    inspections = transcript.replies_to_number(INSPECT.name)
    ids = ids_of_first_release(transcript, inspections) if brief.is_from_first_release else {}
    by_words: dict[str, list[str]] = {}
    for turn, reply in inspections:
        for index, written in enumerate(reply.objections):
            raised = with_rule_apart(transcript, turn, written)
            found = transcript.find_in_files(turn, raised.quote, raised.against, raised.line)
            against = found.name if found else raised.against if raised.against in names else None
            alike = by_words.setdefault(words_of(raised.text), [])
            twins = (each for each in map(ledger.open, alike) if each and turn.seat not in each.raised_by)
            if twin := next((each for each in twins if _could_be_one(each, against, found)), None):
                entered = _raised_again(twin, turn.seat, raised, against, found)
                ledger.also_brought.setdefault(twin.id, []).extend(filter(None, [raised.proof]))
            else:
                entered = ledger.enter(turn, raised, against, found, id=ids.get((turn.seat, index)))
                alike.append(entered.id)
            predates = raised.predates and is_beside_the_change(brief, found) and (not twin or twin.predates)
            entered = replace(entered, predates=predates)
            ledger.update(with_rule(transcript, entered, raised.rule))
            ledger.raised_in.setdefault(entered.id, []).append(turn.part)
    _enter_second_chances(transcript, ledger)
    enter_dismissals(transcript, ledger)
    enter_proofs(transcript, ledger)
    return ledger


def is_beside_the_change(brief: Brief, found: Found | None) -> bool:
    """Whether a seat may be believed that a fault is older: it quotes no line that a diff adds or removes."""
    if not found or found.is_changed:
        return False
    kinds = {each.name: each.kind for each in brief.evidence.subject}
    is_context = bool(found.markers)  # Also in a diff that was piped in, which is a file.
    return is_context or ("diff" in kinds.values() and kinds.get(found.name) != "file")


def _could_be_one(known: Objection, against: str | None, found: Found | None) -> bool:
    """The same words about two places are two faults."""
    if found and known.places:
        return not set(found.places).isdisjoint(known.places)
    return None in (against, known.against) or against == known.against


def _raised_again(
    known: Objection, seat: str, raised: RawObjection, against: str | None, found: Found | None
) -> Objection:
    if found and (known.quote_found is not True or (found.location and not known.location)):
        known = with_quote(known, raised.quote, found)
    if not at_least(known.severity, raised.severity):
        title = " ".join((raised.title or known.title).split())
        known = replace(known, severity=raised.severity, title=title, fix=raised.fix or known.fix)
    return replace(
        known,
        against=known.against or against,
        fix=known.fix or raised.fix,
        proof=known.proof or (Proof(script=raised.proof) if raised.proof else None),
        raised_by=[*known.raised_by, seat],
        counts_anyway=True,
        remarks=[*known.remarks, Remark(by=seat, stands=True, decision="raised")],
    )


def _enter_second_chances(transcript: Transcript, ledger: Ledger) -> None:
    for turn, reply in transcript.replies(requote.STEP.name):
        for response in reply.responses:
            if not (objection := ledger.open(response.id)) or objection.raised_by != [turn.seat]:
                continue
            if response.stands:
                found = transcript.find_in_files(turn, response.quote, objection.against, response.line)
                mended = with_quote(objection, response.quote, found)
                ledger.update(replace(mended, against=found.name if found else objection.against))
            else:
                ledger.withdraw_unquoted(turn.seat, response)
