"""The files of a folder that git would not ignore, with or without a repository."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from moot.evidence import git
from moot.evidence.paths import name_below
from moot.evidence.scratch import ScratchRepository, read_rules

_VERSION_CONTROL = {".git", ".hg", ".svn", ".jj"}
_NAMES_A_BATCH = 2000


def walk(folder: Path, skip: Callable[[Path], bool] = lambda folder: False) -> Iterator[Path]:
    """Shallowest first. Links, folders to `skip` and folders that cannot be listed are given, not entered."""
    top = git.repository_top(folder)
    repository = git.open_repository(top)
    if top:
        with ScratchRepository(repository) as scratch:
            rules = _IgnoreRules(top, scratch, repository)
            rules.inherit(folder)
            if folder == top or not rules.ignored({folder: True}):
                rules.keep_tracked(folder)
                yield from _walk(folder, rules, skip)
                return
    # The rules round a folder do not hold where they ignore the very folder that was named.
    with ScratchRepository(None) as scratch:
        yield from _walk(folder, _IgnoreRules(folder, scratch, None), skip)


class _IgnoreRules:
    def __init__(self, top: Path, scratch: ScratchRepository, repository: git.Repository | None) -> None:
        self._top, self._scratch, self._repository = top, scratch, repository
        self._tracked: set[str] = set()

    def inherit(self, folder: Path) -> None:
        local = "info/exclude"
        file = self._repository.own_file(local) if self._repository else self._top / ".git" / local
        self._scratch.add_local_rules(local, read_rules(file))
        for above in folder.parents:
            if above.is_relative_to(self._top):
                self.enter(above)

    def keep_tracked(self, folder: Path) -> None:
        """No rule ignores a file that git tracks, nor the way to it."""
        if self._repository:
            listed = self._repository.run("--literal-pathspecs", "ls-files", "-z", "--", str(folder)).stdout
            self._tracked = set(git.fields(listed))
            for inner in {name.rpartition("/")[0] for name in self._tracked}:
                self._tracked |= {inner, *map(str, PurePosixPath(inner).parents)}

    def enter(self, folder: Path) -> None:
        if data := read_rules(folder / ".gitignore"):
            self._scratch.add_rules(name_below(self._top, folder / ".gitignore"), data)

    def ignored(self, is_folder: dict[Path, bool]) -> set[Path]:
        if not is_folder or not (self._scratch.has_rules or self._repository):
            return set()
        paths = {
            name: path for path in is_folder if (name := name_below(self._top, path)) not in self._tracked
        }
        folders = (name for name, path in paths.items() if is_folder[path])
        return {paths[name] for name in self._scratch.ignored(list(paths), folders)} if paths else set()


def _walk(folder: Path, rules: _IgnoreRules, skip: Callable[[Path], bool]) -> Iterator[Path]:
    pending = deque([folder])
    while pending:
        is_folder: dict[Path, bool] = {}
        while pending and len(is_folder) < _NAMES_A_BATCH:
            current = pending.popleft()
            try:
                with os.scandir(current) as entries:
                    is_folder |= {
                        Path(entry.path): entry.is_dir(follow_symlinks=False)
                        for entry in entries
                        if entry.name not in _VERSION_CONTROL
                    }
            except OSError:
                yield current
            else:
                rules.enter(current)
        ignored = rules.ignored(is_folder)
        for path in (path for path in is_folder if path not in ignored):
            # A Windows junction is a link that calls itself a folder.
            if is_folder[path] and path.resolve() == path and not skip(path):
                pending.append(path)
            else:
                yield path
