"""Doubt never passes. Every protocol's verdict goes through here, and can only be lowered.

`passed`, `consensus` and `decision` need all three of these:

1. Seen: every seat was shown all of the subject.
2. Read: every turn that matters was answered and read.
3. Answered: every objection that could block was closed with a reason that code has checked, or
   dismissed by a person. A `decision` may leave one open, as a named risk.

The first two make a run complete.
"""

from dataclasses import replace

from moot.judging.sentences import objection_id_of, open_risk
from moot.records.objections import Objection
from moot.records.result import Result, Status
from moot.records.severity import Severity, at_least

_IF_UNANSWERED: dict[Status, Status] = {"passed": "unresolved", "consensus": "decision"}


def earned(result: Result, *, complete: bool, gate: Severity) -> Result:
    if result.status == "failed":
        return result
    if left := [each for each in result.objections if is_unanswered(each, gate)]:
        named = set(map(objection_id_of, result.remaining_risks))
        risks = [*result.remaining_risks, *(open_risk(each) for each in left if each.id not in named)]
        result = replace(
            result, status=_IF_UNANSWERED.get(result.status, result.status), remaining_risks=risks
        )
    return result if complete else replace(result, status="partial")


def is_unanswered(objection: Objection, gate: Severity) -> bool:
    """It could block, and nothing that code has checked has closed or lowered it."""
    if objection.state == "dismissed" and objection.dismissal:
        return False
    if objection.state == "open" and at_least(objection.severity, gate):
        return objection.blocks
    could_block = at_least(objection.first_severity, gate)
    return could_block and not any(remark.checked for remark in objection.remarks)
