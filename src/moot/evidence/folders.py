"""The files of a folder that .gitignore leaves in, with or without a repository."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from moot.decoding import NotText, decode_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_VERSION_CONTROL = {".git", ".hg", ".svn", ".jj"}

# Each set of patterns with the folder that it is relative to, outermost first.
_Rules = list[tuple[Path, "GitIgnoreSpec"]]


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


def _inherited(folder: Path) -> _Rules:
    """The rules of the repository around the folder, unless they ignore the very folder that was named."""
    top = next((above for above in (folder, *folder.parents) if os.path.lexists(above / ".git")), None)
    if top is None:
        return []
    rules = _read(top, top / ".git" / "info" / "exclude")
    for above in reversed(folder.parents):
        if above.is_relative_to(top):
            rules += _read(above, above / ".gitignore")
    return [rule for rule in rules if rule[0] == folder or not _ignored(folder, True, [rule])]


def _read(folder: Path, file: Path) -> _Rules:
    try:
        if file.is_symlink() or not file.is_file():
            return []
        lines = decode_text(file.read_bytes(), file.name).split("\n")
    except (OSError, NotText):
        return []

    from pathspec import GitIgnoreSpec

    valid = []
    for line in lines:
        with suppress(ValueError):  # git passes over a malformed pattern too
            GitIgnoreSpec.from_lines([line], backend="simple")
            valid.append(line)
    return [(folder, GitIgnoreSpec.from_lines(valid, backend="simple"))]


def _ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
