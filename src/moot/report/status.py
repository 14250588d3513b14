"""What a run's status means, and whether a resume could change it."""

from moot.protocols import protocol_named, step_named
from moot.records.result import Result
from moot.records.stop import CUT_SHORT
from moot.report import contest

MEANINGS = {
    "consensus": "every seat ended on the same position, and the audit upheld the conclusion",
    "decision": "no consensus; the chair picked a course, and the audit upheld it",
    "disagreement": "no course was both picked and upheld",
    "passed": "no blocking issue was found, which is not proof that there is none",
    "unresolved": "issues are still open",
    "partial": "part of the run is missing, so this is no verdict",
    "failed": "there is no usable answer",
    "running": "not finished",
    "interrupted": "not finished",
    "cancelled": "not finished",
}


def meaning_of(result: Result) -> str:
    if meaning := contest.meaning_of(result):
        return meaning
    if result.status == "decision" and result.courses and not result.disagreements:
        return "the seats share a course, with a reservation or a risk, and the audit upheld it"
    return protocol_named(result.kind).meanings.get(result.status, MEANINGS[result.status])


def worth_resuming(result: Result) -> bool:
    """Not when a run is partial only because text was cut: a resume would see the same text."""
    if result.status == "partial":
        failed = (turn.error and not step_named(turn.step).spares_the_seat for turn in result.rounds)
        return result.stop_reason in CUT_SHORT or any(failed)
    return result.status in ("failed", "interrupted", "cancelled")
