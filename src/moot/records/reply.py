"""What was read from a model's reply."""

from dataclasses import field
from typing import Literal

from moot.records.codec import Record, record
from moot.records.severity import Severity


@record
class RawObjection(Record):
    """An objection as a model wrote it, before the ledger gives it an id and a fate."""

    text: str
    severity: Severity
    quote: str | None = None
    against: str | None = None
    title: str | None = None
    fix: str | None = None
    line: int | None = None
    """Where the model says the quote is. It only chooses among the places where the quote is found."""
    proof: str | None = None
    """A shell script that exits 0 when the behaviour is right."""
    rule: str | None = None
    """The words of the house rule that it rests on."""
    predates: bool = False
    """The model says that the fault was there before the change under review."""


@record
class Response(Record):
    """A word on one earlier objection."""

    id: str
    stands: bool
    """False when the speaker says that the objection is wrong or no longer applies."""
    text: str = ""
    decision: str | None = None
    """One of its step's words, such as `confirm` or `unsure`. None in a run from 0.1.0."""
    quote: str | None = None
    line: int | None = None
    of: str | None = None
    """The id that a `duplicate` repeats."""
    severity: Severity | None = None
    """Another that the speaker proposes."""
    proof: str | None = None
    """A mended script."""
    script_shows_it: bool | None = None
    """False when the speaker finds that the objection's script shows something else."""


@record
class Citation(Record):
    id: str
    quote: str | None = None
    stance: Literal["supports", "conflicts"] | None = None
    """Whether the thought supports the idea in the question or conflicts with it."""
    contradicts: list[str] = field(default_factory=list)
    """The ids of the thoughts that cannot hold if this one does."""
    decides: bool = False
    """The position rests on this thought above all."""


@record
class Reply(Record):
    reasoning: str = ""
    position: str | None = None
    """With options, exactly one of them. None from a chair who declines to pick."""
    conditions: list[str] | None = None
    """Safeguards, which are no part of the position. None where the reply did not say."""
    covers: list[list[str]] = field(default_factory=list)
    """From a chair: for each of its conditions, the ids of the seats' conditions that it meets. One that
    only names ids has no text."""
    open_questions: list[str] | None = None
    left_out: list[str] = field(default_factory=list)
    """From an auditor: the ids of conditions that the conclusion does not meet, though the chair says so."""
    objections: list[RawObjection] = field(default_factory=list)
    responses: list[Response] = field(default_factory=list)
    citations: list[Citation] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    """What to look for in the user's memory."""
    conclusion: str = ""
    verdict: str | None = None
    """PASS or REVISE; upheld or rejected; same, partly, opposed or unclear."""
    rationale: list[str] = field(default_factory=list)
    agreements: list[str] = field(default_factory=list)
    disagreements: list[str] = field(default_factory=list)
    remaining_risks: list[str] = field(default_factory=list)
    next_actions: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    draft: str | None = None
    courses: list[list[str]] | None = None
    """From a referee who sorted positions: the ids in each course. P1 is the first of its turn's `about`."""
    unclear: list[str] = field(default_factory=list)
    """The ids that it could not place."""
