"""Has Python import the copy's own code, and checks that it does.

An installed package can stand in for the copy. Both sides would then run the same code, and no script could
tell them apart.
"""

import shlex
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path, PurePosixPath

MOST_MODULES = 20

_NOT_THE_PRODUCT = {"test", "tests", "testing", "doc", "docs", "examples", "benchmarks", "__main__.py"}
_CHECK = """
import importlib, sys
for name in sys.argv[1:]:
    try:
        found = getattr(importlib.import_module(name), "__file__", None)
    except BaseException as error:
        found = "%s: %s" % (type(error).__name__, error)
    print("\\nimported %s %s" % (name, found))
"""


def modules_among(changed: Iterable[str], names: Collection[str]) -> dict[str, tuple[str, str]]:
    """For each changed file of a package, the folder that it is imported from, and its dotted name."""
    modules = {}
    for file in map(PurePosixPath, changed):
        is_module = (
            file.suffix == ".py" and str(file) in names and str(file.with_name("__init__.py")) in names
        )
        if is_module and _NOT_THE_PRODUCT.isdisjoint(file.parts):
            root = next((each for each in file.parents if _is_root(each, names)), PurePosixPath())
            parts = [part for part in file.relative_to(root).with_suffix("").parts if part != "__init__"]
            if parts and all(part.isidentifier() for part in parts):
                modules[str(file)] = str(root), ".".join(parts)
    return modules


def _is_root(folder: PurePosixPath, names: Collection[str]) -> bool:
    def has(name: str) -> bool:
        return str(folder / name) in names

    is_top = folder.name in ("src", "lib") or has("pyproject.toml") or has("setup.py")
    return is_top and not has("__init__.py")


def import_roots(changed: Iterable[str], names: Collection[str]) -> list[str]:
    """Those of the changed packages or, where none is changed, of all."""
    packages = (name for name in names if name.endswith("__init__.py"))
    roots = {root for root, _ in (modules_among(changed, names) or modules_among(packages, names)).values()}
    return sorted(roots, key=lambda root: (root.count("/"), root))[:MOST_MODULES]


def packages_under(roots: Collection[str], names: Collection[str]) -> list[str]:
    """The first file of each package in a folder such as `src`. A project's top holds much else."""
    files = (PurePosixPath(name) for name in names if name.endswith("/__init__.py"))
    return sorted(str(file) for file in files if str(file.parent.parent) in {*roots} - {"."})


def check_script(modules: Iterable[str]) -> str:
    return f'"$(command -v python || command -v python3)" -c {shlex.quote(_CHECK)} {" ".join(modules)}'


def faults_in(output: str, expected: dict[str, Path]) -> Iterator[str]:
    """`expected` gives each module's file in the copy."""
    lines = (line.split(" ", 2) for line in output.split("\n") if line.startswith("imported "))
    found = {parts[1]: parts[2] for parts in lines if len(parts) == 3}
    for module, path in expected.items():
        if (origin := found.get(module, str(path))).startswith("/"):
            if Path(origin) != path:
                yield f"Python takes {module} from {origin}, so no script sees the change to it."
        else:
            yield f"Python cannot import {module} in the sandbox ({origin[:200]})."
