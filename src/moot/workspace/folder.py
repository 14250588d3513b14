"""The files of a folder without git. Nothing keeps their old text, so an edited one is refused."""

import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from moot.evidence.attributes import attributes_of
from moot.evidence.folders import walk
from moot.evidence.paths import is_behind_link, name_below
from moot.evidence.reading import read_content
from moot.records.errors import OptionName, UsageError
from moot.records.lookups import Project
from moot.workspace.files import CopiedFile, Kept, Refusal, Version, changed_since, holds

MAX_FILES = 100_000


class FolderFiles:
    def __init__(self, project: Project, kept: Kept) -> None:
        self.root, self._began_ns, self._names = Path(project.path), project.began_ns, kept.names

    @cached_property
    def _paths(self) -> dict[str, Path]:
        if self._names is not None:
            return {name: self.root / name for name in self._names}
        found = list(islice(walk(self.root), MAX_FILES + 1))
        if len(found) > MAX_FILES:
            raise UsageError(
                f"{self.root} is over the limit of {MAX_FILES:,} files for a folder without git. Give ",
                OptionName("repo"),
                " a smaller one, or add a .gitignore.",
            )
        regular = (path for path in found if not path.is_symlink() and os.path.isfile(path))  # noqa: PTH113
        return {name_below(self.root, path): path for path in regular}

    def names(self) -> Collection[str]:
        return self._paths

    def encrypted(self, earlier: Iterable[str] = ()) -> Collection[str]:
        attributes = attributes_of(self._paths.values(), None, of_secrets=True)
        return {name for name, path in self._paths.items() if attributes[path].encrypted}

    def version(self, name: str) -> Version:
        path = self._paths[name]
        try:
            # A folder on the way may have been replaced by a link.
            content = None if is_behind_link(path) else read_content(path)
            if not content or edited_since(path, self._began_ns):
                raise changed_since()
        except FileNotFoundError:
            raise changed_since() from None
        except OSError as error:
            raise Refusal(f"It cannot be read: {error.strerror}.") from None
        return Version(content, content.digest)

    def holding(self, text: bytes, *, any_case: bool) -> tuple[Iterable[str], int]:
        found, searched = [], 0
        for name, path in self._paths.items():
            with suppress(OSError):
                if not edited_since(path, self._began_ns):
                    found += [name] * holds(read_content(path).data, text, any_case=any_case)
                    searched += 1
        return found, len(self._paths) - searched

    def links_and_submodules(self) -> Collection[str]:
        return ()

    def uncopyable(self, names: Iterable[str]) -> Collection[str]:
        paths = {name: self._paths[name] for name in names}
        return {name for name, path in paths.items() if path.exists() and not os.access(path, os.R_OK)}

    def size(self, names: Iterable[str]) -> int:
        return sum(self._paths[name].lstat().st_size for name in names if self._paths[name].exists())

    def members(self, names: Iterable[str]) -> Iterator[CopiedFile]:
        for name in names:
            content, path = self.version(name).content, self._paths[name]
            data = content.data if content.whole else path.read_bytes()
            yield CopiedFile(name, "program" if os.access(path, os.X_OK) else "file", data)


def edited_since(path: Path, began_ns: int) -> bool:
    """Raises OSError. A time in the future, as an unpacked archive can have, is no sign of an edit."""
    status = path.lstat()
    return any(began_ns < each <= time.time_ns() for each in (status.st_mtime_ns, status.st_ctime_ns))
