"""How a challenger's position compares with the user's earlier thoughts."""

from dataclasses import replace
from itertools import pairwise

from moot.judging.constraints import reads_as_rule
from moot.judging.transcript import Transcript
from moot.protocols.challenge.citing import as_cited
from moot.protocols.challenge.contest import Contest, contest_of
from moot.protocols.challenge.steps import ARGUE
from moot.records.evidence import Receipt
from moot.records.result import CitedThought, Exchange, Move, Position, Result, Status


def lacks_grounds(transcript: Transcript) -> bool:
    """Nothing shows that the thoughts say what two models agree on, or that their newest word was heard."""
    contest = contest_of(transcript)
    agree = bool(contest.own and contest.exchanges and contest.exchanges[-1].same_course)
    return contest.cited.ignores_newer or (agree and not contest.cited.quoted)


def score_challenge(transcript: Transcript, result: Result, complete: bool) -> Result:
    contest = contest_of(transcript)
    receipts = [
        Receipt(name=f"{each.id} ({each.source or each.kind})", state="sent", chars=len(each.text))
        for each in contest.thoughts
    ]
    result = replace(
        result,
        thoughts=_thoughts(contest),
        evidence=[*result.evidence, *receipts],
        warnings=[*result.warnings, *_warnings(contest)],
    )
    if not contest.exchanges:
        return replace(result, status="failed")
    last, roles = contest.exchanges[-1], transcript.brief.roles
    conditions = transcript.replies(ARGUE.name)[-1][1].conditions or []
    challenger = _challenger(transcript, roles["challenger"], contest.exchanges)
    status: Status = "decision" if not contest.own else "consensus" if last.agreed else "disagreement"
    result = replace(
        result,
        status=status,
        conclusion=last.reply,
        choice=last.position if transcript.brief.options else None,
        conditions=conditions,
        positions=[replace(challenger, conditions=conditions)],
        exchanges=contest.exchanges,
    )
    if not (contest.own and contest.held and (held := contest.held.position)):
        return result
    advocate = Position(
        seat=roles["advocate"], first=held, final=held, history=[Move(round=0, position=held)]
    )
    words = " — ".join(filter(None, [held, contest.held.reasoning]))
    stance = [f"Your thoughts, as {advocate.seat} reads them: {words}"]
    return replace(
        result,
        positions=[*result.positions, advocate],
        advocate_case=contest.held.reasoning,
        agreements=stance if last.same_course and contest.grounded else [],
        disagreements=[] if last.same_course else stance,
        warnings=[*result.warnings, *transcript.doubts_about([(last.position, held)])],
    )


def _challenger(transcript: Transcript, seat: str, exchanges: list[Exchange]) -> Position:
    first, final = exchanges[0], exchanges[-1]
    history = [Move(round=first.round, position=first.position)] + [
        Move(
            round=now.round, position=now.position, changed=not transcript.same(before.position, now.position)
        )
        for before, now in pairwise(exchanges)
    ]
    changed = not transcript.same(first.position, final.position)
    return Position(seat=seat, first=first.position, final=final.position, changed=changed, history=history)


def _thoughts(contest: Contest) -> list[CitedThought]:
    """A lead that was not cited is in the receipts alone, unless it reads as a rule."""
    own = {each.id for each in contest.own}
    return [
        contest.cited.thoughts.get(each.id)
        or replace(as_cited(each), aside=each.kind == "note" and each.id not in own)
        for each in contest.thoughts
        if each.id in own or each.id not in contest.leads or (own and reads_as_rule(each.text))
    ]


def _warnings(contest: Contest) -> list[str]:
    warnings = contest.cited.warnings + [
        f"{each.id} is dated {day}, which is in the future, so it counts as undated."
        for each in contest.own
        if (day := contest.future_dates.get(each.id))
    ]
    if contest.held and contest.own and not contest.cited.quoted and not contest.cited.ignores_newer:
        warnings.append("No checked quote backs the advocate's reading of your thoughts.")
    if contest.cited.ignores_newer:
        warnings += [
            f"{newer.id} is newer than {older.id} and contradicts it, but the advocate does not go by it."
            for older, newer in contest.cited.outranked
        ]
    return warnings
