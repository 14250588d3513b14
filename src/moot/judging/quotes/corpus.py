"""Many sources, with an index that says which few are worth searching for a quote."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from moot.judging.quotes.needle import Needle
from moot.judging.quotes.sources import Source, View


class Corpus:
    def __init__(self, sources: list[Source]) -> None:
        self.sources = sources

    @cached_property
    def _holders(self) -> dict[str, list[int]]:
        holders = defaultdict(list)
        for number, source in enumerate(self.sources):
            for token in set("".join(source.tokenized).split()):
                holders[token].append(number)
        return dict(holders)

    def candidates(
        self, needle: Needle, loosely: bool, within: set[Source] | None
    ) -> Iterator[tuple[Source, View]]:
        """The views that may hold the needle, in the documents' order."""
        signs = needle.signs(loosely)
        holders = [self._holding(group) for group in signs]
        for number in sorted(set().union(*holders)):
            source = self.sources[number]
            for view in source.views(loosely) if within is None or source in within else ():
                for group, numbers in zip(signs, holders, strict=True):
                    if number in numbers and all(map(view.text.__contains__, group)):
                        yield source, view
                        break

    def _holding(self, signs: Iterable[str]) -> set[int]:
        """The sources that have the rarest whole tokens near the ends of these strings."""
        ends = {end for sign in signs for end in (sign[:300], sign[-300:])}
        tokens = {token for end in ends for token in end.split(" ")[1:-1] if token}
        rarest = sorted((self._holders.get(token, []) for token in tokens), key=len)[:3]
        return set(rarest[0]).intersection(*rarest[1:]) if rarest else set(range(len(self.sources)))

    @cached_property
    def _by_base_name(self) -> dict[str, list[tuple[str, Source]]]:
        named = defaultdict(list)
        for source in self.sources:
            for name in {source.path, source.document.name}:
                named[_base_name(name)].append((_plain_path(name), source))
        return dict(named)

    def named(self, name: str | None) -> set[Source]:
        """The sources that a model may mean by a name: `x`, `./x`, `b/x`, or more or less of its path."""
        if not name:
            return set()
        bare = re.sub(r":\d[-:\d]{0,20}$", "", name.strip("`'\" "))
        for path in map(_plain_path, (name, bare)):
            known = self._by_base_name.get(_base_name(path), [])
            unprefixed = re.sub("^[ab]/", "", path)
            for sources in (
                {source for each, source in known if each == path},
                {source for each, source in known if each == unprefixed},
                {source for each, source in known if each.endswith("/" + unprefixed)},
                {source for each, source in known if path.endswith("/" + each)},
            ):
                if sources:
                    return sources
        return set()


def _plain_path(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./")


def _base_name(name: str) -> str:
    return _plain_path(name).rpartition("/")[2]
