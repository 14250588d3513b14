"""The words for what a seat said about an objection. They claim no more than the seat did."""

from dataclasses import dataclass

from moot.judging.ledger import has_reason
from moot.records.objections import Objection, Remark
from moot.records.reply import Response

_VERBS = {
    "raised": "raised it too",
    "confirm": "confirms it",
    "refute": "says it is wrong",
    "duplicate": "says it repeats another objection",
    "elsewhere": "says it is outside what is under review",
    "intended": "says it is intended",
    "unsure": "is unsure",
    "maintain": "maintains it",
    "withdraw": "withdraws it",
    "accept": "accepts it",
    "rebut": "rejects it",
    "fixed": "says it is fixed",
    "open": "says it is not fixed",
    "disputed": "disputes it",
    "passes": "ran the check again",
    "proof passes": "ran its script again, and it passes",
    "objection": "rules that it stands",
    "rebuttal": "rules that it was answered",
}


@dataclass(frozen=True)
class WordedRemark:
    by: str
    verb: str
    """What follows the seat's name, such as "confirms it"."""
    text: str
    quote: str | None
    caveat: str
    """A sentence on why it does not count. Empty if it does."""
    title: str | None = None
    """Where `text` is that of a merged objection, its title."""


def remarks_on(objection: Objection) -> list[WordedRemark]:
    """A seat that raised it too, and added nothing, is already named among the raisers."""
    return [
        WordedRemark(
            each.by,
            _verb(each, objection) + ", and finds that its script shows something else" * each.doubts_script,
            each.text,
            _own_quote(each, objection),
            _caveat(each, objection),
            each.title,
        )
        for each in objection.remarks
        if each.decision != "raised" or each.text or each.by not in objection.raised_by
    ]


def response_label(response: Response, objection: Objection | None) -> str:
    """For the transcript, which shows what a seat replied, whether or not that counted."""
    if response.decision:
        return f"{response.id}, {_decided(response)}"
    if objection and objection.basis and response.stands:  # In 0.1.0's turns, that may have been "unsure".
        return f"{response.id}, does not dispute it"
    return f"{response.id} {'holds' if response.stands else 'does not hold'}"


def _verb(remark: Remark, objection: Objection) -> str:
    own = remark.by == objection.by
    if remark.decision == "fixed" and not remark.stands and remark.checked:
        return "confirms the fix"
    if remark.decision == "raised" and own:
        return "also put it this way"
    if remark.decision:
        return _decided(remark)
    if own:
        return "maintains it" if remark.stands else "lets it go"
    if not remark.stands:
        return "disagrees"
    # Release 0.1.0 kept no decision. A run of its that was resumed since says no more than is known.
    return "does not dispute it" if objection.basis else "agrees"


def _decided(said: Remark | Response) -> str:
    verb = _VERBS.get(said.decision or "", f'answers "{said.decision}"')
    if said.decision == "duplicate" and said.of:
        verb = f"says it repeats {said.of}"
    return f"{verb}, and rates it {said.severity}" if said.severity and said.stands else verb


def _own_quote(remark: Remark, objection: Objection) -> str | None:
    """None where a supporter only repeats the objection's quote."""
    return None if remark.stands and remark.quote == objection.quote else remark.quote


def _caveat(remark: Remark, objection: Objection) -> str:
    if remark.checked is not False:
        return ""
    was_proved = objection.proof and (objection.proof.proves or objection.proof.dropped)
    if was_proved and remark.decision in ("refute", "elsewhere"):
        return "This does not count: no vote outweighs a script that moot ran."
    if remark.stands and remark.severity:
        return "The lower rating does not count: no reason was given."
    if remark.stands:
        return "This does not settle it: the seat kept its position."
    if remark.decision == "fixed":
        return "This does not count: moot could not find the fix."
    if not has_reason(Response(id="", stands=remark.stands, text=remark.text, decision=remark.decision)):
        return "This does not count: no reason was given."
    if not remark.quote:
        return "This does not count: nothing was quoted to support it."
    if remark.decision == "rebuttal":
        return "This does not count: moot found no reasoned rebuttal that the quote bears out."
    return "This does not count: the quote was not found, or is too short to settle it."
