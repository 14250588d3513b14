"""One input on its way to becoming a document, and the limits on all of them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from moot.records.errors import OptionName, UsageError
from moot.records.evidence import Origin, Role
from moot.records.places import Place

MAX_CHARS = 2_000_000
"""Of text sent in all. Beyond it the longest documents are cut."""
MAX_CHARS_IN_PARTS = 10_000_000
"""The same, of a subject that can be shown in parts."""
MAX_FILE_BYTES = 20_000_000
MAX_TOTAL_BYTES = 100_000_000
MAX_FILES = 2000


@dataclass(frozen=True)
class Omission:
    """Why a file, or a part of it, is not shown."""

    reason: str
    cure: str | None = None
    """None where a rule sets it aside. Otherwise it is missing, and the user is told this."""
    for_size: bool = False
    marked_in_text: bool = False
    """The text shows where it was cut, and so needs no remark."""
    binary: bool = False
    """It is set aside as an image, an archive or the like."""


def missing(reason: str, cure: str, *, for_size: bool = False) -> Omission:
    return Omission(reason, f"{cure}, or set it aside with --exclude.", for_size)


SECRET = Omission("a file of secrets (--allow-secrets sends it)")
EXCLUDED = Omission("set aside by --exclude")
TOO_LARGE = missing(f"over {MAX_FILE_BYTES // 10**6} MB", "Give the part that matters", for_size=True)


@dataclass(frozen=True)
class Item:
    name: str
    text: str = ""
    kind: Literal["file", "diff"] = "file"
    role: Role = "subject"
    named: bool = False
    """The user gave this very file, rather than its folder or a diff."""
    withheld: Omission | None = None
    """Nothing of it is shown."""
    gap: Omission | None = None
    """It is shown, but for this."""
    places: Sequence[Place] = ()
    notes: Sequence[str] = ()
    """Sentences for both the user and the seats."""
    path: Path | None = None
    sha256: str | None = None
    origin: Origin = "file"
    link: Path | None = None
    masked: int = 0
    """A diff is masked as it is made. Other text is masked once it has been cut to size."""
    warning: str | None = None
    """For the user alone."""

    def without(self, omission: Omission) -> "Item":
        return replace(self, text="", places=(), notes=(), gap=None, withheld=omission)


class Meter:
    """Refuses as soon as the input is past a limit, before the rest is read."""

    def __init__(self) -> None:
        self._files = 0
        self._bytes = 0

    def add(self, size: int, files: int = 1) -> None:
        self._files += files
        self._bytes += size if size <= MAX_FILE_BYTES else 0
        cure = "Name fewer files or a smaller folder, or set some aside with ", OptionName("exclude"), "."
        if self._files > MAX_FILES:
            raise UsageError(f"The evidence is over the limit of {MAX_FILES:,} files. ", *cure)
        if self._bytes > MAX_TOTAL_BYTES:
            raise UsageError(f"The evidence is over the limit of {MAX_TOTAL_BYTES // 10**6} MB. ", *cure)


def shown(name: str) -> str:
    """A file's name as one line of valid text."""
    try:
        name = name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    except UnicodeError:
        name = name.encode("utf-8", "backslashreplace").decode()
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", "?", unicodedata.normalize("NFC", name))


def too_large(name: str) -> UsageError:
    return UsageError(
        f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB for one file. Give the part that matters."
    )
