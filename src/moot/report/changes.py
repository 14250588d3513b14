"""What a follow-up came to, beside the run that it follows. The words are plain text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from moot.protocols import protocol_named
from moot.records.evidence import Receipt
from moot.records.result import Result
from moot.records.text import some_of
from moot.report import contest, decision

MOST_FILES_NAMED = 8


class Fact(NamedTuple):
    name: str
    then: str
    now: str


def answer_of(result: Result) -> str:
    """The course that a run recommends, in a line. Empty if it names none."""
    if contest.is_contest(result):
        return result.exchanges[-1].position
    return result.choice or decision.recommended(result)


def dissenters(result: Result) -> list[str]:
    return [seat for each in decision.dissent_in(result) for seat in decision.seats_on(each)]


def side_by_side(earlier: Result, result: Result) -> list[Fact]:
    """Each fact that both runs have, whether or not it changed."""
    then, now = dict(_facts(earlier)), dict(_facts(result))
    return [Fact(name, then[name], now[name]) for name in now if then.get(name) and now[name]]


def differences(earlier: Result, result: Result) -> list[tuple[str, list[str]]]:
    """Titled lists of what one run has and the other lacks. Words are compared, not meanings."""
    lists = [
        ("Conditions now", _only_in(result.conditions, earlier.conditions)),
        ("Conditions then", _only_in(earlier.conditions, result.conditions) * (earlier.kind == result.kind)),
        ("Files", list(_files(earlier.evidence, result.evidence))),
    ]
    return [(title, items) for title, items in lists if items]


def _facts(result: Result) -> Iterator[tuple[str, str]]:
    protocol = protocol_named(result.kind)
    yield "Answer", answer_of(result)
    yield "Status", result.status
    yield "Confidence", "" if result.confidence is None else f"{result.confidence:.2f}"
    if result.courses:
        yield "Dissent", decision.listed(dissenters(result)) or "nobody"
    if protocol.judges_evidence or protocol.concludes_with_draft:
        yield "Open objections", str(sum(each.blocks for each in result.objections))


def _only_in(these: Sequence[str], those: Sequence[str]) -> list[str]:
    return [each for each in these if each not in those]


def _files(earlier: Sequence[Receipt], receipts: Sequence[Receipt]) -> Iterator[str]:
    then = {each.name: each.sha256 for each in earlier}
    files = [each for each in receipts if each.sha256 and each.state != "read"]
    changed = [each.name for each in files if then.get(each.name) not in (None, each.sha256)]
    for label, names in (("Changed", changed), ("New", [e.name for e in files if e.name not in then])):
        if names:
            yield f"{label}: {some_of(names, MOST_FILES_NAMED)}"
