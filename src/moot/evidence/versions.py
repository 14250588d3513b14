"""The text of each changed file before and after, from git wherever git has it."""

import os
import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from moot.evidence import filters
from moot.evidence.attributes import Attributes
from moot.evidence.binaries import HEAD_BYTES
from moot.evidence.changes import ABSENT, LINK, SUBMODULE, Change
from moot.evidence.git import Repository
from moot.evidence.items import MAX_FILE_BYTES, Item, Meter, Omission, missing, shown
from moot.evidence.paths import is_behind_link
from moot.evidence.reading import Content, from_content, link_target, read_content, size_of, unreadable
from moot.records.errors import UsageError

_NESTED = missing("a nested repository", "Review it from inside")
_NOT_A_FILE = missing("not a regular file", "Put the file back")


@dataclass(frozen=True)
class Versions:
    change: Change
    old: Item
    new: Item
    same_bytes: bool = False
    new_line_ends: str | None = None
    """Such as "CRLF", if the change brings them. The texts all have LF."""


class VersionReader:
    """Measures all the changes, then fetches their blobs in one run of git."""

    def __init__(self, repository: Repository, changes: Sequence[Change], meter: Meter) -> None:
        self._repository = repository
        self._is_behind_link = cache(is_behind_link)
        self._large_files = filters.LargeFileStore(repository)
        sides = [
            side for each in changes for side in ((each.old_mode, each.old_blob), (each.mode, each.blob))
        ]
        wanted = [blob for mode, blob in sides if blob and mode != SUBMODULE]
        sizes = repository.sizes(wanted)
        if any(blob not in sizes for blob in wanted):
            raise UsageError("git lacks a version of a changed file. Run git fetch, or git fsck.")
        on_disk = (size_of(repository.top / each.name) for each in changes if not each.blob)
        for size in (*on_disk, *(sizes[blob] for blob in wanted)):
            meter.add(size, files=0)
        self._blobs: Mapping[str, bytes] = repository.contents(
            {blob: size for blob, size in sizes.items() if size <= MAX_FILE_BYTES}
        )
        for blob in wanted:
            meter.add(self._large_files.size(self._blobs.get(blob, b"")), files=0)

    def read(self, change: Change, attributes: Attributes) -> Versions:
        name, path = shown(change.name), self._repository.top / change.name
        working = None
        if change.mode not in (ABSENT, SUBMODULE):
            try:
                working = None if self._is_behind_link(path.parent) else _working_copy(path, change.mode)
            except OSError as error:
                if not change.blob:
                    return Versions(change, Item(name), Item(name, path=path, withheld=unreadable(error)))
        stored = self._stored(change.blob, change.mode)
        unstaged = filters.without_ident(working) if working and attributes.ident else working
        before = self._resolved(self._stored(change.old_blob, change.old_mode), working)
        after = self._resolved(stored or unstaged, working)

        old = _version(shown(change.old_name), change.old_mode, change.old_blob, before)
        new = _version(name, change.mode, change.blob, after)
        same = isinstance(before, Content) and before.whole and before == after
        is_binary = new.withheld and not new.withheld.cure and working == after
        if attributes.filter not in (None, filters.LFS) and change.mode != LINK and not (same or is_binary):
            if not stored and working and before:
                new = new.without(filters.undiffable(str(attributes.filter), staged=False))
            elif stored and (new.withheld or (working and filters.is_encoded(stored, working))):
                new = new.without(filters.undiffable(str(attributes.filter), staged=True))
        new = replace(new, gap=new.gap or change.unseen)
        # A working file's line ends may be git's own doing, unless nothing else explains the change.
        is_recorded = stored or (old.text, change.old_mode, old.name) == (new.text, change.mode, name)
        ends = _new_line_ends(before, after) if is_recorded and old.text and new.text else None
        return Versions(change, old, _traced(new, path, change, stored, after, working), same, ends)

    def _stored(self, blob: str | None, mode: str) -> Content | None:
        if not blob or mode == SUBMODULE:
            return None
        if blob in self._blobs:
            return Content(self._blobs[blob])
        return Content(self._repository.first_bytes(blob, HEAD_BYTES), whole=False)

    def _resolved(self, content: Content | None, working: Content | None) -> Content | Omission | None:
        return content and (self._large_files.resolve(content, working) or filters.NOT_FETCHED)


def _new_line_ends(before: Content | Omission | None, after: Content | Omission | None) -> str | None:
    def ends(content: Content | Omission | None) -> str | None:
        if not isinstance(content, Content) or b"\0" in content.data or b"\n" not in content.data:
            return None
        return "CRLF" if b"\r\n" in content.data else "LF"

    return ends(after) if ends(before) not in (None, ends(after)) else None


def _working_copy(path: Path, mode: str) -> Content | None:
    """None for what is no file, such as a pipe."""
    found = path.lstat().st_mode
    if stat.S_ISDIR(found):
        os.scandir(path).close()  # Raises the reason why git could not look into it.
    if stat.S_ISLNK(found):
        return link_target(path) if mode == LINK else None
    return read_content(path) if stat.S_ISREG(found) else None


def _version(name: str, mode: str, id: str | None, content: Content | Omission | None) -> Item:
    if mode == ABSENT:
        return Item(name)
    if mode == SUBMODULE:
        return Item(name, f"Subproject commit {id}\n") if id else Item(name, withheld=_NESTED)
    if not isinstance(content, Content):
        return Item(name, withheld=content or _NOT_A_FILE)
    if mode == LINK:
        return Item(name, shown(os.fsdecode(content.data)) + "\n")
    return from_content(name, content, named=False, to_review=True)


def _traced(
    item: Item,
    path: Path,
    change: Change,
    stored: Content | None,
    read: Content | Omission | None,
    working: Content | None,
) -> Item:
    """With what tells later whether it has changed: the working file if that is the text, or the index."""
    if stored and not (working and isinstance(read, Content) and same_text(read, working)):
        return replace(item, path=path, sha256=stored.digest, origin="index")
    digest = working.digest if working else None
    return replace(item, path=path, sha256=digest, origin="link" if change.mode == LINK else "file")


def same_text(stored: Content, working: Content) -> bool:
    """But for what git itself changes on checkout."""
    if stored == working:
        return True
    first, second = (filters.without_ident(each).data.replace(b"\r\n", b"\n") for each in (stored, working))
    return first == second
