"""The user's `--exclude` globs."""

import os
from collections.abc import Sequence
from pathlib import Path

from moot.evidence.items import shown
from moot.records.errors import OptionName, UsageError


class Exclusions:
    """Each glob is like a line of a .gitignore, and the last one that matches a name decides."""

    def __init__(self, globs: Sequence[str], cwd: Path) -> None:
        self._globs = {glob: _Glob(glob, cwd) for glob in globs}
        self._used: set[str] = set()
        self.lets_back_in = any(not glob.excludes for glob in self._globs.values())

    def __bool__(self) -> bool:
        return bool(self._globs)

    def covers(self, name: str, also_called: str | None = None) -> bool:
        """A folder's name ends in a slash. `also_called` is for globs that spell out a path."""
        covered = False
        for written, glob in self._globs.items():
            if glob.matches(name) or (also_called and glob.is_path and glob.matches(also_called)):
                self._used.add(written)
                covered = glob.excludes
        return covered

    def warnings(self) -> list[str]:
        return [matches_nothing(glob) for glob in self._globs if glob not in self._used]


def matches_nothing(glob: str) -> str:
    return f"--exclude {shown(glob)} matches nothing. Check it against the files' names."


class _Glob:
    def __init__(self, written: str, cwd: Path) -> None:
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        self.excludes = not written.startswith("!")
        glob = shown(written.removeprefix("!").replace(os.sep, "/"))
        for here in ("./", f"{cwd.as_posix()}/"):
            if glob.startswith(here):
                glob = "/" + (glob.removeprefix(here) or "*")
        self.is_path = "/" in glob.rstrip("/")
        try:
            self._pattern = GitIgnoreSpecPattern(f"\\{glob}" if glob.startswith(("#", "!")) else glob)
        except ValueError:
            raise UsageError(
                OptionName("exclude"),
                f" {written!r} is not a valid glob. Write it as in a .gitignore, such as docs/*.png.",
            ) from None

    def matches(self, name: str) -> bool:
        return self._pattern.match_file(name.removeprefix("/")) is not None
