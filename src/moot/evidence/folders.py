"""The files of a folder that .gitignore leaves in, with or without a repository."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from moot.support.decoding import NotText, decode_text

_VERSION_CONTROL = {".git", ".hg", ".svn", ".jj"}


class _Rule:
    """One line of a .gitignore.

    pathspec matches a path by its parents too, and so disagrees with git about what is in a folder that a
    `!` line lets back in. Here it matches one name at a time.
    """

    def __init__(self, folder: Path, line: str) -> None:
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        self.ignores = not line.startswith("!")
        line = line.removeprefix("!")
        line = line if line.endswith("\\ ") else line.rstrip(" ")
        self._folders_only = line.endswith("/")
        line = line.removesuffix("/")
        steps = line.removeprefix("/").split("/") if "/" in line else ["**", line]
        if steps[-1] == "**":
            steps.append("*")
        # None stands for "**": any number of folders.
        self._steps = [None if step == "**" else GitIgnoreSpecPattern(f"/{step}") for step in steps]
        self._depth = len(folder.parts)

    def names(self, path: Path, is_folder: bool) -> bool:
        names, last = path.parts[self._depth :], self._steps[-1]
        if not names or (self._folders_only and not is_folder) or not (last and last.match_file(names[-1])):
            return False
        reached = [0]
        for step in self._steps:
            if step is None:
                reached = list(range(min(reached, default=len(names)), len(names)))
            else:
                reached = [at + 1 for at in reached if at < len(names) and step.match_file(names[at])]
        return len(names) in reached


def walk(folder: Path) -> Iterator[Path]:
    """In order of name. Links, and folders that cannot be listed, are given but not entered."""
    pending = [(folder, _inherited(folder))]
    while pending:
        current, rules = pending.pop()
        rules = rules + _read(current, current / ".gitignore")
        try:
            entries = sorted(os.scandir(current), key=lambda entry: entry.name)
        except OSError:
            yield current
            continue
        folders = []
        for entry in entries:
            path, is_folder = Path(entry.path), entry.is_dir(follow_symlinks=False)
            if entry.name in _VERSION_CONTROL or _ignored(path, is_folder, rules):
                continue
            # A Windows junction is a link that calls itself a folder.
            if is_folder and path.resolve() == path:
                folders.append((path, rules))
            else:
                yield path
        pending += reversed(folders)


def _inherited(folder: Path) -> list[_Rule]:
    """The rules of the repository around the folder, unless they ignore the very folder that was named."""
    top = next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)
    if top is None:
        return []
    rules = _read(top, top / ".git" / "info" / "exclude")
    for above in reversed(folder.parents):
        if above.is_relative_to(top):
            rules += _read(above, above / ".gitignore")
    steps = [step for step in (folder, *folder.parents) if top in step.parents]
    return [] if any(_ignored(step, True, rules) for step in steps) else rules


def _read(folder: Path, file: Path) -> list[_Rule]:
    try:
        if file.is_symlink() or not file.is_file():
            return []
        lines = decode_text(file.read_bytes(), file.name).split("\n")
    except (OSError, NotText):
        return []

    rules = []
    for line in lines:
        if not line.strip() or line.startswith("#"):
            continue
        with suppress(ValueError):  # git passes over a malformed pattern too
            rules.append(_Rule(folder, line))
    return rules


def _ignored(path: Path, is_folder: bool, rules: list[_Rule]) -> bool:
    return next((rule.ignores for rule in reversed(rules) if rule.names(path, is_folder)), False)
