"""From a file's bytes to an item: its text, or the reason why there is none."""

import os
import re
import stat
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from moot.evidence.binaries import HEAD_BYTES, binary_format
from moot.evidence.formats import extract, is_document
from moot.evidence.items import MAX_FILE_BYTES, TOO_LARGE, Item, Omission, missing, shown, too_large
from moot.records.errors import UsageError
from moot.support.decoding import DoubtfulEncoding, NotText, decode_text

EMPTY = "[an empty file]\n"

_OFFICE_LOCK = re.compile(r"(?:\A|/)\.~lock\.[^/]+#\Z")
_CONVERT = "Save it as UTF-8 text, PDF or an Office document"
_NOT_TEXT = missing("neither text nor a format that moot knows", _CONVERT)


@dataclass(frozen=True)
class Content:
    """A file's bytes or, where it is over the limit, only the first of them."""

    data: bytes
    whole: bool = True

    @cached_property
    def digest(self) -> str | None:
        return sha256(self.data).hexdigest() if self.whole else None


def read_content(path: Path, *, follow: bool = False) -> Content:
    """Raises OSError. Without `follow`, a link is refused and a pipe is not waited for."""
    guards = 0 if follow else getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(path, "rb", opener=lambda file, flags: os.open(file, flags | guards)) as file:
        if (size := os.fstat(file.fileno()).st_size) > MAX_FILE_BYTES:
            return Content(file.read(HEAD_BYTES), whole=False)
        data = file.read(size + 1)
        if len(data) > size:  # A pipe has no size.
            data += file.read(MAX_FILE_BYTES)
        return content_of(data)


def content_of(data: bytes) -> Content:
    return Content(data) if len(data) <= MAX_FILE_BYTES else Content(data[:HEAD_BYTES], whole=False)


def from_content(name: str, content: Content, *, named: bool, to_review: bool) -> Item:
    """A damaged or oversized file that the user `named` is refused, where one merely met is missing."""
    item = Item(name, named=named, sha256=content.digest)
    if _OFFICE_LOCK.search(name) and content.data.endswith(b";") and b"\n" not in content.data:
        return item.without(Omission("what LibreOffice leaves beside an open file"))
    try:
        if not content.whole and _starts_as_text(name, content.data):
            return _oversized(item)
        extracted = extract(content.data, name, as_source=to_review) if content.whole else None
    except DoubtfulEncoding as error:
        return item.without(_refusal(name, error))
    except NotText:
        extracted = None
    except UsageError as error:
        if named:
            raise
        return item.without(_refusal(name, error))
    if extracted is None:
        known = binary_format(name, content.data[:HEAD_BYTES])
        binary = item.without(Omission(f"binary ({known})", binary=True))
        if known and (to_review or not named):
            return binary
        if not content.whole:
            return _oversized(item)
        return as_missing_if_binary(binary) if known else item.without(_NOT_TEXT)
    gap = _as_omission(name, extracted.unseen, "Give that part as text") if extracted.unseen else None
    if gap and re.search(r"\. [A-Z][^:]*\Z", gap.reason):  # The reader has named a cure of its own.
        gap = replace(gap, cure="Or set it aside with --exclude.")
    return replace(item, text=extracted.text, places=extracted.places, notes=extracted.notes, gap=gap)


def as_missing_if_binary(item: Item) -> Item:
    """For a file that the question is about, so that no rule sets it aside."""
    if not (item.withheld and item.withheld.binary):
        return item
    return item.without(missing(f"{item.withheld.reason}, which seats cannot see", _CONVERT))


def from_tree(name: str, path: Path, *, to_review: bool) -> Item:
    """A file met in a folder. A link is never followed, and a pipe or device never opened."""
    try:
        mode = path.lstat().st_mode
        if stat.S_ISLNK(mode):
            target = link_target(path)
            text = f"[a symbolic link to {shown(os.fsdecode(target.data))}]\n"
            return Item(name, text, path=path, sha256=target.digest, origin="link")
        if stat.S_ISDIR(mode):
            os.scandir(path).close()  # Raises the reason why it was not entered.
            return Item(name, f"[a link to the folder {shown(str(path.resolve()))}]\n")
        if not stat.S_ISREG(mode):
            return Item(name, "[a pipe, socket or device, which was not opened]\n")
        content = read_content(path)
    except OSError as error:
        return Item(name, withheld=unreadable(error), path=path)
    return replace(from_content(name, content, named=False, to_review=to_review), path=path)


def link_target(path: Path) -> Content:
    """Exactly as git stores it, which pathlib would tidy."""
    return Content(os.fsencode(os.readlink(path)))  # noqa: PTH115


def unreadable(error: OSError) -> Omission:
    return missing(f"cannot be read: {error.strerror}", "Check its permissions")


def size_of(path: Path) -> int:
    try:
        return path.lstat().st_size
    except OSError:
        return 0


def _refusal(name: str, error: UsageError) -> Omission:
    """An error's last sentence is its cure."""
    cause, _, cure = str(error).rpartition(". ")
    return _as_omission(name, cause or cure, cure.removesuffix(".") if cause else "Mend it")


def _as_omission(name: str, said: str, cure: str) -> Omission:
    """From a reader's sentences, which start with the file's name."""
    reason = said.removeprefix(name).removeprefix(":").removeprefix(" is ").strip()
    return missing(reason.removesuffix("."), cure)


def _oversized(item: Item) -> Item:
    if item.named:
        raise too_large(item.name)
    return replace(item, withheld=TOO_LARGE)


def _starts_as_text(name: str, head: bytes) -> bool:
    if is_document(head, name):
        return True
    for less in range(4):  # The head may end inside a character.
        try:
            decode_text(head[: len(head) - less], name)
        except NotText:
            continue
        return True
    return False
