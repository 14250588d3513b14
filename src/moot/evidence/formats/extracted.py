"""A file's text as the seats get it, and the means to build one."""

import re
from dataclasses import dataclass, field

from moot.records.places import Place, named_place


@dataclass
class Extracted:
    text: str
    places: list[Place] = field(default_factory=list)
    """Empty for plain text, whose line numbers are the place. `place_at` gives a line's label."""
    unseen: str | None = None
    """Content that the file has and the text lacks, in sentences that name the file. A bar to a verdict."""
    notes: list[str] = field(default_factory=list)
    """What the user and the seats should know, in sentences that name the file. No bar to a verdict."""
    converted: bool = False
    """The text is not the file's own, so it must never be written back over it."""


class Transcript:
    """Collects a document's text, keeping count of the line at which each place begins."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._parts: list[str] = []
        self._next_line = 1
        self._places: list[Place] = []
        self._unseen: list[str] = []

    def write(self, text: str) -> None:
        text = re.sub("[\0\ud800-\udfff]", "", re.sub(r"\r\n?", "\n", text)) + "\n"
        self._parts.append(text)
        self._next_line += text.count("\n")

    def begin(self, label: str) -> None:
        """Starts a place, under a line that names it."""
        self._places.append(named_place(self._next_line, label))
        self.write(f"[{label}]")

    def miss(self, what: str) -> None:
        self._unseen.append(f"{self.name}: {what}")

    def finish(self) -> Extracted:
        return Extracted("".join(self._parts), self._places, " ".join(self._unseen) or None, converted=True)
