"""The paths that the owner's config adds with `read_only`."""

import os
from collections.abc import Collection
from pathlib import Path

from moot.settings.config import SandboxConfig


def listed_paths(config: SandboxConfig, root: Path, changed: Collection[str]) -> tuple[list[Path], list[str]]:
    """Those that scripts get, and a warning for each that they do not."""
    paths, warnings = [], []
    for written in config.for_project(root).read_only:
        path = Path(os.path.normpath(root / os.path.expanduser(written)))  # noqa: PTH111
        if written in config.read_only and not os.path.lexists(path):
            continue  # It is listed for every project, and meant for another.
        if fault := _fault_of(path, root, changed):
            warnings.append(f"Scripts do not get {written}, of `read_only` in the config: it {fault}.")
        else:
            paths.append(path)
    return paths, warnings


def _fault_of(path: Path, root: Path, changed: Collection[str]) -> str | None:
    if not os.path.exists(path):  # noqa: PTH110 - pathlib raises on what cannot be entered
        return "is not there"
    if not path.is_relative_to(root):
        return None
    if path.resolve() != path:  # A change could turn it into a link that leads anywhere.
        return "is a link; list the path that it leads to"
    if path == root or any((root / name).is_relative_to(path) for name in changed):
        return "holds changed files, which scripts must see before and after"
    return None
