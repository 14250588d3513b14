"""Sorts documents into parts of a limited size, with those that belong together in the same part.

It goes by names and import lines alone, so it works alike for every language.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from posixpath import basename, dirname

from moot.records.evidence import Document

MOST_NAMESAKES = 20
"""A name that more files have, such as `index`, says nothing of which one is meant."""

_TEST = re.compile(r"^tests?_|[._-](?:tests?|spec)$|(?<=[a-z0-9])(?:Tests?|Spec)$")
_IMPORT = re.compile(
    r"^[+ ]?[ \t]{0,16}(?:import|from|use|using|mod|#\s?include|require\w*|export .{0,200} from|\} from"
    r"|.{0,80}\brequire(?=\())\b(.{1,300})",
    re.MULTILINE,
)
_WORD = re.compile(r"[\w-]+")


def bundles_of(documents: Sequence[Document], sizes: Mapping[str, int], room: int) -> list[list[str]]:
    """Names, in the order of their paths. The closest ties are made first, for as long as they fit."""
    names = sorted((each.name for each in documents), key=lambda name: (dirname(name), name))
    bundles, size = {name: [name] for name in names}, dict(sizes)
    leader = {name: name for name in names}

    def join(*tied: str) -> None:
        leaders = sorted({leader[name] for name in tied}, key=lambda name: (-len(bundles[name]), name))
        if sum(size[each] for each in leaders) <= room:
            for other in leaders[1:]:
                leader.update(dict.fromkeys(bundles[other], leaders[0]))
                bundles[leaders[0]] += bundles.pop(other)
                size[leaders[0]] += size[other]

    files, folders = _Files(names), defaultdict(list)
    for name in names:
        folders[dirname(name)].append(name)
    imports = [(each.name, other) for each in documents for other in files.imported_by(each)]
    for tied in (
        *((name, module) for name in names for module in files.tested_by(name)),
        *folders.values(),
        *sorted(imports, key=lambda pair: dirname(pair[0]) != dirname(pair[1])),
        *(pair for folder in folders.values() for pair in pairwise(folder)),
    ):
        join(*tied)
    place = {name: at for at, name in enumerate(names)}
    return [
        sorted(bundles[each], key=place.__getitem__) for each in dict.fromkeys(map(leader.get, names)) if each
    ]


class _Files:
    def __init__(self, names: Sequence[str]) -> None:
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self._by_stem[_stem(name)].append(name)

    def tested_by(self, name: str) -> Iterator[str]:
        if (module := _TEST.sub("", _stem(name))) != _stem(name):
            yield from self._nearest(module, name, set(name.split("/")))

    def imported_by(self, document: Document) -> Iterator[str]:
        for line in _IMPORT.findall(document.text):
            words = _WORD.findall(line)
            for word in words:
                yield from self._nearest(word, document.name, set(words))

    def _nearest(self, stem: str, to: str, words: set[str]) -> list[str]:
        """Of the files with this stem, the one whose folders are named in `words`, or else a neighbour."""
        found = self._by_stem.get(stem, ())
        if not 0 < len(found) <= MOST_NAMESAKES:
            return []
        return [
            max(found, key=lambda each: (len(words & {*each.split("/")[:-1]}), dirname(each) == dirname(to)))
        ]


def _stem(name: str) -> str:
    """A file that stands for its folder, such as `__init__.py`, goes by the folder's name."""
    stem = basename(name).rpartition(".")[0] or basename(name)
    return basename(dirname(name)) if stem in ("__init__", "index", "mod") and dirname(name) else stem
