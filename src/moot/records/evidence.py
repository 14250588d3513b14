"""What the seats are shown besides the question, and the receipt for it."""

from dataclasses import field
from functools import cached_property
from typing import Literal

from moot.records.codec import Record, record
from moot.records.places import Place, place_at

Role = Literal["subject", "reference", "generated"]
RULE_FILES = ("AGENTS.md", "CLAUDE.md", "REVIEW.md")
"""The names of files that hold house rules."""
Origin = Literal["file", "link", "index"]


@record
class Receipt(Record):
    """What became of one file or note."""

    name: str
    state: Literal["sent", "cut", "withheld", "read"]
    """`read` is for a file of which a seat looked something up."""
    reason: str | None = None
    chars: int = 0
    """How many characters were sent."""
    for_size: bool = False
    """Text was left out for its size, not by a rule such as "no binaries" or "lock files give way"."""
    path: str | None = None
    """Where the file was read from, absolute; with `sha256` it tells later whether the file changed."""
    sha256: str | None = None
    origin: Origin = "file"
    """What `sha256` is of: the bytes at `path`, where the link at `path` points, or git's staged copy."""
    link: str | None = None
    """The path that the user gave, absolute, where it led to `path` through a symbolic link."""
    missing: bool = False
    """Part of the subject was not shown and no rule sets it aside, so the run is `partial`."""
    changed: bool = False
    """It is a changed file of a diff."""
    masked: int = 0
    """How many secrets were masked; in a diff, how many lines hold one."""


@record
class RuleScope(Record):
    """What a file of house rules governs."""

    path: str
    """Of the rules, from the top of the repository."""
    folders: list[str]
    """From the top, each ending in a slash. The top itself is the empty string."""
    files: list[str]
    """The names of the documents under review that are in those folders."""

    def governs(self, name: str | None) -> bool:
        return name in self.files or (name or "").startswith(tuple(self.folders))


@record
class Document(Record):
    """One text, exactly as the seats see it. Line ends are LF and secrets are already masked."""

    name: str
    text: str
    kind: Literal["file", "diff", "note", "decision"] = "file"
    """A `diff` is the unified diff of the one file `name`."""
    role: Role = "subject"
    """A `reference` is to consult, not to judge. `generated` text is the first to give way for size."""
    places: list[Place] = field(default_factory=list)
    """Pages, slides, rows and so on. In a diff they go by the lines of the new version's text."""
    rules: RuleScope | None = None
    """Set on a reference that holds house rules."""

    @property
    def is_background(self) -> bool:
        """It is there to be consulted, and so goes with every part of a subject."""
        return self.role == "reference" or self.kind in ("note", "decision")

    def place_of(self, line: int) -> str | None:
        """Such as "slide 3". None where the line number is the place."""
        return place_at(self.places, line)


@record
class Evidence(Record):
    documents: list[Document] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def subject(self) -> list[Document]:
        """What is to be judged."""
        return [document for document in self.documents if document.role != "reference"]

    # These are kept, since a review in parts asks for them once for each part or objection.

    @cached_property
    def texts(self) -> dict[str, str]:
        """By name."""
        return {each.name: each.text for each in self.documents}

    @cached_property
    def background(self) -> list[Document]:
        return [each for each in self.documents if each.is_background]

    @cached_property
    def _with_rules(self) -> list[Document]:
        return [each for each in self.documents if each.rules]

    @property
    def has_rules(self) -> bool:
        return bool(self._with_rules)

    def rules_for(self, *names: str | None) -> list[Document]:
        """The house rules that govern any of these files."""
        return [each for each in self._with_rules if each.rules and any(map(each.rules.governs, names))]


@record
class Thought(Record):
    """Something recalled from memory."""

    id: str
    text: str
    kind: Literal["note", "decision", "context"] = "note"
    """Only a `note` is the user's own. A `decision` is an earlier outcome, written by models."""
    date: str | None = None
    """ISO 8601 date."""
    source: str | None = None
    score: float | None = None


@record
class Recalled(Record):
    thoughts: list[Thought] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
