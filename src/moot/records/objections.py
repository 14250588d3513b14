"""An objection, and all that was said and decided about it."""

from dataclasses import field
from typing import Literal

from moot.records.codec import Record, record
from moot.records.scripts import Proof
from moot.records.severity import Severity

State = Literal["open", "accepted", "rebutted", "withdrawn", "dismissed"]
Basis = Literal["proved", "confirmed", "disputed", "unverified"]


@record
class Remark(Record):
    """What one seat said about an objection."""

    by: str
    stands: bool
    """False when the seat says that the objection is wrong or no longer applies. True is not agreement."""
    text: str = ""
    decision: str | None = None
    """Its step's word, such as `confirm` or `unsure`; `raised` where the seat raised it too. None in a run
    from 0.1.0."""
    quote: str | None = None
    of: str | None = None
    """The id that a `duplicate` repeats."""
    severity: Severity | None = None
    """Another that the seat proposes."""
    checked: bool | None = None
    """Whether code bore out this reason to close or lower the objection. None where it is no such reason."""
    doubts_script: bool = False
    """The seat found, with a reason, that the objection's script shows something else."""
    title: str | None = None
    """That of an objection that was merged into this one."""
    path: str | None = None
    """This and the next two place the quote of an objection that was merged into this one."""
    line: int | None = None
    excerpt: str | None = None


@record
class Dismissal(Record):
    """Why a person set an objection aside."""

    why: str
    by_this_change: bool = False
    """The change under review added it, so nobody had agreed to it before."""
    same_as: str | None = None
    """The words that were dismissed, where they were others and the seats found them the same fault."""


@record
class HouseRule(Record):
    """The words that an objection rests on, which code found in that file of rules."""

    path: str
    quote: str


@record
class Objection(Record):
    id: str
    by: str
    against: str | None
    severity: Severity
    text: str
    quote: str | None = None
    quote_found: bool | None = None
    """None when there is no quote, as for an omission."""
    location: str | None = None
    state: State = "open"
    round: int = 1
    raised_by: list[str] = field(default_factory=list)
    """Every seat that raised it; more than one when duplicates were merged."""
    excerpt: str | None = None
    """The lines that the quote was found in, starting at `location`."""
    remarks: list[Remark] = field(default_factory=list)
    title: str = ""
    """A line that names the fault. This and all that follows are empty in a result from 0.1.0."""
    fix: str | None = None
    basis: Basis | None = None
    proof: Proof | None = None
    since: str | None = None
    """The id of the run that first raised it."""
    places: list[str] = field(default_factory=list)
    """Every place where the quote may be. `location` is null unless one of them is certain."""
    path: str | None = None
    """The file of the first place. In a piped diff that is not `against`, which names the diff."""
    line: int | None = None
    """The line of `location` in `path`. None where the place is a slide, a row or the like, or in doubt."""
    raised_as: Severity | None = None
    """Its first severity, where the seats changed that."""
    duplicates: list[str] = field(default_factory=list)
    """The ids of the objections that were merged into it."""
    counts_anyway: bool = False
    """It counts even if its quote is not found, as when another seat raised or confirmed it."""
    predates: bool = False
    """The fault was there before the change under review, so it blocks nothing."""
    dismissal: Dismissal | None = None
    rule: HouseRule | None = None
    unfound_rule: str | None = None
    """Words that it gives as a house rule, but that are in none that governs its file."""

    @property
    def blocks(self) -> bool:
        return (
            self.state == "open"
            and not self.predates
            and (self.quote_found is not False or self.counts_anyway)
        )

    @property
    def first_severity(self) -> Severity:
        return self.raised_as or self.severity

    @property
    def is_proved(self) -> bool:
        return self.proof is not None and self.proof.proves
