"""What a dry run returns."""

from dataclasses import field

from moot.records.codec import Record, record
from moot.records.evidence import Receipt
from moot.records.parts import Part
from moot.records.turn import Usage


@record
class Estimate(Record):
    """What a dry run expects of one seat, if every round is used."""

    seat: str
    spec: str
    roles: list[str]
    usage: Usage
    messages: int | None = None
    """For a chat site, where a long prompt takes several."""
    chats: int | None = None
    """The conversations that they add to the site's history."""


@record
class Plan(Record):
    """The answer of a dry run."""

    kind: str
    question: str
    rounds: int
    seats: list[Estimate]
    usage: Usage
    evidence: list[Receipt]
    warnings: list[str]
    repo: str | None = None
    """The folder that the seats could look into."""
    parts: list[Part] = field(default_factory=list)
    """Empty unless the subject is too large for one prompt. `usage` is for all of them."""
