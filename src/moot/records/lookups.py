"""The folder that a run's seats may look into, what they asked of it, and what they got."""

from dataclasses import field
from typing import Literal

from moot.records.codec import Record, record
from moot.records.evidence import Origin
from moot.records.places import Place
from moot.records.scripts import Execution

Verb = Literal["read", "search", "list", "run"]
GIST_CHARS = 60


@record
class Difference(Record):
    """A file that was not as in the project's commit when the run began. With no field, it was gone."""

    blob: str | None = None
    """Its id, where git has it."""
    sha256: str | None = None
    """Of the working copy, where git does not. Empty if that could not be read."""
    executable: bool = False
    link: str | None = None
    """What it points to, if it is a link. Seats read no link, but scripts get them."""


@record
class Project(Record):
    """Enough to find the folder's files again as they were. It is no permission to read them."""

    path: str
    prefix: str = ""
    """What its files' names start with, so that they are called as the evidence calls them."""
    commit: str | None = None
    """None where git does not track the folder. Files are then known by not having changed since."""
    differences: dict[str, Difference] = field(default_factory=dict)
    """By name from the top of the repository."""
    withheld: list[str] = field(default_factory=list)
    """Files that were secret as the run began, though their names do not say so. Named from `path`."""
    staged: bool = False
    began_ns: int = 0
    exclude: list[str] = field(default_factory=list)
    cwd: str = ""
    """Where the globs of `exclude` were written."""
    given: bool = True
    """False where it is open only because a diff of it is under review."""
    runs: bool = False
    """The run began with scripts allowed, so its prompts ask for proofs. It is no permission to run them."""
    before: str | None = None
    """The commit that the change under review starts from."""


@record
class Excerpt(Record):
    """Masked lines of one file."""

    name: str
    lines: list[tuple[int, str]]
    places: list[Place] = field(default_factory=list)
    path: str | None = None
    sha256: str | None = None
    origin: Origin = "file"
    masked: int = 0


@record
class Lookup(Record):
    verb: Verb
    target: str
    """The path, the text, the folder or the script, as the seat wrote it."""
    scope: str | None = None
    """The lines to read, the glob to search in, or `before` for a script to be run on the earlier code."""
    step: int = 0
    """Which of its turn's look-up steps asked for it, from 1."""
    state: Literal["asked", "done", "refused"] = "asked"
    excerpts: list[Excerpt] = field(default_factory=list)
    entries: list[str] = field(default_factory=list)
    execution: Execution | None = None
    note: str = ""
    """For the seat: why it was refused, or what was left out."""

    @property
    def gist(self) -> str:
        if self.verb == "run":
            script = " ".join(self.target.split())
            short = script if len(script) <= GIST_CHARS else f"{script[: GIST_CHARS - 1]}…"
            facts = [self.scope and "before the change", self.execution.outcome if self.execution else None]
            return f"run “{short}”" + (f" ({', '.join(filter(None, facts))})" if any(facts) else "")
        if self.verb == "search":
            return f"search “{self.target}”" + (f" in {self.scope}" if self.scope else "")
        return f"{self.verb} {self.target}" + (f":{self.scope}" if self.scope else "")

    @property
    def text(self) -> str:
        """The result, as the seat is shown it."""
        if self.verb == "run":
            return self.execution.output if self.execution else ""
        if self.verb == "read":
            return "\n".join(f"{number}: {line}" for each in self.excerpts for number, line in each.lines)
        hits = (f"{each.name}:{number}: {line}" for each in self.excerpts for number, line in each.lines)
        return "\n".join([*self.entries, *hits])
