"""A project as it stands on disk, which is what its owner's own commands would meet."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from moot.evidence.folders import walk
from moot.records.errors import OptionName, UsageError
from moot.workspace.files import CopiedFile
from moot.workspace.folder import MAX_FILES, FolderFiles


class WorkingFiles(FolderFiles):
    """All that git would not ignore. Without the untracked files, a new test would go unrun and unmissed."""

    @cached_property
    def _found(self) -> dict[str, Path]:
        found = list(islice(walk(self.root, _is_not_copied), MAX_FILES + 1))
        if len(found) > MAX_FILES:
            raise UsageError(
                f"Each check gets a copy of {self.root}, which has over {MAX_FILES:,} files. Give ",
                OptionName("repo"),
                " a smaller folder, or add a .gitignore.",
            )
        return {path.relative_to(self.root).as_posix(): path for path in found if not _is_not_copied(path)}

    @cached_property
    def _paths(self) -> dict[str, Path]:
        return {name: path for name, path in self._found.items() if not path.is_symlink() and path.is_file()}

    def links_and_submodules(self) -> Collection[str]:
        """A submodule's files are on disk, and are copied like the rest."""
        return [name for name, path in self._found.items() if path.is_symlink()]

    def uncopyable(self, names: Iterable[str]) -> Collection[str]:
        return super().uncopyable(name for name in names if name in self._paths)

    def size(self, names: Iterable[str]) -> int:
        return super().size(name for name in names if name in self._paths)

    def members(self, names: Iterable[str]) -> Iterator[CopiedFile]:
        for name in names:
            path = self._found[name]
            with suppress(FileNotFoundError):
                if path.is_symlink():
                    yield CopiedFile(name, "link", os.fsencode(path.readlink()))
                else:
                    yield CopiedFile(
                        name, "program" if os.access(path, os.X_OK) else "file", path.read_bytes()
                    )


def _is_not_copied(path: Path) -> bool:
    """Dependencies are mounted instead."""
    return path.name in ("node_modules", "__pycache__") or os.path.isfile(path / "pyvenv.cfg")  # noqa: PTH113
