"""What came of running a seat's script in the sandbox."""

from dataclasses import field
from typing import Literal

from moot.records.codec import Record, record

SANDBOX = "sandbox"
"""The name under which proofs and checks are journalled."""
MAX_SCRIPT_CHARS = 20_000

Side = Literal["before", "after"]
Stopped = Literal["time", "memory", "processes", "disk", "output", "tool", "file", "sandbox"]

_STOPPED: dict[Stopped, str] = {
    "time": "ran out of time",
    "memory": "went over the limit of memory",
    "processes": "went over the limit of processes",
    "disk": "filled its disk",
    "output": "went over the limit of output",
    "tool": "needs a program that is not there",
    "file": "needs a file that the sandbox lacks",
    "sandbox": "could not be run",
}


@record
class Execution(Record):
    """One run of a script."""

    exit_code: int | None = None
    """None where it did not end by itself."""
    output: str = ""
    """Both streams, masked. The middle of a long one is left out."""
    stopped: Stopped | None = None
    """Why it shows nothing either way."""
    wanted: str | None = None
    """An untracked file, or a program by its whole path, that it missed. For the owner, not the seats."""

    @property
    def passed(self) -> bool:
        return not self.stopped and self.exit_code == 0

    @property
    def failed(self) -> bool:
        return not self.stopped and self.exit_code != 0

    @property
    def ending(self) -> tuple[int | None, str]:
        """The exit code and the last line, which in a traceback has no line numbers."""
        return self.exit_code, self.output.strip().rpartition("\n")[2]

    @property
    def outcome(self) -> str:
        """As in "the script exits 1"."""
        return _STOPPED[self.stopped] if self.stopped else f"exits {self.exit_code}"


@record
class Proof(Record):
    """A script that exits 0 when the behaviour is right. Only moot's own runs of it count."""

    script: str
    before: Execution | None = None
    """None where there is no earlier code, or the script was not run."""
    after: Execution | None = None
    again: Execution | None = None
    """A second run after the change, made where the first two would prove the objection."""
    dropped: bool = False
    """The seats found that it shows something else."""
    of: str | None = None
    """The id of the objection that brought it, where that was merged into this one."""
    is_check: bool = False
    """It is the owner's own command, run on a draft. `after` is its only run, and a failure is proof."""
    earlier: Execution | None = None
    """Where a follow-up ran it again: how it failed in the review before. `before` is that review's."""

    @property
    def is_mended(self) -> bool:
        return bool(self.earlier and self.after and self.after.passed and self.again and self.again.passed)

    @property
    def fails_otherwise(self) -> bool:
        """It was run again, and does not end as it did."""
        return bool(self.earlier and self.after and self.earlier.ending != self.after.ending)

    @property
    def proves(self) -> bool:
        before, after, again = self.before, self.after, self.again
        if self.is_check:
            return bool(after and after.failed)
        breaks = before and after and again and before.passed and after.failed and again.failed
        return bool(breaks) and not self.dropped

    @property
    def runs(self) -> list[Execution]:
        return [each for each in (self.before, self.after, self.again) if each]

    @property
    def finding(self) -> str:
        """What the runs come to, in a sentence for seats and people alike."""
        before, after, again = self.before, self.after, self.again
        if not after:
            return "The script was not run."
        if self.is_check:
            return f"The check {after.outcome}."
        if self.is_mended:
            return "The script failed in the earlier review, and now passes."
        if self.earlier and after.failed:
            return "The script was run again, and still fails."
        if self.dropped:
            return "The seats found that the script shows something else, so it proves nothing."
        if self.proves:
            return "The script passes before the change, and fails after it, twice."
        if after.passed:
            return "The script passes on the code under review, so it does not show the fault."
        if stopped := next((each for each in self.runs if each.stopped), None):
            return f"The script {stopped.outcome}, which shows nothing either way."
        if again:
            return "The script failed once after the change and passed once, so it proves nothing."
        if before:
            return "The script fails before the change too, so it does not show that the change is at fault."
        return "The script fails, but there is no earlier code on which it could be seen to pass."


@record
class Checks(Record):
    """The owner's commands for every draft, and where they run. It is no permission to run them."""

    commands: list[str]
    """With secrets masked."""
    masked: list[str] = field(default_factory=list)
    """Those of them that lost a secret, and so cannot be run as they stand here."""
    folder: str | None = None
    """The project that each gets a copy of. None where they get the draft alone."""
    cwd: str | None = None
    """Where in that folder they start."""
    place: str | None = None
    """The file of the project that the draft stands in for. All three are absolute."""
    exclude: list[str] = field(default_factory=list)


@record
class CheckResult(Record):
    """How one check ended on the final text."""

    command: str
    passed: bool = False
    execution: Execution | None = None
    """None if it was not run on that text."""

    @property
    def outcome(self) -> str:
        """As in "the check passed"."""
        if not (run := self.execution):
            return "was not run"
        return "passed" if run.passed else run.outcome if run.stopped else f"failed (exit {run.exit_code})"
