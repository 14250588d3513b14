"""What can be known of a file under a clean/smudge filter without running the filter."""

import re
from functools import cached_property
from pathlib import Path

from moot.evidence.git import Repository
from moot.evidence.items import Omission, missing, shown
from moot.evidence.reading import Content, read_content

LFS = "lfs"
NOT_FETCHED = missing("kept in Git LFS, and not fetched", "Run git lfs fetch --all and git lfs checkout")

_LFS_POINTER = (
    rb"version https://git-lfs\.github\.com/spec/v1\r?\noid sha256:([0-9a-f]{64})\r?\nsize (\d+)\s*"
)


def undiffable(filter: str, *, staged: bool) -> Omission:
    cure = "Name the file itself" if staged else "Stage it with git add"
    return missing(f"undiffable without running its git filter, {shown(filter)}", cure)


def is_pointer(text: str) -> bool:
    """Whether this is what Git LFS leaves in place of a file."""
    return len(text) < 200 and bool(re.fullmatch(_LFS_POINTER, text.encode()))


def without_ident(content: Content) -> Content:
    """As git stores a file with the `ident` attribute."""
    return Content(re.sub(rb"\$Id:[^$\n]*\$", b"$Id$", content.data), content.whole)


def is_encoded(stored: Content, working: Content) -> bool:
    """Whether the filter makes something else of the file, such as base64, rather than editing lines."""
    if not (stored.whole and working.whole and stored.data.strip() and working.data.strip()):
        return False
    words = [set(re.findall(rb"\w{2,}", content.data)) for content in (stored, working)]
    return len(words[0] & words[1]) * 2 < min(map(len, words))


class LargeFileStore:
    """The objects that Git LFS has fetched or staged, which are plain files named by their SHA-256."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def _folder(self) -> Path:
        common = self._repository.top / self._repository.ask("rev-parse", "--git-common-dir")
        return common / self._repository.config.get("lfs.storage", "lfs") / "objects"

    def resolve(self, stored: Content, working: Content | None) -> Content | None:
        """What a pointer stands for, or None if that is not here. Anything else stands for itself."""
        if not (pointer := re.fullmatch(_LFS_POINTER, stored.data)):
            return stored
        digest = pointer[1].decode()
        if working and working.digest == digest:
            return working
        try:
            return read_content(self._folder / digest[:2] / digest[2:4] / digest)
        except OSError:
            return None

    @staticmethod
    def size(stored: bytes) -> int:
        """Of what a pointer stands for; 0 for anything else."""
        pointer = re.fullmatch(_LFS_POINTER, stored)
        return int(pointer[2]) if pointer else 0
