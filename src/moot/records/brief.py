"""Everything that a run was asked to do. It is stored with the run, and a resume starts from it."""

from dataclasses import field
from typing import Any, Literal

from moot.records.codec import Record, record
from moot.records.dismissals import DismissedCode
from moot.records.evidence import Evidence
from moot.records.lookups import Project
from moot.records.objections import Objection
from moot.records.parts import Piece, Split
from moot.records.scripts import Checks
from moot.records.severity import Severity

Effort = Literal["low", "medium", "high"]
EFFORTS: tuple[Effort, ...] = ("low", "medium", "high")


def holders_of(role: str, roles: dict[str, str]) -> list[str]:
    """Where several seats hold a role, the second is under a name such as `critic-2`."""
    return [seat for name, seat in roles.items() if name.partition("-")[0] == role]


LOCAL_REFEREE = "entailment"
"""The name under which the local entailment model's turns are journalled."""
MEMORY = "memory"
"""The name under which recalling, measuring and remembering are journalled."""
CURRENT_FORMAT = 3
OPTION_FIELDS = frozenset(
    {"context", "criteria", "options", "quick", "draft", "fail_on", "thoughts", "agreement_threshold"}
)
"""The options that are fields of a Brief, where released stores and prompt overrides expect them."""


@record
class Member(Record):
    """A seat as the run knows it."""

    name: str
    spec: str
    """What the user wrote: a spec, or a name from the config."""
    model: str = ""
    """Equal for two seats on the same model."""
    family: str = ""
    """Equal for two seats whose models come from the same maker."""
    embedded: bool = False
    votes: bool = True
    """False for a model that holds a role from outside the panel."""
    replaced_by: str = ""
    """The model that a resume put in its place. `model` is then only what it began as."""

    @property
    def pinned_model(self) -> str:
        """The model that it should keep, where its spec leaves that open."""
        return self.replaced_by or self.model


@record
class Limits(Record):
    rounds: int = 3
    timeout: float = 900
    turn_timeout: float | None = None
    grace: float | None = None
    budget: float | None = None


@record
class DraftSource(Record):
    """Where the draft came from and is going. The values that were masked in it are never stored."""

    path: str | None = None
    """Absolute. None for a draft that was typed or piped in."""
    masked: int = 0
    """How many secrets were masked."""
    name: str | None = None
    """Its file's name, which tells its kind. Without a file of text, that of `output`."""
    output: str | None = None
    """Absolute: where the text was to be written. A resume writes only where it is told to."""
    superseded: str | None = None
    """The `text_digest` of the file at `path`, where it holds a draft of a run that this one follows."""


@record
class Carried(Record):
    """An objection that an earlier review left open, placed where its code is now."""

    objection: Objection
    quote_gone: bool = False
    """Its file was read whole, and no longer holds the quote."""
    touched: bool = False
    """Its file is not as that review saw it."""
    set_aside: bool = False
    """This review may not show its file, so no seat is told of it."""
    same_as: str | None = None
    """The words of a dismissed finding that the seats then found to be the same fault."""
    differs_from: list[str] = field(default_factory=list)
    """The words of the dismissed findings that the seats then compared it with, and found to be others."""


@record
class Fixed(Record):
    """An objection that an earlier review found fixed. It is kept in case the fix is undone."""

    objection: Objection
    quote_gone: bool = False
    """The fix took out the code that it quotes."""
    fixes: dict[str, str] = field(default_factory=dict)
    """By file, the code that a seat quoted as the fix."""


@record
class Brief(Record):
    id: str
    kind: str
    """The name of its protocol."""
    question: str
    members: list[Member]
    roles: dict[str, str] = field(default_factory=dict)
    """Seat name by role: chair, auditor, referee, author, critic, reviser, challenger, advocate."""
    limits: Limits = field(default_factory=Limits)
    context: str = ""
    criteria: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    evidence: Evidence = field(default_factory=Evidence)
    split: Split | None = None
    """None where every prompt shows all of the evidence."""
    project: Project | None = None
    """The folder that was opened to the seats."""
    quick: bool = False
    draft: str | None = None
    draft_source: DraftSource | None = None
    checks: Checks | None = None
    earlier_tasks: list[str] = field(default_factory=list)
    """Of the refinements that this one follows, oldest first. They still hold."""
    earlier_objections: int = 0
    """How many the refinements or reviews that it follows raised. The ids of its own go on from theirs."""
    carried: list[Carried] | None = None
    """None unless it is a review that follows one."""
    fixed: list[Fixed] = field(default_factory=list)
    untouched: list[str] = field(default_factory=list)
    """The documents that are as the review that it follows saw them, so that no fix can be in them."""
    unchanged: list[str] = field(default_factory=list)
    """Those of them whose earlier reading still counts, so that no seat need inspect them.

    Where the subject is one patch that has changed, both lists name files in that patch instead.
    """
    dismissals: list[DismissedCode] = field(default_factory=list)
    """Those that count, and whose code was unchanged when the run began."""
    fail_on: Severity = "high"
    thoughts: str | None = None
    agreement_threshold: float | None = None
    protocol_options: dict[str, Any] = field(default_factory=dict)
    """The options that are not among OPTION_FIELDS. `Option.value_in` reads either."""
    secrets_allowed: bool = False
    """It was begun with --allow-secrets, so its text may hold some."""
    follows: str | None = None
    warnings: list[str] = field(default_factory=list)
    created_at: str = ""
    """ISO 8601, UTC."""
    format: int = 1
    """Which rules a resume must keep to, so that no finished turn is lost. A new run has CURRENT_FORMAT."""

    @property
    def is_from_first_release(self) -> bool:
        """Release 0.1.0 began it, so its objections keep the ids that that release gave them."""
        return self.format == 1

    @property
    def keeps_older_rules(self) -> bool:
        """It began when every seat took every turn of a round, the referee compared only pairs, and a
        challenge took typed thoughts as one text and searched memory by the question alone."""
        return self.format < 3

    @property
    def unchanged_in_patch(self) -> set[str]:
        return set(self.unchanged) - {each.name for each in self.evidence.documents}

    @property
    def parts(self) -> dict[int | None, list[Piece]]:
        """By number. Empty where the subject is not split."""
        return self.split.numbered if self.split else {}

    @property
    def began_with_scripts(self) -> bool:
        """With --run. That is no permission to run them now."""
        return bool(self.project and self.project.runs)

    @property
    def check_commands(self) -> list[str]:
        return self.checks.commands if self.checks else []

    @property
    def draft_name(self) -> str | None:
        return self.draft_source.name if self.draft_source else None

    @property
    def panel(self) -> list[str]:
        return [member.name for member in self.members if member.votes]
