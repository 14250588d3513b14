"""The verdict of a debate."""

from dataclasses import replace

from moot.judging.independence import as_answered
from moot.judging.ledger import blocking
from moot.judging.sentences import open_risk
from moot.judging.transcript import Transcript
from moot.protocols.debate.conditions import distinct, held_conditions, not_taken_up, reservations, taken_up
from moot.protocols.debate.confidence import ConfidenceInputs, confidence_of
from moot.protocols.debate.courses import courses_of
from moot.protocols.debate.objections import accepted_in_vain, met_but_not_by_the_conclusion
from moot.protocols.debate.standing import Standing, standing_of
from moot.protocols.scoring import lacks_only_seats
from moot.records.brief import Member
from moot.records.reply import Reply
from moot.records.result import Audit, Position, Result, Status
from moot.records.turn import lost_in


def score_debate(transcript: Transcript, result: Result, complete: bool) -> Result:
    standing = standing_of(transcript)
    result = replace(result, warnings=[*result.warnings, *_earlier_conclusion(transcript)])
    if not standing.positions:
        return replace(result, status="failed")
    concluded = transcript.replies("conclude")
    chair = concluded[-1][1] if concluded else _without_a_chair(transcript, standing)
    audit = _audit(transcript) if concluded else Audit()

    def backs(position: str) -> bool:
        return chair.position is not None and transcript.same(chair.position, position)

    backers = [vote for vote in standing.votes if concluded and backs(vote.final)]
    open_high = blocking(standing.objections, "high")
    unmet = accepted_in_vain(standing.objections)
    panel = [member for member in as_answered(transcript.brief.members, transcript.turns) if member.votes]
    held = held_conditions(standing.answers)
    left_out = [id for _, reply in transcript.replies("audit") for id in reply.left_out]
    dropped = not_taken_up(chair, held, left_out)
    reserved = reservations(dropped, [vote.seat for vote in backers])
    passed_over = met_but_not_by_the_conclusion(
        transcript,
        standing.objections if backers else [],
        standing.positions,
        standing.safeguards,
        chair.position or "",
        [each.text for each in dropped],
    )
    questions = _open_questions(chair, standing)
    lost = lost_in(transcript.turns)
    confidence, basis = confidence_of(
        ConfidenceInputs(
            panel=panel,
            final_backers=len(backers),
            blind_backers=sum(not vote.changed for vote in backers),
            open_high=len(open_high),
            unmet_high=len(unmet) + len(passed_over),
            unexplained=sum(position.unexplained for position in standing.positions),
            audit_verdict=audit.verdict,
            audit_findings=len(audit.findings),
            open_questions=len(questions),
            lost_seats=len(lost),
            incomplete=not complete and not lacks_only_seats(transcript, result),
            concluded=bool(concluded),
        )
    )
    status: Status = "disagreement"
    if backers and audit.verdict == "upheld":
        united = standing.agreed and len(backers) == len(panel)
        status = "consensus" if united and not reserved else "decision"

    dissent = [_own_words(standing, position) for position in standing.positions if not backs(position.final)]
    finals = [position.final for position in standing.positions]
    compared = [(one, final) for one in (*finals[:1], chair.position) if one for final in finals]
    compared += [(vote.first, vote.final) for vote in standing.votes]
    # With no other course, what a chair calls a disagreement is a doubt about this one.
    disputes, doubts = (chair.disagreements, []) if dissent else ([], chair.disagreements)
    return replace(
        result,
        status=status,
        conclusion=chair.conclusion or chair.position or "The chair declined to pick a course.",
        choice=chair.position if transcript.brief.options else None,
        confidence=confidence,
        confidence_basis=basis,
        rationale=chair.rationale,
        agreements=chair.agreements,
        disagreements=[*dissent, *disputes],
        conditions=distinct(taken_up(chair, held) if concluded else chair.conditions or ()),
        reservations=reserved,
        open_questions=questions,
        courses=courses_of(transcript, standing.positions, chair.position),
        remaining_risks=[
            *chair.remaining_risks,
            *doubts,
            *map(open_risk, open_high),
            *(f"{each.id} was accepted, but the answer stayed the same: {each.text}" for each in unmet),
            *(
                f"{each.id} was accepted, and the conclusion does not meet it: {each.title}"
                for each in passed_over
            ),
        ],
        next_actions=chair.next_actions,
        positions=standing.positions,
        objections=standing.objections,
        audit=audit,
        warnings=[
            *result.warnings,
            *transcript.doubts_about(compared),
            *_set_aside(standing),
            *_audited_by_itself(transcript, panel),
        ],
    )


def _open_questions(chair: Reply, standing: Standing) -> list[str]:
    """The chair's choice of them; all of the seats' if it made none."""
    asked = [each for answer in standing.answers.values() for each in answer.open_questions or ()]
    return distinct(asked if chair.open_questions is None else chair.open_questions)


def _set_aside(standing: Standing) -> list[str]:
    return [
        f"{each.id} is high and open, but blocks nothing, since its quote was not found."
        for each in standing.objections
        if (each.state, each.severity) == ("open", "high") and not each.blocks
    ]


def _audited_by_itself(transcript: Transcript, panel: list[Member]) -> list[str]:
    """By who answered, as either may be a stand-in. A panel of one model has a warning of its own."""
    closing = [turn for step in ("conclude", "audit") for turn, _ in transcript.replies(step)[-1:]]
    models = [turn.answered_by.model for turn in closing if turn.answered_by]
    if len(models) < 2 or models[0] != models[1] or len({each.model for each in panel}) == 1:
        return []
    chair, auditor = (turn.seat for turn in closing)
    return [
        f"The auditor, {auditor}, is the same model as the chair, {chair}, so the audit is not independent."
    ]


def _earlier_conclusion(transcript: Transcript) -> list[str]:
    """A mended seat reopens a debate. If the chair then fails, what it had concluded is still told."""
    said = [turn.reply for turn in transcript.spent if turn.step == "conclude" and turn.reply]
    if transcript.replies("conclude") or not said or not (text := said[-1].conclusion or said[-1].position):
        return []
    return [f"Before this run was resumed, the chair had concluded from less of the debate: {text}"]


def _audit(transcript: Transcript) -> Audit:
    for turn, reply in reversed(transcript.replies("audit")):
        return Audit(auditor=turn.seat, verdict=reply.verdict, findings=reply.findings)
    return Audit()


def _without_a_chair(transcript: Transcript, standing: Standing) -> Reply:
    """What is left stands for itself where it is of one mind. Code never picks a side."""
    left = standing.votes or standing.positions
    if not all(transcript.same(left[0].final, other.final) for other in left):
        return Reply(conclusion="No seat could conclude, and the last positions were not found to agree.")
    answer = standing.answers[left[0].seat]
    return Reply(
        position=answer.position,
        conclusion=f"{answer.position}\n\n{answer.reasoning}".strip(),
        conditions=[each for seat in left for each in standing.answers[seat.seat].conditions or ()],
    )


def _own_words(standing: Standing, position: Position) -> str:
    conditions = "\n".join(f"- Condition: {each}" for each in position.conditions)
    reasoning = "\n\n".join(filter(None, [standing.answers[position.seat].reasoning, conditions]))
    return f"{position.seat}: {position.final}" + (f" — {reasoning}" if reasoning else "")
