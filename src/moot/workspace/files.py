"""A project's files as they were when the run began, before any rule is applied to them."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from moot.evidence.reading import Content
from moot.records.evidence import Origin


class Refusal(Exception):
    """Why a look-up cannot be done, in words for the seat."""


@dataclass(frozen=True)
class Kept:
    """What could not be had again, and is too large to store. It stays in the process that began the run."""

    copies: dict[str, Content] = field(default_factory=dict)
    """By digest, the files with uncommitted edits."""
    names: Collection[str] | None = None
    """Of a folder without git, whose `.gitignore` may yet be edited."""


class Version(NamedTuple):
    content: Content
    sha256: str | None
    """With `origin`, what tells later whether the file has changed."""
    origin: Origin = "file"


Kind = Literal["file", "program", "link", "folder"]


class CopiedFile(NamedTuple):
    """One file of a copy. A link's data is what it points to."""

    name: str
    kind: Kind
    data: bytes


class Files(Protocol):
    """Names are relative to `root`, with forward slashes."""

    root: Path

    def names(self) -> Collection[str]:
        """Of regular files: no link, and nothing that is ignored or in `.git`."""

    def encrypted(self, earlier: Iterable[str] = ()) -> Collection[str]:
        """Those that git keeps encrypted, or did in these commits."""

    def version(self, name: str) -> Version:
        """Raises Refusal if it can no longer be had as it was."""

    def holding(self, text: bytes, *, any_case: bool) -> tuple[Iterable[str], int]:
        """Those whose bytes hold the text, and how many could not be searched."""

    # For the copies that scripts run on

    def links_and_submodules(self) -> Collection[str]:
        """A submodule is copied as an empty folder, as git checks it out."""

    def uncopyable(self, names: Iterable[str]) -> Collection[str]:
        """Those that could not be read when the run began, or not in the form in which git keeps the rest."""

    def size(self, names: Iterable[str]) -> int:
        """In bytes, of them all."""

    def members(self, names: Iterable[str]) -> Iterator[CopiedFile]:
        """Raises Refusal if one can no longer be had as it was."""


def holds(data: bytes, text: bytes, *, any_case: bool) -> bool:
    return text in (data.lower() if any_case else data)


def changed_since() -> Refusal:
    return Refusal("It has been edited since the run began, and the earlier text cannot be had.")
