"""Look-ups in the evidence itself, for a seat that is shown one part of it where no folder is open."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from moot.judging.quotes.patches import split_patch
from moot.judging.quotes.sources import Source
from moot.records.evidence import Evidence
from moot.records.lookups import Excerpt


class GivenFiles:
    """They are masked already. Of a diff they hold the lines of the new version that it shows."""

    def __init__(self, evidence: Evidence) -> None:
        self._documents = [each for each in evidence.documents if not each.is_background]

    @cached_property
    def _files(self) -> dict[str, Excerpt]:
        files = {}
        for source in (part for each in self._documents for part in split_patch(Source.of(each))):
            rows = source.bare_lines[:-1] if source.lines[-1] == "" else source.bare_lines
            lines = {source.line(at): row for at, row in enumerate(rows) if source.marker(at) in "+ "}
            places = source.document.places
            files[source.path] = Excerpt(name=source.path, lines=sorted(lines.items()), places=places)
        return files

    @cached_property
    def names(self) -> dict[str, str]:
        return {name: name for name in sorted(self._files)}

    @staticmethod
    def showable(names: Iterable[str]) -> Iterator[str]:
        return iter(names)

    def read(self, name: str, /) -> Excerpt:
        return self._files[name]

    def holding(self, text: str, *, any_case: bool) -> tuple[list[str], int]:
        texts = self._folded if any_case else self._texts
        return [name for name in self.names if text in texts[name]], 0

    @cached_property
    def _texts(self) -> dict[str, str]:
        return {name: "\n".join(line for _, line in each.lines) for name, each in self._files.items()}

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {name: text.lower() for name, text in self._texts.items()}
