"""The drafts of a refine run, the objections to them, and its verdict."""

from dataclasses import dataclass, replace

from moot.judging.ledger import Ledger, blocking_high, one_each
from moot.judging.transcript import Transcript
from moot.records.reply import Reply
from moot.records.result import Objection, Result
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
    ledger = Ledger()
    critiques, passed = 0, False
    for turn, reply in transcript.replies("draft", "assess", "redraft"):
        if reply.draft is not None:
            drafts.append(reply.draft)
            for response in one_each(reply.responses):
                if ledger.open(response.id):  # Only the critic can close it.
                    ledger.note(turn.seat, response)
        elif drafts:
            critiques = len(drafts)
            _enter_critique(transcript, ledger, turn, reply, drafts)
            passed = reply.verdict == "PASS" and not blocking_high(ledger.objections)
    return Progress(drafts, critiques, ledger.objections, passed)


def _enter_critique(
    transcript: Transcript, ledger: Ledger, turn: Turn, reply: Reply, drafts: list[str]
) -> None:
    unmentioned = {objection.id for objection in ledger.objections if objection.state == "open"}
    unmentioned -= {response.id for response in reply.responses}
    for response in one_each(reply.responses):
        if ledger.open(response.id):
            ledger.note(turn.seat, response, "open" if response.stands else "accepted")
    name = f"draft-{len(drafts)}"
    for point in reply.objections:
        found = None
        if point.quote:
            found = transcript.find_in(point.quote, name, drafts[-1]) or transcript.find_in_evidence(
                point.quote
            )
        unmentioned.discard(ledger.enter(turn, point, "draft", found).id)
    if reply.verdict == "PASS" and not any(point.severity == "high" for point in reply.objections):
        # The critic is told that PASS means that its earlier high and medium objections are fixed.
        for objection in ledger.objections:
            if objection.id in unmentioned and objection.severity != "low":
                ledger.update(replace(objection, state="accepted"))


def was_cut(transcript: Transcript) -> bool:
    return any(turn.cut_by_server for turn, _ in transcript.replies("assess")[-1:])


def score_refine(transcript: Transcript, result: Result, complete: bool) -> Result:
    progress = progress_of(transcript)
    if not transcript.replies("draft", "assess"):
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
        drafts=progress.drafts,
        objections=progress.objections,
        remaining_risks=[
            f"{each.id} ({each.severity}): {each.text}" for each in progress.open if each.blocks
        ],
        warnings=[*result.warnings, *warnings],
    )
