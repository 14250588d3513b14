"""The words for what the seats saw, and for what a verdict therefore rests on."""

from moot.judging.coverage import LARGER_SEAT, not_seen
from moot.records.evidence import Receipt
from moot.records.result import EARNED, Result
from moot.records.text import count, some_of
from moot.records.turn import Turn

_MASKED = "secrets masked"


def grounds_of(result: Result) -> str:
    """What a pass rests on, or what a run did not see. It leaves out what the conclusion already says."""
    if gap := gap_of(result):
        sentences = [gap, cure_for_context(result)]
    else:
        sentences = [result.rests_on] if result.status in EARNED else []
    return " ".join(each for each in sentences if each not in result.conclusion)


def gap_of(result: Result) -> str:
    """Empty if the seats saw all of the subject."""
    return not_seen(result.evidence) or ""


def cure_for_context(result: Result) -> str:
    """Empty unless a prompt was cut."""
    return LARGER_SEAT if LARGER_SEAT in result.warnings else ""


def warnings_of(result: Result) -> list[str]:
    """Without those that every report has in its headline."""
    in_headline = gap_of(result), LARGER_SEAT
    return [each for each in result.warnings if each not in in_headline]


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
