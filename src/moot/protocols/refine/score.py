"""The drafts of a refinement, the objections to them, and its verdict."""

from dataclasses import dataclass, replace

from moot.judging.ledger import Ledger, blocking, has_reason
from moot.judging.transcript import Transcript
from moot.protocols.refine.steps import ASSESS, DRAFT, REDRAFT
from moot.records.reply import Reply, Response
from moot.records.result import Objection, Result
from moot.records.text import count
from moot.records.turn import Turn


@dataclass(frozen=True)
class Progress:
    drafts: list[str]
    critiques: int
    objections: list[Objection]
    passed: bool

    @property
    def open(self) -> list[Objection]:
        return [objection for objection in self.objections if objection.state == "open"]


def progress_of(transcript: Transcript) -> Progress:
    drafts = [] if transcript.brief.draft is None else [transcript.brief.draft]
    ledger = Ledger(transcript.brief.id)
    critiques, passed = 0, False
    for turn, reply in transcript.replies(DRAFT.name, ASSESS.name, REDRAFT.name):
        if reply.draft is not None:
            drafts.append(reply.draft)
            for response in reply.responses:
                if ledger.open(response.id):  # Only the critic can close it.
                    ledger.note(turn.seat, response)
        elif drafts:
            critiques = len(drafts)
            _enter_critique(transcript, ledger, turn, reply, drafts)
            passed = reply.verdict == "PASS" and not blocking(ledger.objections, "high")
    return Progress(drafts, critiques, ledger.objections, passed)


def _enter_critique(
    transcript: Transcript, ledger: Ledger, turn: Turn, reply: Reply, drafts: list[str]
) -> None:
    name = f"draft-{len(drafts)}"
    for response in reply.responses:
        if not (objection := ledger.open(response.id)):
            continue
        if response.stands:
            ledger.note(turn.seat, response)
        elif response.decision != "withdraw" and _is_mended(transcript, objection, response, drafts):
            ledger.close_if(True, turn.seat, response, "accepted")
        elif response.decision == "withdraw" or (has_reason(response) and _is_disputed(objection)):
            ledger.withdraw(turn.seat, replace(response, decision="withdraw"))
        else:
            ledger.close_if(False, turn.seat, response, "accepted")
    for raised in reply.objections:
        found = transcript.find_in(
            raised.quote, name, drafts[-1], raised.line
        ) or transcript.find_in_evidence(turn, raised.quote)
        # No other seat will check it, so a slip in its quote must not let the draft through.
        ledger.update(replace(ledger.enter(turn, raised, "draft", found), counts_anyway=True))


def _is_mended(transcript: Transcript, objection: Objection, response: Response, drafts: list[str]) -> bool:
    """The draft has changed, and either the words at fault are gone or the critic quotes it as it is now."""
    then, now = drafts[objection.round - 1], drafts[-1]
    if then == now:
        return False
    if objection.quote and transcript.find_in(objection.quote, "then", then):
        exact = " ".join(objection.quote.split())
        # The search forgives a typo, so it would still find one that has been mended.
        gone = exact in " ".join(then.split()) and exact not in " ".join(now.split())
        if gone or not transcript.find_in(objection.quote, "now", now):
            return True
        if transcript.find_in(response.quote, "fault", objection.quote):
            return False  # The words at fault, as they were, show no mending.
    found = transcript.find_in(response.quote, "now", now)
    return bool(found and (found.distinctive or not transcript.find_in(response.quote, "then", then)))


def _is_disputed(objection: Objection) -> bool:
    """The reviser's last word was that it is mistaken, so a critic who lets it go has taken it back."""
    return (
        bool(objection.remarks) and not objection.remarks[-1].stands and objection.remarks[-1].checked is None
    )


def score_refine(transcript: Transcript, result: Result, complete: bool) -> Result:
    progress = progress_of(transcript)
    if not transcript.replies(DRAFT.name, ASSESS.name):
        return replace(result, status="failed", drafts=progress.drafts)
    warnings = []
    if not progress.critiques:
        warnings.append("This draft has not been critiqued.")
    elif len(progress.drafts) > progress.critiques:
        warnings.append("The newest draft has not been critiqued, so the one before it is returned.")
    return replace(
        result,
        status="passed" if progress.passed else "unresolved",
        conclusion=progress.drafts[max(progress.critiques, 1) - 1],
        rests_on=_grounds(progress) if progress.passed and complete else "",
        drafts=progress.drafts,
        objections=progress.objections,
        remaining_risks=[f"{each.id} ({each.severity}): {each.text}" for each in progress.open],
        warnings=[*result.warnings, *warnings],
    )


def _grounds(progress: Progress) -> str:
    fates = {
        "accepted": "fixed, as code checked against the text",
        "withdrawn": "withdrawn",
        "open": "still open, below high",
    }
    counts = {fate: sum(each.state == state for each in progress.objections) for state, fate in fates.items()}
    told = "; ".join(f"{number} {fate}" for fate, number in counts.items() if number)
    objections = (
        f"It raised {count(len(progress.objections), 'objection')}: {told}."
        if told
        else "It raised no objection."
    )
    return f"The pass rests on one critic's reading. {objections}"
