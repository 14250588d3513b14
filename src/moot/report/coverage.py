"""The words for what the seats saw, and for what a verdict therefore rests on."""

from moot.records.evidence import Receipt
from moot.records.result import Result
from moot.records.text import count, some_of
from moot.records.turn import Turn

_MASKED = "secrets masked"
_LARGER_SEAT = "Give less, seat a model with a larger context, or set files aside with --exclude."


def grounds_of(result: Result) -> str:
    """What a pass rests on, or what a run did not see. It leaves out what the conclusion already says."""
    if gap := gap_of(result):
        sentences = [gap, cure_for_context(result)]
    else:
        sentences = [result.rests_on] if result.status in ("passed", "consensus", "decision") else []
    return " ".join(each for each in sentences if each not in result.conclusion)


def gap_of(result: Result) -> str:
    """Empty if the seats saw all of the subject."""
    names = [receipt.name for receipt in result.evidence if receipt.missing]
    return f"Not every seat was shown all of {some_of(names, 3)}." if names else ""


def cure_for_context(result: Result) -> str:
    """Empty unless a prompt was cut. Any other gap has a warning that names its cure."""
    unseen = {name for turn in result.rounds for name in turn.unseen}
    by_server = any(turn.cut_by_server for turn in result.rounds)
    too_long = any(each.missing and (by_server or each.name in unseen) for each in result.evidence)
    return _LARGER_SEAT if too_long else ""


def warnings_of(result: Result) -> list[str]:
    """Without the one that every report has in its headline."""
    gap = gap_of(result)
    return [each for each in result.warnings if each != gap]


def unseen_in(turn: Turn) -> str:
    """Empty if its prompt held all of the evidence."""
    return f"was not shown all of {some_of(turn.unseen, 3)}" if turn.unseen else ""


def gaps_first(receipts: list[Receipt]) -> list[Receipt]:
    return sorted(
        receipts,
        key=lambda each: (not each.missing, each.state == "read", each.state == "sent", not each.masked),
    )


def receipt_flag(receipt: Receipt) -> str:
    """Why a file that was not sent whole matters. Empty if it does not."""
    if receipt.missing:
        return "makes the run partial"
    if receipt.changed and receipt.state == "withheld":
        return "set aside by rule, so no seat saw this change"
    return ""


def receipt_reason(receipt: Receipt) -> str:
    reasons = receipt.reason.split("; ") if receipt.reason else []
    if receipt.masked:
        in_diff = f"secrets masked on {count(receipt.masked, 'line')}"
        masked = in_diff if receipt.changed else f"{count(receipt.masked, 'secret')} masked"
        reasons = [*(each for each in reasons if each != _MASKED), masked]
    return "; ".join(reasons)


def receipt_line(receipt: Receipt, *, with_reason: bool = True) -> str:
    reason, flag = receipt_reason(receipt) if with_reason else "", receipt_flag(receipt)
    return f"{receipt.name}: {receipt.state}{reason and f' ({reason})'}{flag and f'; {flag}'}"
