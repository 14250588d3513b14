"""Where a path that the user wrote leads, and whether it may be read."""

# os.path answers for any path, where pathlib raises on an overlong name or an unknown ~user.
# ruff: noqa: PTH110, PTH111

import os
from collections.abc import Sequence
from pathlib import Path, PurePath

from moot.evidence.items import shown
from moot.records.errors import UsageError

_GIVE_ANOTHER = "Give its text instead, or a path inside them."


def allowed(file: str | Path, cwd: Path, within: Sequence[Path] | None) -> Path:
    if within is not None and on_another_machine(cwd / os.path.expanduser(file), [cwd, *within]):
        raise outside(shown(str(file)), within)
    path = _resolved(file, cwd)
    confine(path, shown(str(file)), within)
    return path


def _resolved(file: str | Path, cwd: Path) -> Path:
    if not str(file).strip() or "\0" in str(file):
        raise UsageError(f"{str(file)!r} is not a file name. Name a file or a folder.")
    path = cwd / os.path.expanduser(file)
    real = Path(os.path.realpath(path))
    # A shell's <(command) is a link to a pipe, which has no real path.
    return path if os.path.exists(path) and not os.path.exists(real) else real


def confine(path: Path, name: str, within: Sequence[Path] | None, cure: str = _GIVE_ANOTHER) -> None:
    if within is not None and not any(path.is_relative_to(folder.resolve()) for folder in within):
        raise outside(name, within, cure)


def outside(name: str, within: Sequence[Path], cure: str = _GIVE_ANOTHER) -> UsageError:
    folders = ", ".join(map(str, within)) or "none"
    return UsageError(f"{name} is outside the folders that may be read ({folders}). {cure}")


def on_another_machine(path: PurePath, known: Sequence[PurePath]) -> bool:
    """Told from the name alone: merely resolving a Windows share's path signs in to its host."""
    return path.drive.startswith("\\") and all(path.drive.lower() != each.drive.lower() for each in known)


def is_behind_link(path: Path) -> bool:
    """Whether it, or a folder on the way to it, is a symbolic link."""
    return os.path.realpath(path) != str(path)


def name_below(folder: Path, path: Path) -> str:
    """With forward slashes. `relative_to` is too slow for every file of a large project."""
    return "/".join(path.parts[len(folder.parts) :])
