"""One input on its way to becoming a document, and the limits on all of them."""

import os
import re
import stat
import unicodedata
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Literal

from moot.evidence.formats import extract, is_document
from moot.evidence.secrets import is_secret_file
from moot.records.errors import UsageError
from moot.support.decoding import NotText, decode_text

MAX_CHARS = 2_000_000
"""Of text sent in all. Beyond it the longest documents are cut."""
MAX_FILE_BYTES = 20_000_000
MAX_TOTAL_BYTES = 100_000_000
MAX_FILES = 2000

BINARY = "binary"
SECRET = "a file of secrets (--allow-secrets sends it)"
EMPTY = "empty"


@dataclass(frozen=True)
class Item:
    name: str
    text: str = ""
    kind: Literal["file", "diff"] = "file"
    withheld: str | None = None
    for_size: bool = False
    path: Path | None = None
    sha256: str | None = None
    masked: int = 0
    """A diff is masked as it is made. Other text is masked once it has been cut to size."""
    warning: str | None = None


class Meter:
    """Refuses as soon as the input is past a limit, before the rest is read."""

    def __init__(self) -> None:
        self._files = 0
        self._bytes = 0

    def add(self, size: int, files: int = 1) -> None:
        self._files += files
        self._bytes += size if size <= MAX_FILE_BYTES else 0
        cure = "Name fewer files or a smaller folder, or list generated files in .gitignore."
        if self._files > MAX_FILES:
            raise UsageError(f"The evidence is over the limit of {MAX_FILES:,} files. {cure}")
        if self._bytes > MAX_TOTAL_BYTES:
            raise UsageError(f"The evidence is over the limit of {MAX_TOTAL_BYTES // 10**6} MB. {cure}")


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


def from_bytes(name: str, data: bytes, *, allow_secrets: bool, named: bool, path: Path | None = None) -> Item:
    """A file that the user `named` is refused where one that was merely met is withheld."""
    if len(data) > MAX_FILE_BYTES:
        raise too_large(name)
    item = Item(name, path=path, sha256=sha256(data).hexdigest())
    if not allow_secrets and (is_secret_file(name) or (path and is_secret_file(path.as_posix()))):
        return replace(item, withheld=SECRET)
    try:
        extracted = extract(data, name)
    except NotText:
        return replace(item, withheld=BINARY)
    except UsageError as error:
        if named:
            raise
        return replace(item, withheld="a PDF that cannot be read", warning=str(error))
    if not extracted.text.strip():
        return replace(item, withheld=EMPTY, warning=f"{name} is empty." if named else None)
    return replace(item, text=extracted.text, warning=extracted.unseen)


def from_tree(name: str, path: Path, *, allow_secrets: bool) -> Item:
    """A file met in a folder or a diff. A link is never followed, and a pipe or device never opened."""
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode):
            link = stat.S_ISLNK(status.st_mode)
            return Item(name, withheld="a symbolic link" if link else "not a regular file")
        guards = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
        with open(path, "rb", opener=lambda file, flags: os.open(file, flags | guards)) as file:
            if status.st_size > MAX_FILE_BYTES:
                return _oversized(name, path, file.read(8192))
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        return Item(name, withheld=f"cannot be read: {error.strerror}", path=path)
    return from_bytes(name, data, allow_secrets=allow_secrets, named=False, path=path)


def _oversized(name: str, path: Path, head: bytes) -> Item:
    # The head may end inside a character, so it is tried at each of four lengths.
    if is_document(head, name) or any(_is_text(head[: len(head) - less]) for less in range(4)):
        return left_out_for_size(name, path)
    return Item(name, withheld=BINARY, path=path)


def _is_text(data: bytes) -> bool:
    try:
        decode_text(data, "")
    except NotText:
        return False
    return True


def left_out_for_size(name: str, path: Path | None) -> Item:
    return Item(name, withheld=f"over {MAX_FILE_BYTES // 10**6} MB", for_size=True, path=path)


def size_of(path: Path) -> int:
    try:
        return path.lstat().st_size
    except OSError:
        return 0
