"""Finds a project's own folders of dependencies: virtual environments and `node_modules`."""

from collections.abc import Collection, Iterator
from pathlib import Path

_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "requirements.txt")
_CACHES = (".cache", ".tmp", ".vite", ".vite-temp")


def dependency_folders(root: Path, top: Path, own: Collection[Path]) -> Iterator[Path]:
    """The nearest first. `top` is the repository's, and `own` the project's files and folders.

    One that holds a file of the project is part of the project, and is copied like the rest.
    """
    packages = {root, *(path.parent for path in own if path.name in _MANIFESTS)}
    above = [place for place in root.parents if place.is_relative_to(top)]
    for place in [*sorted(packages, key=lambda each: (len(each.parts), each)), *above]:
        if place.resolve() != place:
            continue
        environments = sorted(each.parent for each in place.glob("*/pyvenv.cfg"))
        if place in above:  # What the repository tracks there is not known, so only the usual names count.
            environments = [each for each in environments if each.name in (".venv", "venv")]
        modules = place / "node_modules"
        # A link may lead only to another folder of the same kind.
        found = [*environments, modules] if modules.resolve().name == modules.name else environments
        yield from (folder for folder in found if folder.is_dir() and folder not in own)


def caches_in(modules: Path) -> list[Path]:
    """Where tools write in `node_modules`. Nothing can be mounted on one that does not exist yet."""
    return [path for path in (modules / name for name in _CACHES) if path.is_dir() and not path.is_symlink()]


def warnings_on(modules: Path) -> list[str]:
    if not (modules / "vite").exists() or (modules / ".vite-temp").exists():
        return []
    return [f"Vite and Vitest may not start in the sandbox. Make the empty folder {modules}/.vite-temp."]
