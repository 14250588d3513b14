"""The seats' conditions, and which of them a conclusion takes up."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from moot.records.reply import Reply


@dataclass(frozen=True)
class HeldCondition:
    id: str
    text: str
    seats: list[str]


def conditions_of(answer: Reply) -> list[str]:
    return distinct(answer.conditions or ())


def held_conditions(answers: Mapping[str, Reply]) -> list[HeldCondition]:
    """Those in the same words are one."""
    held: dict[str, HeldCondition] = {}
    for seat, answer in answers.items():
        for text in conditions_of(answer):
            held.setdefault(condition_key(text), HeldCondition(f"C{len(held) + 1}", text, [])).seats.append(
                seat
            )
    return list(held.values())


def taken_up(conclusion: Reply, held: list[HeldCondition]) -> dict[str, list[HeldCondition]]:
    """Each condition of the conclusion, with the seats' conditions that the chair says it covers."""
    taken: dict[str, list[HeldCondition]] = {}
    for words, ids in zip(conclusion.conditions or (), conclusion.covers, strict=False):
        covered = [each for each in held if each.id in ids]
        for text in [words] if words else [each.text for each in covered]:
            same_words = [each for each in held if condition_key(each.text) == condition_key(text)]
            taken.setdefault(text, []).extend(covered + same_words if words else same_words)
    return taken


def reworded(conclusion: Reply, held: list[HeldCondition]) -> list[str]:
    """The ids that are covered on the chair's word alone, which the auditor checks."""
    taken = taken_up(conclusion, held)
    as_written = set(map(condition_key, taken))
    claimed = {each.id for covered in taken.values() for each in covered}
    return [each.id for each in held if each.id in claimed and condition_key(each.text) not in as_written]


def not_taken_up(
    conclusion: Reply, held: list[HeldCondition], left_out: Collection[str]
) -> list[HeldCondition]:
    """`left_out` is the auditor's finding."""
    met = {each.id for covered in taken_up(conclusion, held).values() for each in covered} - set(left_out)
    return [each for each in held if each.id not in met]


def reservations(unmet: list[HeldCondition], backers: Collection[str]) -> list[str]:
    """What the conclusion's backers ask for and do not get."""
    return [
        f"{', '.join(seats)}: {each.text}"
        for each in unmet
        if (seats := [seat for seat in each.seats if seat in backers])
    ]


def condition_key(text: str) -> str:
    """Equal for two conditions that differ only in case or punctuation."""
    return " ".join(re.findall(r"\w+|[<>=%$€£+]", text.casefold()))


def distinct(texts: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(condition_key(text), text)
    return list(first.values())
