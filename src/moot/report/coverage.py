"""The words for what the seats saw, and for what a verdict therefore rests on."""

from moot.records.evidence import Receipt
from moot.records.result import Result
from moot.records.text import count, some_of

_MASKED = "secrets masked"


def grounds_of(result: Result) -> str:
    """What a pass rests on, or what a run did not see. Empty where the conclusion already says it."""
    names = [receipt.name for receipt in result.evidence if receipt.missing]
    if names:
        sentence = f"Not every seat was shown all of {some_of(names, 3)}."
    else:
        sentence = result.rests_on if result.status in ("passed", "consensus", "decision") else ""
    return "" if sentence in result.conclusion or sentence in result.stop_reason else sentence


def gaps_first(receipts: list[Receipt]) -> list[Receipt]:
    return sorted(receipts, key=lambda each: (not each.missing, each.state == "sent", not each.masked))


def receipt_flag(receipt: Receipt) -> str:
    """Why a file that was not sent whole matters. Empty if it does not."""
    if receipt.missing:
        return "makes the run partial"
    return "a changed file that no seat saw" if receipt.changed and receipt.state == "withheld" else ""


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
