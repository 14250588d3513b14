"""Has Python import the copy's own code, and checks that it does.

An installed package can stand in for the copy. Both sides would then run the same code, and no script could
tell them apart.
"""

import re
import shlex
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from moot.records.scripts import Execution

MOST_MODULES = 20
MOST_FAULTS = 3

_NOT_THE_PRODUCT = {"test", "tests", "testing", "doc", "docs", "examples", "benchmarks", "__main__.py"}
_CHECK = """
import importlib.util, sys
for how, name in (each.split(":") for each in sys.argv[1:]):
    try:
        spec = importlib.import_module(name).__spec__ if how == "import" else importlib.util.find_spec(name)
        found = spec.origin
    except BaseException as error:
        found = "%s: %s" % (type(error).__name__, error)
    print("\\nimported %s %s" % (name, found))
"""


class Module(NamedTuple):
    file: str
    root: str
    """The folder that it is imported from."""
    name: str
    in_package: bool
    """An `__init__.py` is beside it. Any other may be a script, so it is looked for and not imported."""


def import_roots(changed: Iterable[str], names: Collection[str]) -> list[str]:
    """Those of the changed modules and, where no package is changed, of all packages."""
    modules = [*_modules_among(changed, names)]
    if not any(module.in_package for module in modules):
        usual = (name for name in names if name.endswith("__init__.py") or name.startswith("src/"))
        modules += _modules_among(usual, names)
    roots = (root for root in {module.root for module in modules} if not _hides_the_library(root, names))
    return sorted(roots, key=lambda root: (root.count("/"), root))[:MOST_MODULES]


class ImportCheck:
    """`names` are the files before the change. `script` is empty if there is nothing to check."""

    def __init__(
        self, top: Path, changed: Collection[str], roots: Collection[str], names: Iterable[str]
    ) -> None:
        self._top, self._changed, names = top, changed, set(names)
        files = dict.fromkeys([*changed, *_packages_under(roots, names)])
        self._modules = [*_modules_among(files, names)][:MOST_MODULES]
        asked = " ".join(f"{'import' if each.in_package else 'find'}:{each.name}" for each in self._modules)
        self.script = (
            asked and f'"$(command -v python || command -v python3)" -c {shlex.quote(_CHECK)} {asked}'
        )

    def faults_in(self, run: Execution) -> list[str]:
        if not run.passed:
            return [f"moot could not check that Python imports the old code: the check {run.outcome}."]
        origins, faults = dict(re.findall(r"(?m)^imported (\S+) (.*)", run.output)), []
        # An unchanged package may be an optional one, whose dependencies are absent.
        for module in (each for each in self._modules if run.wanted or each.file in self._changed):
            name, own = module.name, str(self._top / module.file)
            origin = origins.get(name, own)
            if origin.startswith("/") and origin != own and name not in sys.stdlib_module_names:
                faults.append(f"Python takes {name} from {origin}, so no script sees the change to it.")
            elif module.in_package and not origin.startswith("/"):
                faults.append(f"Python cannot import {name} in the sandbox ({origin[:200]}).")
        return faults[:MOST_FAULTS]

    @staticmethod
    def cure_for(faults: Iterable[str]) -> list[str]:
        if not any("ModuleNotFoundError" in fault for fault in faults):
            return []
        return ["Activate the project's virtual environment before you run moot, or make one in its folder."]


def _modules_among(files: Iterable[str], names: Collection[str]) -> Iterator[Module]:
    for file in (PurePosixPath(each) for each in files if each.endswith(".py") and each in names):
        root = next((each for each in file.parents if _is_root(each, names)), None)
        in_package = str(file.with_name("__init__.py")) in names
        if (root or in_package) and _NOT_THE_PRODUCT.isdisjoint(file.parts):
            root = root or PurePosixPath()
            parts = [part for part in file.relative_to(root).with_suffix("").parts if part != "__init__"]
            if parts and all(part.isidentifier() for part in parts):
                yield Module(str(file), str(root), ".".join(parts), in_package)


def _is_root(folder: PurePosixPath, names: Collection[str]) -> bool:
    def has(name: str) -> bool:
        return str(folder / name) in names

    is_top = folder.name in ("src", "lib") or has("pyproject.toml") or has("setup.py")
    return is_top and not has("__init__.py")


def _hides_the_library(root: str, names: Collection[str]) -> bool:
    """On PYTHONPATH, a folder with its own `types.py` would keep Python from starting."""
    files = (f"{name}{ending}" for name in sys.stdlib_module_names for ending in (".py", "/__init__.py"))
    return any(str(PurePosixPath(root, file)) in names for file in files)


def _packages_under(roots: Collection[str], names: Collection[str]) -> list[str]:
    """The first file of each package in a folder such as `src`. A project's top holds much else."""
    files = (PurePosixPath(name) for name in names if name.endswith("/__init__.py"))
    return sorted(str(file) for file in files if str(file.parent.parent) in {*roots} - {"."})
