"""A person's word that a finding needs no mending, on its way to the repository and back into a review."""

from dataclasses import field

from moot.records.codec import Record, record

DISMISSALS_FILE = ".moot/dismissed.toml"
"""From the top of the repository."""


@record
class Wording(Record):
    """One seat's words for a finding, and the code that they quote. A merged finding has several."""

    text: str
    files: list[str]
    """The one that it is about, as the review named it. Where it names none, all that were reviewed."""
    excerpt: str = ""
    """As in an `Objection`. Empty where there is no quote, or the quote was not found."""
    length: int = 0
    """How many lines are quoted, which may be more than the excerpt shows."""
    lines: list[int] = field(default_factory=list)
    """Each line of the file at which the quote may begin."""
    in_diff: bool = False
    """The file came as a diff, so the excerpt may have a diff's markers."""
    staged: bool = False
    """The review read from git's index."""
    names_file: bool = True


@record
class Finding(Record):
    """All that it takes to dismiss an objection without its run."""

    id: str
    title: str
    wordings: list[Wording]


@record
class DismissedCode(Record):
    """An entry of the file that still holds, and where its code is in the material under review."""

    objection: str
    why: str
    by_this_change: bool = False
    path: str | None = None
    """As the review names the file. None for an objection that named no file."""
    code: list[str] = field(default_factory=list)
    """Its lines, without their indentation. Empty where it is about the file as a whole."""
    line: int = 0
    end_line: int = 0
    copies: int = 0
    """How many more times the same lines stand in the file."""
