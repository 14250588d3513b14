"""The figures of an evaluation, every one of them over the same questions."""

from collections.abc import Collection, Sequence
from itertools import combinations
from typing import Literal

from moot.evaluation import statistics
from moot.evaluation.marks import Marked, single
from moot.records.codec import Record, record
from moot.records.turn import Usage
from moot.report.intervals import ALPHA, wilson

ArmKind = Literal["single", "vote", "debate"]
Status = Literal["complete", "partial", "failed", "interrupted"]

KINDS: dict[str, ArmKind] = {
    "single": "single", "vote": "vote", "equal-vote": "vote", "debate": "debate", "quick": "debate",
}  # fmt: skip
EXIT_CODES: dict[Status, int] = {"complete": 0, "failed": 1, "partial": 3, "interrupted": 130}
NO_DIFFERENCE = "no detectable difference"
_PAIRS = (("debate", "equal-vote"), ("debate", "vote"), ("quick", "debate"), ("quick", "vote"))


@record
class Arm(Record):
    name: str
    kind: ArmKind
    accuracy: float
    low: float
    high: float
    calls: int
    cost_usd: float | None
    right: int
    unanswered: int
    """Questions for which the arm had no answer. They count as wrong."""
    unreadable: int
    ties: int


@record
class Comparison(Record):
    arm: str
    against: str
    difference: float
    low: float
    high: float
    wins: int
    losses: int
    p: float
    verdict: str


@record
class Calibration(Record):
    arm: str
    brier: float
    calibration_error: float
    auroc: float | None
    bins: list[statistics.Bin]


@record
class Report(Record):
    file: str
    status: Status
    stop_reason: str
    seats: list[str]
    rounds: int
    scored: int
    left_out: int
    arms: list[Arm]
    comparisons: list[Comparison]
    fixed: list[int] | None
    """Lines of the questions that the blind vote got wrong and the debate right. None with no debate."""
    broken: list[int] | None
    calibration: Calibration | None
    spent: Usage
    """On the file's questions, in every run of the command. A shared turn counts once."""
    spent_now: Usage
    warnings: list[str]
    store: str
    questions: list[Marked]


def arms_of(rows: Sequence[Marked], asked: Collection[str], seats: Sequence[str]) -> list[Arm]:
    return [
        _arm(rows, name, kind)
        for arm, kind in KINDS.items()
        if arm in asked and rows
        for name in (map(single, seats) if arm == "single" else [arm])
    ]


def _arm(rows: Sequence[Marked], name: str, kind: ArmKind) -> Arm:
    marks = [row.marks[name] for row in rows]
    right, usage = sum(mark.right for mark in marks), Usage.total(mark.usage for mark in marks)
    low, high = wilson(right, len(marks))
    return Arm(
        name=name,
        kind=kind,
        accuracy=right / len(marks),
        low=low,
        high=high,
        calls=usage.calls,
        cost_usd=usage.cost_usd,
        right=right,
        unanswered=sum(mark.answer is None for mark in marks),
        unreadable=sum(mark.unreadable for mark in marks),
        ties=sum(mark.tied for mark in marks),
    )


def comparisons_of(rows: Sequence[Marked], arms: Sequence[Arm]) -> list[Comparison]:
    names = {arm.name for arm in arms}
    singles = [arm.name for arm in arms if arm.kind == "single"]
    pairs = [*_PAIRS, *((arm, seat) for arm in (debate_among(names), "vote") if arm for seat in singles)]
    pairs = [pair for pair in pairs if names.issuperset(pair)] or list(combinations(singles, 2))
    return [_compare(rows, arm, against) for arm, against in pairs]


def _compare(rows: Sequence[Marked], arm: str, against: str) -> Comparison:
    wins, losses = len(only_right(rows, arm, against)), len(only_right(rows, against, arm))
    low, high = statistics.paired_interval(wins, losses, len(rows))
    p = statistics.mcnemar(wins, losses)
    return Comparison(
        arm=arm,
        against=against,
        difference=(wins - losses) / len(rows),
        low=low,
        high=high,
        wins=wins,
        losses=losses,
        p=p,
        verdict=NO_DIFFERENCE if p >= ALPHA else "better" if wins > losses else "worse",
    )


def debate_among(arms: Collection[str]) -> str | None:
    return next((arm for arm in ("debate", "quick") if arm in arms), None)


def only_right(rows: Sequence[Marked], arm: str, other: str) -> list[int]:
    return [row.line for row in rows if row.marks[arm].right and not row.marks[other].right]


def calibration_of(rows: Sequence[Marked], arm: str) -> Calibration | None:
    marks = (row.marks[arm] for row in rows)
    forecasts = [(mark.confidence, mark.right) for mark in marks if mark.confidence is not None]
    if not forecasts:
        return None
    return Calibration(
        arm=arm,
        brier=statistics.brier(forecasts),
        calibration_error=statistics.calibration_error(forecasts),
        auroc=statistics.auroc(forecasts),
        bins=statistics.reliability(forecasts),
    )
