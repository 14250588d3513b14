"""Whether what the seats saw is still what is there."""

import os
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from moot.evidence import git
from moot.evidence.items import MAX_FILE_BYTES
from moot.evidence.reading import link_target, read_content
from moot.records.errors import UsageError
from moot.records.evidence import Receipt
from moot.records.read_from import ReadFrom, Seen, read_from

SETTLED_SECONDS = 2
"""A file system's clock is coarse, so a file written since then could change again and keep its times."""

_Stamp = tuple[int, int, int, int]


def changed_files(receipts: Iterable[Receipt]) -> list[str]:
    """The names of the files that the seats saw and that have since been changed or removed."""
    seen = [(each.name, (file, each.sha256)) for each in receipts if (file := read_from(each))]
    changed = Digests().changed(each for _, each in seen)
    return list(dict.fromkeys(name for name, each in seen if each in changed))


class Digests:
    """What files hold now. It reads one again only once its size or times have changed."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[_Stamp | None, str | None]] = {}
        self._indexes: dict[Path, Path] = {}
        """Where each repository keeps its index."""
        self._staged: dict[Path, tuple[_Stamp | None, dict[str, str | None]]] = {}

    def changed(self, seen: Iterable[Seen]) -> set[Seen]:
        """Text that was read from git is unchanged for as long as the index or the working tree holds it."""
        lstat = cache(os.lstat)  # A file may have been read in many versions, and in several ways.
        differing = [(file, digest) for file, digest in seen if self._on_disk(file, lstat) != digest]
        staged = self._in_git({file.path for file, _ in differing if file.origin == "index"})
        return {
            (file, digest)
            for file, digest in differing
            if file.origin != "index" or staged.get(file.path) != digest
        }

    def _on_disk(self, file: ReadFrom, lstat: Callable[[str], os.stat_result]) -> str | None:
        try:
            if file.link and os.path.realpath(file.link) != os.path.realpath(file.path):
                return None
            status = lstat(file.path)
            if stat.S_ISLNK(status.st_mode):
                return None if file.origin == "file" else link_target(Path(file.path)).digest
            if file.origin == "link" or not stat.S_ISREG(status.st_mode):
                return None
            stamp = _stamp(status)
            then, digest = self._files.get(file.path, (None, None))
            if not stamp or stamp != then:
                digest = read_content(Path(file.path)).digest
                self._files[file.path] = stamp, digest
            return digest
        except OSError:
            return None

    def _in_git(self, paths: Iterable[str]) -> dict[str, str | None]:
        by_folder: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            by_folder[path.rpartition(os.sep)[0] + os.sep].append(path)  # pathlib is slow for thousands.
        by_top: dict[Path, list[str]] = defaultdict(list)
        for folder, inside in by_folder.items():
            if top := git.repository_top(Path(folder)):
                by_top[top] += inside
        digests: dict[str, str | None] = {}
        for top, inside in by_top.items():
            with suppress(UsageError, OSError):  # What git cannot vouch for counts as changed.
                digests |= self._in_index(top, inside)
        return digests

    def _in_index(self, top: Path, paths: list[str]) -> dict[str, str | None]:
        if top not in self._indexes:
            self._indexes[top] = git.Repository(top, from_hook=True).own_file("index")
        stamp = _stamp(self._indexes[top].stat())
        then, known = self._staged.get(top, (None, {}))
        if not stamp or stamp != then:
            known = {}
        if named := {
            path: f":0:{Path(path).relative_to(top).as_posix()}" for path in paths if path not in known
        }:
            blobs = git.Repository(top, from_hook=True).read(named.values(), MAX_FILE_BYTES)
            known = known | {
                path: sha256(blobs[name]).hexdigest() if name in blobs else None
                for path, name in named.items()
            }
            self._staged[top] = stamp, known
        return known


def _stamp(status: os.stat_result) -> _Stamp | None:
    """Changes whenever the file does. None for a file that was written just now."""
    if abs(time.time() - status.st_ctime) < SETTLED_SECONDS:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
