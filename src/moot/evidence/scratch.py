"""A throwaway repository in which git matches ignore rules and attributes that it is handed.

So git does the matching for a folder that is in no repository, and for the rules of an earlier commit. It
also never opens a rules file that is a pipe, and understands one that was saved as UTF-16.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from moot.evidence import git
from moot.evidence.ignoring import ignored_without_git
from moot.support.decoding import NotText, decode_text

MAX_RULES_BYTES = 1_000_000

_SETTINGS = ("core.excludesfile", "core.attributesfile", "core.ignorecase")


class ScratchRepository:
    """It shares the settings of the repository that it stands in for. Names are relative to the top."""

    def __init__(self, like: git.Repository | None) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="moot-"))
        self._tree = self._folder / "tree"
        for folder in ("tree", "git/objects", "git/refs", "git/info"):
            (self._folder / folder).mkdir(parents=True)
        (self._folder / "git" / "HEAD").write_bytes(b"ref: refs/heads/main\n")
        self._options = [f"--git-dir={self._folder / 'git'}", f"--work-tree={self._tree}"]
        for key in _SETTINGS:
            if like is None and key.endswith("file"):
                self._options += ["-c", f"{key}={os.devnull}"]
            elif like and (value := like.config.get(key)):
                relative = key.endswith("file") and not value.startswith("~")
                self._options += ["-c", f"{key}={like.top / value if relative else value}"]
        self.has_rules = False
        self._rules: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def add_rules(self, name: str, data: bytes) -> None:
        """As a file of the work tree, such as `src/.gitignore`."""
        self._write(self._tree, name, data)

    def add_local_rules(self, name: str, data: bytes) -> None:
        """As `info/exclude` or `info/attributes`."""
        self._write(self._folder / "git", name, data)

    def _write(self, folder: Path, name: str, data: bytes) -> None:
        file = folder / name
        try:
            text = decode_text(data, file.name)
        except NotText:
            return
        if any(line.strip() and not line.startswith("#") for line in text.split("\n")):
            self.has_rules = True
            self._rules[name] = text
            with suppress(OSError):  # A path can be too long here although it was not where it came from.
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode())

    def ignored(self, names: Sequence[str], folders: Iterable[str]) -> set[str]:
        """Those of the names that are ignored. Some rules hold only for `folders`."""
        if not git.find_git():
            return ignored_without_git(self._rules, names, set(folders))
        for folder in folders:
            with suppress(OSError):
                (self._tree / folder).mkdir(parents=True, exist_ok=True)
        return {name.removeprefix("./") for name in self._ask(["check-ignore", "--no-index"], names)}

    def attributes(self, names: Sequence[str]) -> dict[str, dict[str, str]]:
        """For each name that has any: `set`, `unset` or a value, by attribute."""
        answers, found = self._ask(["check-attr", "--all"], names), dict[str, dict[str, str]]()
        for name, attribute, value in zip(answers[::3], answers[1::3], answers[2::3], strict=True):
            found.setdefault(name.removeprefix("./"), {})[attribute] = value
        return found

    def _ask(self, command: Sequence[str], names: Sequence[str]) -> list[str]:
        feed = git.joined(f"./{name}" for name in names)  # A leading colon would be pathspec syntax.
        done = git.run([*self._options, *command, "-z", "--stdin"], self._tree, git.environment(), feed)
        return git.fields(git.output(done, (0, 1)))


def read_rules(file: Path) -> bytes:
    """Nothing for what git would pass over too: a link, a pipe, or a file that is absent or unreadable."""
    try:
        if file.is_symlink() or not file.is_file():
            return b""
        with file.open("rb") as opened:
            return opened.read(MAX_RULES_BYTES)
    except OSError:
        return b""
