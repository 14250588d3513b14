"""From a transcript to a result: what every protocol shares, then the protocol's own verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from moot.judging.challenge import contest_of, score_challenge
from moot.judging.debate import score_debate
from moot.judging.refine import score_refine
from moot.judging.review import score_review
from moot.judging.transcript import Transcript
from moot.records.brief import Brief, Kind, Member
from moot.records.evidence import Receipt
from moot.records.result import Provider, Result, Status
from moot.records.stop import CUT_SHORT, Stop
from moot.records.turn import Turn, Usage

_SCORERS: dict[Kind, Callable[[Transcript, Result], Result]] = {
    "debate": score_debate,
    "refine": score_refine,
    "review": score_review,
    "challenge": score_challenge,
}
"""Each is handed a result whose status is "partial" if anything failed, and sets the real status."""

_UNFINISHED = {
    "running": "The run is not finished.",
    "interrupted": "The run was interrupted.",
    "cancelled": "The run was cancelled.",
}


def score(transcript: Transcript, stop: Stop, spent: Sequence[Turn] | None = None) -> Result:
    """`spent` is every turn ever paid for, which after a resume is more than the transcript holds."""
    brief, turns = transcript.brief, transcript.turns
    spent = turns if spent is None else spent
    failures = [turn for turn in turns if turn.error and _needed(brief, turn)]
    shared = Result(
        id=brief.id,
        kind=brief.kind,
        question=brief.question,
        status="partial" if failures or stop in CUT_SHORT else "running",
        stop_reason=stop.value,
        providers={member.name: _provider(member, turns, spent) for member in brief.members},
        rounds=turns,
        evidence=[*brief.evidence.receipts, *_recalled(transcript)],
        usage=Usage.total(turn.usage for turn in spent),
        warnings=[*_warnings(brief, turns), *_earlier_conclusion(transcript, spent)],
        follows=brief.follows,
        created_at=brief.created_at,
    )
    return _SCORERS[brief.kind](transcript, shared)


def score_unfinished(transcript: Transcript, status: Status, spent: Sequence[Turn] | None = None) -> Result:
    """What there is so far, with nothing that could be taken for a verdict."""
    result = score(transcript, Stop.ROUNDS, spent)
    return replace(
        result,
        status=status,
        stop_reason=_UNFINISHED[status],
        conclusion="",
        choice=None,
        confidence=None,
        confidence_basis=[],
        agreements=[],
        disagreements=[],
        providers={name: replace(provider, completed=False) for name, provider in result.providers.items()},
        warnings=_warnings(transcript.brief, result.rounds),
    )


def _needed(brief: Brief, turn: Turn) -> bool:
    """Similarity is only reported, unless the user made agreement depend on it."""
    return turn.step != "measure" or brief.agreement_threshold is not None


def _provider(member: Member, turns: list[Turn], spent: Sequence[Turn]) -> Provider:
    own = [turn for turn in turns if turn.seat == member.name]
    failed = sorted((turn for turn in own if turn.error), key=lambda turn: not turn.lost)
    return Provider(
        completed=not failed and (bool(own) or not any(turn.error for turn in turns)),
        partial=bool(failed) and any(turn.text or turn.reply for turn in own),
        error=failed[0].error if failed else None,
        conversation_url=next(
            (turn.conversation_url for turn in reversed(own) if turn.conversation_url), None
        ),
        spec=member.spec,
        usage=Usage.total(turn.usage for turn in spent if turn.seat == member.name),
    )


def _recalled(transcript: Transcript) -> list[Receipt]:
    if transcript.brief.kind != "challenge":
        return []
    return [
        Receipt(
            name=f"{thought.id} ({thought.source or thought.kind})", state="sent", chars=len(thought.text)
        )
        for thought in contest_of(transcript).thoughts
    ]


def _earlier_conclusion(transcript: Transcript, spent: Sequence[Turn]) -> list[str]:
    """A mended seat reopens a debate. If the chair then fails, what it had concluded is still told."""
    said = [turn.reply for turn in spent if turn.step == "conclude" and turn.reply]
    if transcript.replies("conclude") or not said or not (text := said[-1].conclusion or said[-1].position):
        return []
    return [f"Before this run was resumed, the chair had concluded from less of the debate: {text}"]


def _warnings(brief: Brief, turns: list[Turn]) -> list[str]:
    warnings = [*brief.warnings, *brief.evidence.warnings]
    told = set()
    for turn in turns:
        warnings += [f"{turn.seat}: {warning}" for warning in turn.warnings]
        if turn.error and (turn.seat, turn.error) not in told:
            told.add((turn.seat, turn.error))
            warnings.append(
                f"{turn.seat} failed at the {turn.step} step ({turn.error.code}): {turn.error.message}"
            )
    return list(dict.fromkeys(warnings))
