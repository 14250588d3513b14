"""From a transcript to a result. The protocol proposes a verdict; only here is a run found incomplete."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from moot.judging.coverage import cure_for_cuts, cuts_in, in_which, not_seen, receipts_of, with_failed_parts
from moot.judging.drift import described
from moot.judging.independence import changes_of_model
from moot.judging.lookups import receipts_for
from moot.judging.scripts import advice_on, scripts_in
from moot.judging.sentences import fault_ending
from moot.judging.transcript import Transcript
from moot.judging.verdict import earned
from moot.protocols import protocol_named, step_named
from moot.records.brief import Brief, Member
from moot.records.evidence import Receipt
from moot.records.parts import parts_of
from moot.records.result import Provider, Result, Status
from moot.records.stop import CUT_SHORT, Stop
from moot.records.turn import Turn, Usage, lost_in

_UNFINISHED = {
    "running": "The run is not finished.",
    "interrupted": "The run was interrupted.",
    "cancelled": "The run was cancelled.",
}


def transcript_of(
    brief: Brief, turns: Iterable[Turn] = (), spent: Sequence[Turn] | None = None
) -> Transcript:
    steps = protocol_named(brief.kind).procedure.steps
    return Transcript(brief, [step.name for step in steps], turns, spent)


def score(transcript: Transcript, stop: str) -> Result:
    brief, turns, spent = transcript.brief, transcript.turns, transcript.spent
    protocol = protocol_named(brief.kind)
    cuts = cuts_in(brief, turns)
    unread = (turn for turn in turns if turn.error and step_named(turn.step).per_part == "reads")
    receipts = with_failed_parts(receipts_of(brief, cuts), brief, unread)
    shared = Result(
        id=brief.id,
        kind=brief.kind,
        question=brief.question,
        status="running",
        stop_reason=str(stop),
        providers={member.name: _provider(member, turns, spent) for member in brief.members},
        rounds=turns,
        evidence=[*receipts, *receipts_for(spent if brief.project else (), receipts)],
        parts=parts_of(brief.split),
        usage=Usage.total(turn.usage for turn in spent),
        warnings=[
            *_warnings(brief, turns),
            *filter(None, [not_seen(receipts), cure_for_cuts(cuts, receipts)]),
        ],
        follows=brief.follows,
        repo=brief.project.path if brief.project else None,
        scripts_allowed=brief.began_with_scripts,
        created_at=brief.created_at,
    )
    complete = _is_complete(transcript, stop, receipts)
    result = protocol.procedure.score(transcript, shared, complete)
    if protocol.concludes_with_draft:
        result = described(result, brief)
    return earned(result, complete=complete, gate=brief.fail_on)


def score_unfinished(transcript: Transcript, status: Status) -> Result:
    """What there is so far, with nothing that could be taken for a verdict."""
    result = score(transcript, Stop.ROUNDS)
    return replace(
        result,
        status=status,
        stop_reason=_UNFINISHED[status],
        conclusion="",
        drift=None,
        rests_on="",
        choice=None,
        confidence=None,
        confidence_basis=[],
        agreements=[],
        disagreements=[],
        conditions=[],
        reservations=[],
        open_questions=[],
        courses=[],
        providers={name: replace(provider, completed=False) for name, provider in result.providers.items()},
        warnings=_warnings(transcript.brief, result.rounds),
    )


def lacks_only_seats(transcript: Transcript, result: Result) -> bool:
    """Whether the run would be complete, but for the turns of seats that were lost."""
    return _is_complete(transcript, result.stop_reason, result.evidence, without=lost_in(transcript.turns))


def _is_complete(
    transcript: Transcript, stop: str, receipts: list[Receipt], without: Collection[str] = ()
) -> bool:
    brief, turns = transcript.brief, [turn for turn in transcript.turns if turn.seat not in without]
    unseen = any(each.missing for each in receipts) or any(
        (turn.cut_by_server or turn.task_cut) and turn.reply for turn in turns
    )
    unread = any(turn.error and step_named(turn.step).needed(brief) for turn in turns)
    lacks_grounds = protocol_named(brief.kind).procedure.lacks_grounds
    return not (unseen or unread or stop in CUT_SHORT or lacks_grounds(transcript))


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


def _warnings(brief: Brief, turns: list[Turn]) -> list[str]:
    changes = changes_of_model(brief, turns, roles_only=protocol_named(brief.kind).roles_only)
    warnings = [*brief.warnings, *brief.evidence.warnings, *changes]
    alike: dict[object, list[Turn]] = defaultdict(list)
    for turn in turns:
        alike[_failure_of(turn)].append(turn)
    for turn in turns:
        warnings += [f"{turn.seat}: {warning}" for warning in turn.warnings]
        if turn.error and (failed := alike.pop(_failure_of(turn), None)):
            parts = sorted({each.part for each in failed if each.part})
            where = f"the {turn.step} step{in_which(brief, parts)}"
            warnings.append(f"{turn.seat} failed at {where} {fault_ending(turn.error)}")
    if brief.project:
        warnings += advice_on((run for _, run in scripts_in(turns)), brief.project.path)
    return list(dict.fromkeys(warnings))


def _failure_of(turn: Turn) -> object:
    """Parts that failed alike share a warning, though each message may have its own sum or request id."""
    return (turn.seat, turn.step, turn.error.code) if turn.error and turn.part else (turn.seat, turn.error)
