"""Intervals, the paired test and measures of calibration. Intervals are at 95%."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from moot.records.codec import Record, record
from moot.report.intervals import Z, wilson

BINS = 10

Forecast = tuple[float, bool]
"""A confidence, and whether the answer was right."""


@record
class Bin(Record):
    confidence: float
    accuracy: float
    low: float
    high: float
    questions: int


def mcnemar(wins: int, losses: int) -> float:
    """The exact two-sided p-value. Only questions that one arm gets right and the other wrong count."""
    differing = wins + losses
    ways = tail = 1
    for taken in range(min(wins, losses)):
        ways = ways * (differing - taken) // (taken + 1)
        tail += ways
    return min(1.0, 2 * tail / (1 << differing))


def paired_interval(wins: int, losses: int, total: int) -> tuple[float, float]:
    """For a difference in accuracy on the same questions: Wald's, with one win and one loss added."""
    won, lost = (wins + 1) / (total + 2), (losses + 1) / (total + 2)
    half = Z * math.sqrt((won + lost - (won - lost) ** 2) / (total + 2))
    return max(-1.0, won - lost - half), min(1.0, won - lost + half)


def brier(forecasts: Sequence[Forecast]) -> float:
    return fmean((confidence - right) ** 2 for confidence, right in forecasts)


def reliability(forecasts: Sequence[Forecast]) -> list[Bin]:
    """Bins of equal width, without the empty ones."""
    grouped: dict[int, list[Forecast]] = {}
    for forecast in forecasts:
        grouped.setdefault(min(int(forecast[0] * BINS), BINS - 1), []).append(forecast)
    bins = []
    for _, group in sorted(grouped.items()):
        right = sum(right for _, right in group)
        low, high = wilson(right, len(group))
        mean = fmean(confidence for confidence, _ in group)
        bins.append(
            Bin(confidence=mean, accuracy=right / len(group), low=low, high=high, questions=len(group))
        )
    return bins


def calibration_error(forecasts: Sequence[Forecast]) -> float:
    gaps = (each.questions * abs(each.confidence - each.accuracy) for each in reliability(forecasts))
    return sum(gaps) / len(forecasts)


def auroc(forecasts: Sequence[Forecast]) -> float | None:
    """How often a right answer has more confidence than a wrong one. None unless there are both."""
    right = Counter(confidence for confidence, is_right in forecasts if is_right)
    wrong = Counter(confidence for confidence, is_right in forecasts if not is_right)
    if not right or not wrong:
        return None
    wins, below = 0.0, 0
    for confidence in sorted(right.keys() | wrong.keys()):
        wins += right[confidence] * (below + wrong[confidence] / 2)
        below += wrong[confidence]
    return wins / (right.total() * wrong.total())
