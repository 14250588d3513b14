"""Which positions are one course, from what the referee said. Two are one only if it said so in both orders.

A model sorts all of the positions at once. The entailment model, and an overridden `referee.md`, compare
them in pairs.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from moot.records.brief import LOCAL_REFEREE
from moot.records.turn import Turn

Verdict = str | None
"""same, partly, opposed or unclear; None where the referee has not said."""


def position_ids(positions: Iterable[str]) -> dict[str, str]:
    """By the id under which the referee is shown each."""
    return {f"P{number}": position for number, position in enumerate(positions, 1)}


def folded(text: str) -> str:
    """Equal for two texts of the same words. A capital inside a word stays: 10 MB is not 10 Mb."""
    return re.sub(r"\b\w", lambda first: first[0].lower(), " ".join(text.split())).rstrip(".。")


class _Task(NamedTuple):
    """What the two calls of a sorting share."""

    round: int
    seat: str
    positions: frozenset[str]


@dataclass(frozen=True)
class _Sorting:
    """One call's answer."""

    courses: dict[str, int]
    """Without the positions that the referee could not place."""

    def verdict(self, first: str, second: str) -> Literal["same", "opposed", "unclear"]:
        if first not in self.courses or second not in self.courses:
            return "unclear"
        return "same" if self.courses[first] == self.courses[second] else "opposed"


class Agreement:
    def __init__(self, *, has_options: bool) -> None:
        self._has_options = has_options
        self._pairs: dict[tuple[str, str], Verdict] = {}
        self._sortings: dict[_Task, dict[tuple[str, ...], _Sorting]] = {}
        """Of each task, by the order shown."""

    def add(self, turn: Turn) -> None:
        if turn.reply and turn.reply.courses is not None:
            self._add_sorting(turn, turn.reply.courses)
        elif turn.reply and len(turn.about) == 2:
            first, second = turn.about
            self._pairs[first, second] = turn.reply.verdict
            if turn.seat == LOCAL_REFEREE:  # It judges both orders in one turn.
                self._pairs[second, first] = turn.reply.verdict

    def _add_sorting(self, turn: Turn, courses: list[list[str]]) -> None:
        shown = tuple(map(folded, turn.about))
        by_id = position_ids(shown)
        placed = {by_id[id]: number for number, course in enumerate(courses) for id in course}
        orders = self._sortings.setdefault(_Task(turn.round, turn.seat, frozenset(shown)), {})
        orders[shown] = _Sorting(placed)

    def settled(self, first: str, second: str) -> bool:
        """Whether `same` can answer without asking the referee."""
        return None not in self._verdicts(first, second)

    def same(self, first: str, second: str) -> bool:
        return self._verdicts(first, second) == {"same"}

    def differ(self, first: str, second: str) -> bool:
        """Surely. Two positions that the referee cannot tell apart are neither the same nor different."""
        return self._verdicts(first, second) <= {"partly", "opposed"}

    def in_doubt(self, first: str, second: str) -> bool:
        """They count as different only because the referee could not tell, said both, or has not said."""
        verdicts = self._verdicts(first, second)
        return verdicts != {"same"} and ("same" in verdicts or verdicts <= {"unclear", None})

    def _verdicts(self, first: str, second: str) -> set[Verdict]:
        if self._has_options:
            return {"same" if first == second else "opposed"}
        one, other = folded(first), folded(second)
        if one == other:
            return {"same"}
        # Every sorting counts, so where a later one differs from an earlier one, the pair is in doubt.
        whole = (
            orders
            for task, orders in self._sortings.items()
            if len(orders) > 1 and {one, other} <= task.positions
        )
        if verdicts := [sorting.verdict(one, other) for orders in whole for sorting in orders.values()]:
            return set(verdicts)
        return {self._pairs.get((first, second)), self._pairs.get((second, first))}


class CourseList:
    """The courses met so far, each under the first position that was given for it."""

    def __init__(self, agreement: Agreement) -> None:
        self._agreement = agreement
        self.labels: list[str] = []

    def place(self, position: str, other_than: int | None = None) -> int:
        """The index of its course, which is added if it is new. Only the same words join `other_than`."""
        for index, label in enumerate(self.labels):
            if label == position or (index != other_than and self._agreement.same(label, position)):
                return index
        self.labels.append(position)
        return len(self.labels) - 1
