"""A file's text as the seats get it, and the means to build one."""

import re
from dataclasses import dataclass, field
from itertools import accumulate

from moot.records.errors import UsageError
from moot.records.places import Place, counted_place, named_place
from moot.records.text import without_unstorable

MAX_TEXT_CHARS = 20_000_000
"""Of one document. A small file can repeat a cell or a string without end."""

_LABEL_CHARS = 60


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


class TextBuilder:
    """Collects a document's text, keeping count of the line at which each place begins."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.pictures = 0
        self._parts: list[str] = []
        self._chars = 0
        self._has_content = False
        self._next_line = 1
        self._places: list[Place] = []
        self._run_goes_on_at: tuple[str, int, int] | None = None
        self._unseen: list[str] = []
        self._notes: list[str] = []

    def write(self, text: str) -> None:
        self._has_content = self._has_content or has_words(text)
        self._append(text)

    def place(self, label: str) -> None:
        """Starts a place at the next line."""
        if self._places and self._places[-1][0] == self._next_line:
            self._places.pop()
        self._places.append(named_place(self._next_line, label))

    def begin(self, label: str, remark: str = "") -> None:
        """Starts a place, under a line that names it."""
        self.place(label)
        self._append(f"[{one_line(label)}, {remark}]" if remark else f"[{one_line(label)}]")

    def write_numbered(self, label: str, number: int, text: str) -> None:
        """Writes one of many rows or paragraphs. Those that follow each other share one entry in `places`."""
        if "\n" in text or "\r" in text:
            self.place(f"{label} {number}")
        else:
            if self._run_goes_on_at != (label, number, self._next_line):
                self._places.append(counted_place(self._next_line, label, number))
            self._run_goes_on_at = label, number + 1, self._next_line + 1
        self.write(text)

    def include(self, label: str, inner: Extracted) -> None:
        """Writes another document, such as an attachment, with its places under `label`."""
        self.begin(label)
        offset = self._next_line - 1
        self._places += [(line + offset, f"{one_line(label)}, {place}") for line, place in inner.places]
        self.write(inner.text.removesuffix("\n"))
        self._notes += inner.notes
        self._unseen += filter(None, [inner.unseen])

    def miss(self, what: str) -> None:
        self._unseen.append(f"{self.name}: {what}")

    def note(self, what: str) -> None:
        self._notes.append(f"{self.name}: {what}")

    def check_room(self, chars: int) -> None:
        if self._chars + chars > MAX_TEXT_CHARS:
            raise UsageError(
                f"{self.name} holds over {MAX_TEXT_CHARS:,} characters. Give the part that matters."
            )

    def refuse_if_scanned(self) -> None:
        if self.pictures and not self._has_content:
            raise UsageError(
                f"{self.name} has pictures but no text; it may be a scan. Run OCR on it, or give its text."
            )

    def finish(self) -> Extracted:
        self.refuse_if_scanned()
        if self.pictures:
            self.note(f"pictures are left out ({self.pictures:,}).")
        return Extracted(
            text="".join(self._parts) if self._has_content else "",
            places=self._places if self._has_content else [],
            unseen=" ".join(dict.fromkeys(self._unseen)) or None,
            notes=list(dict.fromkeys(self._notes)),
            converted=True,
        )

    def _append(self, text: str) -> None:
        text = without_unstorable(text.replace("\r\n", "\n").replace("\r", "\n")) + "\n"
        self.check_room(len(text))
        self._parts.append(text)
        self._chars += len(text)
        self._next_line += text.count("\n")


def one_line(text: str) -> str:
    return " ".join(text.split())


def heading_label(heading: str) -> str:
    """Shortened between words, since half of a key would not be recognised and masked."""
    words = re.findall(r"[!-~]+ ?|.", one_line(heading))
    kept = sum(end <= _LABEL_CHARS for end in accumulate(map(len, words)))
    return "".join(words[:kept]).strip() + ("…" if kept < len(words) else "")


def has_words(text: str) -> bool:
    """Whether there is more to it than the marks of pictures."""
    return bool(re.sub(r"\[picture(: [^\]]*)?\]", "", text).strip())


def opening(kind: str, author: str | None = None) -> str:
    """How a passage that is not plain, live text begins. A `]` ends it."""
    return f"[{kind} by {one_line(author)}: " if author and author.strip() else f"[{kind}: "


def marked(kind: str, text: str, author: str | None = None) -> str:
    return f"{opening(kind, author)}{one_line(text)}]"


def struck(text: str) -> str:
    """Text that is shown with a line through it, keeping the spaces round it."""
    words = text.strip()
    return text.replace(words, marked("struck out", words), 1) if words else text


def picture(description: str) -> str:
    return marked("picture", description) if description.strip() else "[picture]"
