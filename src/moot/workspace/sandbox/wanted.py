"""Tells from a script's output that it missed a file which git ignores, such as a generated one."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from moot.evidence.secrets import is_secret_file

MOST_TRIED = 200
_USUAL_PLACES = (".", "src", "include", "lib")
_ENDINGS = ("", ".py", ".js", ".json")
_MODULE = re.compile(r"No module named '([\w.]+)'|cannot import name '(\w+)' from [a-z ]*'([\w.]+)'")
_FILE = re.compile(
    r"(?:Cannot find module|No such file or directory:|no such file or directory, \w+) '([^'\n]{1,300})'"
    r"|: ([^\s:]{1,300}): No such file or directory"
)


def wanted_in(output: str, root: Path, roots: Sequence[str], names: Collection[str]) -> str | None:
    """Its name from the project's top. `names` are the project's own files, and `roots` Python's."""
    places = [root / each for each in (*roots, *_USUAL_PLACES)]
    tried = (
        Path(os.path.normpath(f"{place / missed}{ending}"))
        for missed in _missed(output)
        for place in places
        for ending in _ENDINGS
    )
    for path in islice(tried, MOST_TRIED):
        if path.is_relative_to(root) and os.path.isfile(path):  # noqa: PTH113 - pathlib raises on a long name
            name = path.relative_to(root).as_posix()
            if name not in names and not is_secret_file(name) and not name.startswith(".git/"):
                return name
    return None


def _missed(output: str) -> Iterator[str]:
    for module, name, package in _MODULE.findall(output):
        yield (module or f"{package}.{name}").replace(".", "/")
    for quoted, bare in _FILE.findall(output):
        yield quoted or bare
