"""The one shape that every protocol and interface returns."""

from dataclasses import field
from typing import Literal

from moot.records.codec import Record, record
from moot.records.drift import Drift
from moot.records.errors import Fault
from moot.records.evidence import Receipt
from moot.records.objections import Objection
from moot.records.output import Output
from moot.records.parts import Part
from moot.records.plan import Estimate as Estimate  # Release 0.1.0 had these two here.
from moot.records.plan import Plan as Plan
from moot.records.scripts import CheckResult
from moot.records.turn import Turn, Usage

Status = Literal[
    "consensus", "decision", "disagreement", "passed", "unresolved", "partial", "failed",
    "running", "interrupted", "cancelled",
]  # fmt: skip

EXIT_CODES: dict[Status, int] = {
    "consensus": 0, "decision": 0, "disagreement": 0, "passed": 0,
    "failed": 1, "partial": 3, "unresolved": 4,
    "running": 130, "interrupted": 130, "cancelled": 130,
}  # fmt: skip
VERDICTS: tuple[Status, ...] = ("consensus", "decision", "disagreement", "passed", "unresolved")
"""Nothing is missing from a run that ended so."""
EARNED: tuple[Status, ...] = ("consensus", "decision", "passed")
"""The verdicts that uphold the conclusion."""


@record
class Factor(Record):
    """One part of the confidence. The effects add up to it."""

    factor: str
    effect: float
    detail: str


@record
class Move(Record):
    """Where a seat stood after a round. Round 0 is the blind answer."""

    round: int
    position: str
    changed: bool = False
    because: list[str] = field(default_factory=list)


@record
class Position(Record):
    seat: str
    first: str
    final: str
    changed: bool = False
    because: list[str] = field(default_factory=list)
    unexplained: bool = False
    """The seat changed its mind without accepting any objection."""
    counted: bool = True
    """False when the seat dropped out, so that `final` is only its last word and no vote."""
    history: list[Move] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    """The safeguards that the seat asks for at the end."""


@record
class Course(Record):
    """What one or more seats would do, whatever their wording and their conditions."""

    position: str
    """In the words of a seat that held it."""
    seats: list[str] = field(default_factory=list)
    """Whose final vote it is."""
    unfinished: list[str] = field(default_factory=list)
    """Whose last word it is, but no vote."""
    blind: list[str] = field(default_factory=list)
    """Who gave it before seeing any other answer."""
    recommended: bool = False
    unsure: bool = False
    """The referee could not tell it from the first course in the list."""


@record
class SinceLast(Record):
    """What a review found since the one that it follows, by the objections' ids."""

    fixed: list[str] = field(default_factory=list)
    still_open: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    """The files that are as they were then, and that no seat read again."""
    rewritten: list[str] = field(default_factory=list)
    """Those still open whose quoted code is no longer there."""


@record
class Provider(Record):
    completed: bool
    """Every turn that the seat was given was answered."""
    partial: bool
    """The seat failed, but something of its work was kept."""
    error: Fault | None = None
    conversation_url: str | None = None
    spec: str = ""
    usage: Usage = field(default_factory=Usage)


@record
class Audit(Record):
    auditor: str | None = None
    verdict: str | None = None
    findings: list[str] = field(default_factory=list)


@record
class CitedThought(Record):
    id: str
    text: str
    kind: str = "note"
    date: str | None = None
    source: str | None = None
    stance: Literal["supports", "conflicts"] | None = None
    quote: str | None = None
    quote_found: bool | None = None
    decides: bool = False
    """The thoughts' position rests on this one above all."""
    contradicts: list[str] = field(default_factory=list)
    """The ids of the thoughts that the advocate finds it to contradict."""
    outranked_by: list[str] = field(default_factory=list)
    """Those of them that are newer, by their dates."""
    other_quote: str | None = None
    """Checked words of the same thought that take the other stance."""
    aside: bool = False
    """The advocate read it in case it bore on the question, and found no use for it."""


@record
class Exchange(Record):
    """One round of a challenge."""

    round: int
    position: str
    reply: str
    similarity: float | None = None
    agreed: bool = False
    same_course: bool | None = None
    """As `agreed`, whatever the similarity. None in an older result, which lacks it."""
    answer: str = ""
    """The advocate's reply to it."""


@record
class Result(Record):
    id: str
    kind: str
    question: str
    status: Status
    stop_reason: str = ""
    duration_ms: int = 0
    conclusion: str = ""
    rests_on: str = ""
    """For a pass: who read what, and what became of each objection that could have blocked."""
    choice: str | None = None
    confidence: float | None = None
    confidence_basis: list[Factor] = field(default_factory=list)
    rationale: list[str] = field(default_factory=list)
    agreements: list[str] = field(default_factory=list)
    disagreements: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    """On which the conclusion recommends its course."""
    reservations: list[str] = field(default_factory=list)
    """Conditions that the conclusion leaves out, each as "seat: its words"."""
    open_questions: list[str] = field(default_factory=list)
    """What the seats would need to know from the user to settle it."""
    courses: list[Course] = field(default_factory=list)
    """Of a debate that has ended; the recommended one is first."""
    remaining_risks: list[str] = field(default_factory=list)
    next_actions: list[str] = field(default_factory=list)
    positions: list[Position] = field(default_factory=list)
    objections: list[Objection] = field(default_factory=list)
    providers: dict[str, Provider] = field(default_factory=dict)
    rounds: list[Turn] = field(default_factory=list)
    audit: Audit = field(default_factory=Audit)
    evidence: list[Receipt] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    """Empty unless the subject was too large for one prompt."""
    usage: Usage = field(default_factory=Usage)
    warnings: list[str] = field(default_factory=list)
    drafts: list[str] = field(default_factory=list)
    draft_name: str | None = None
    draft_language: str | None = None
    """As a fence's label, such as "python" or "markdown". "code" where the language is not known."""
    drift: Drift | None = None
    """From the user's own draft to the final text."""
    output: Output | None = None
    checks: list[CheckResult] = field(default_factory=list)
    """Each `--check`, on the final text."""
    thoughts: list[CitedThought] = field(default_factory=list)
    advocate_case: str = ""
    """The case that the user's thoughts make, as stated before the challenger was heard."""
    exchanges: list[Exchange] = field(default_factory=list)
    follows: str | None = None
    since_last: SinceLast | None = None
    repo: str | None = None
    """The folder that was opened to the seats."""
    scripts_allowed: bool = False
    """The run began with --run."""
    created_at: str = ""
