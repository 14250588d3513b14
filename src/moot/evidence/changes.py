"""Which files have changed, between the base and either the index or the working tree."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from moot.evidence.git import Repository, fields, open_repository, output
from moot.evidence.items import Omission, missing
from moot.records.errors import OptionName, UsageError
from moot.records.text import some_of

ABSENT, FILE, PROGRAM, LINK, SUBMODULE = "000000", "100644", "100755", "120000", "160000"

_EDITED_INSIDE = missing("a submodule with uncommitted edits", "Review and commit them inside it")
_REFUSED = missing("a submodule that git cannot open", "Run git status inside it to see why")

# --ignore-submodules=dirty keeps git from running itself in submodules, under their own filters.
_DIFF = (
    "-c diff.autoRefreshIndex=true -c core.splitIndex=false diff --raw -z --no-abbrev --no-color -M "
    "--no-ext-diff --no-textconv --ignore-submodules=dirty -O/dev/null"
)


@dataclass(frozen=True)
class Change:
    name: str
    old_name: str
    old_mode: str = ABSENT
    mode: str = FILE
    old_blob: str | None = None
    blob: str | None = None
    """The new version, where git has it; otherwise it is the file in the working tree."""
    undone: bool = False
    """The change is in the index, and the working tree has undone it or lacks the file."""
    untracked: bool = False
    unseen: Omission | None = None
    """What a submodule holds besides its commit."""

    def split(self) -> list["Change"]:
        """A rename as a deletion and a new file."""
        return [
            Change(self.old_name, self.old_name, self.old_mode, ABSENT, self.old_blob),
            replace(self, old_name=self.name, old_mode=ABSENT, old_blob=None),
        ]


def starting_point(repository: Repository, base: str | None) -> str:
    """HEAD, or the commit at which it left `base`. Before the first commit it is the empty tree."""
    if base is None:
        return repository.head or repository.git("hash-object", "-t", "tree", "--stdin").decode().strip()
    if not (commit := repository.commit(base)):
        raise UsageError(
            OptionName("base"), f" {base!r} is not a branch, tag or commit here. Check it, or fetch it."
        )
    # The commit that ends a merge will have both parents, and what it merges from the base is no change.
    parents = filter(None, [repository.head, repository.commit("MERGE_HEAD")])
    if not repository.head or not (fork := repository.ask("merge-base", commit, *parents)):
        raise UsageError(
            OptionName("base"),
            f" {base!r} shares no history with HEAD. In a shallow clone, run git fetch --unshallow.",
        )
    return fork


def staged_changes(repository: Repository, start: str) -> list[Change]:
    """What `git commit` would record."""
    unmerged = fields(repository.git("ls-files", "-z", "--unmerged"))
    if names := sorted({entry.partition("\t")[2] for entry in unmerged}):
        raise UsageError(
            f"Nothing can be committed while there are conflicts ({some_of([*map(repr, names)], 5)}). "
            "Resolve them and run git add."
        )
    with _index_copy(repository) as index:
        return sorted(_raw(repository, index, "--cached", start), key=lambda change: change.name)


def working_changes(repository: Repository, start: str) -> list[Change]:
    """To the working tree, with new files and with what only the index still has."""
    with _index_copy(repository) as index:
        in_tree, in_index = list(_raw(repository, index, start)), _raw(repository, index, "--cached", start)
    entries = _index_entries(repository)
    # git also gives the id of a file that it has merely hashed in search of a rename.
    changes = {change.name: change for change in in_tree}
    for change in in_tree:
        if change.name not in entries or entries[change.name][1] != change.blob:
            changes[change.name] = replace(change, blob=None)
    for change in _untracked(repository):
        known = changes.get(change.name, change)
        changes[change.name] = replace(known, mode=change.mode, untracked=True)
    moved = {change.old_name for change in in_tree if change.old_name != change.name}
    for change in in_index:
        lacking = change.name not in changes or changes[change.name].mode == ABSENT
        if change.blob and lacking and change.name not in moved:
            if change.old_name in changes and changes[change.old_name].mode == ABSENT:
                del changes[change.old_name]
            changes[change.name] = replace(change, undone=True)
    for name, (mode, commit) in entries.items():
        if mode == SUBMODULE:
            head, unseen = _inside_submodule(repository.top / name)
            known = changes.get(name, Change(name, name, mode, mode, commit, commit))
            if known.mode == SUBMODULE and (unseen or name in changes):
                changes[name] = replace(known, blob=known.blob or head or commit, unseen=unseen)
    return [changes[name] for name in sorted(changes)]


def as_staged(repository: Repository, names: set[str]) -> dict[str, str]:
    """The staged blob of each of these files that has not been written to since it was staged.

    For a file staged in the second in which it was written, git would run its filter to be sure. The
    index holds the time to the nanosecond, which is as good.
    """
    listing = repository.git("ls-files", "-z", "--stage", "--debug") if names else b""
    entry = rb"\d+ (\w+) 0\t([^\0]*)\0.*\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+)"
    found = {}
    for blob, listed, seconds, nanoseconds, size in re.findall(entry, listing):
        if (name := os.fsdecode(listed)) in names:
            with suppress(OSError):
                status = (repository.top / name).lstat()
                staged = int(seconds) * 10**9 + int(nanoseconds), int(size)
                if int(nanoseconds) and (status.st_mtime_ns, status.st_size) == staged:
                    found[name] = blob.decode()
    return found


@contextmanager
def _index_copy(repository: Repository) -> Iterator[Path]:
    """`git diff` rewrites the index when a file has been touched, so it is given a copy."""
    with tempfile.TemporaryDirectory(prefix="moot-") as folder:
        copy = Path(folder, "index")
        try:
            shutil.copy2(repository.own_file("index"), copy)  # git compares files' times with the index's.
        except FileNotFoundError:
            pass
        except OSError as error:
            raise UsageError(f"Cannot read git's index: {error.strerror}. Check its permissions.") from None
        yield copy


def _raw(repository: Repository, index: Path, *against: str) -> list[Change]:
    listed, changes = iter(fields(repository.git(*_DIFF.split(), *against, "--", index=index))), []
    for summary in listed:
        old_mode, mode, old_blob, blob, status = summary.lstrip(":").split()
        old_name = next(listed)
        name = next(listed) if status[0] in "RC" else old_name
        old, new = (id if id.strip("0") else None for id in (old_blob, blob))
        changes.append(Change(name, old_name, old_mode, mode, old, new))
    return changes


def _index_entries(repository: Repository) -> dict[str, tuple[str, str]]:
    """Each tracked file's mode and id."""
    entries = (entry.partition("\t") for entry in fields(repository.git("ls-files", "-z", "--stage")))
    return {name: (about[:6], about[7:-2]) for about, _, name in entries}


def _untracked(repository: Repository) -> Iterator[Change]:
    """New files, nested repositories, and folders that git could not look into."""
    done = repository.run("ls-files", "-z", "--others", "--exclude-standard")
    for listed in fields(output(done)):
        name = listed.rstrip("/")
        mode = SUBMODULE if listed != name else LINK if os.path.islink(repository.top / name) else FILE  # noqa: PTH114
        yield Change(name, name, mode=mode)
    for folder in map(os.fsdecode, re.findall(rb"could not open directory '(.*)/': ", done.stderr)):
        yield Change(folder, folder)


def _inside_submodule(path: Path) -> tuple[str, Omission | None]:
    """The commit that it has checked out, if any, and whether it holds more than that."""
    if not os.path.lexists(path / ".git") or path.resolve() != path:
        return "", None
    if not (inner := open_repository(path)):
        return "", _REFUSED
    return inner.head, _EDITED_INSIDE if working_changes(inner, starting_point(inner, None)) else None
