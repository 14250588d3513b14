"""The order in which a quote's readings are tried, and what is made of the first that matches."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain, takewhile

from moot.judging.quotes.cells import as_cells, cell_texts
from moot.judging.quotes.corpus import Corpus
from moot.judging.quotes.effort import PATIENT_STEPS, Effort, OutOfEffort
from moot.judging.quotes.found import Found
from moot.judging.quotes.live import as_live_text
from moot.judging.quotes.needle import Needle
from moot.judging.quotes.patches import split_patch
from moot.judging.quotes.phrase import MAX_OCCURRENCES
from moot.judging.quotes.placing import Place, at_line, distinct, found_at
from moot.judging.quotes.readings import Reading, guesses, plain_readings, plain_texts, spellings, unwrappings
from moot.judging.quotes.search import DRIFT, Search
from moot.judging.quotes.skipping import LineByLine
from moot.judging.quotes.sources import Match, Source, View
from moot.judging.quotes.substance import can_be_placed
from moot.records.evidence import Document

MAX_QUOTE_CHARS = 20_000
MAX_MATCHES = 200


class QuoteFinder:
    """Layout, case, punctuation, wrappings and small slips are forgiven; a change of meaning is not."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents

    @cached_property
    def _as_given(self) -> Corpus:
        return Corpus([Source.of(document) for document in self._documents])

    @cached_property
    def _files(self) -> Corpus:
        """The same, with each piped or saved diff taken apart."""
        sources = [part for source in self._as_given.sources for part in split_patch(source)]
        return self._as_given if sources == self._as_given.sources else Corpus(sources)

    @cached_property
    def _tables(self) -> Corpus:
        return Corpus([table for source in self._files.sources if (table := as_cells(source))])

    @cached_property
    def _live(self) -> Corpus:
        return Corpus([live for source in self._files.sources if (live := as_live_text(source))])

    def find(self, quote: str, prefer: str | None = None, line: int | None = None) -> Found | None:
        """`prefer` and `line` are the file and line that the model gave. They choose among places."""
        if len(quote) > MAX_QUOTE_CHARS:
            return None
        unwrapped = unwrappings(quote, self._is_file)
        bare = unwrapped[-1]
        names = tuple(name for name in (bare.file, prefer) if self._is_file(name))
        stages = [_Replay(self._plain_stage(quote, bare)), _Replay(self._wider_stage(quote, unwrapped))]
        # First the sources that fit both names, then either, then all.
        for files in dict.fromkeys([names, names[:1], names[1:] or names, ()]):
            for stage in stages:
                with suppress(OutOfEffort):
                    for search in stage:
                        named = [search.corpus.named(name) for name in files]
                        within = named[0].intersection(*named[1:]) if named else None
                        # A line number says nothing of any other file than the one that it was given for.
                        lines = [line, search.reading.line] if files or not names else []
                        if found := _place(search, quote, bare, within, [each for each in lines if each]):
                            return found
        return None

    def find_plainly(self, quote: str, prefer: str | None = None) -> Found | None:
        """The first stage alone, and its first match, taken on trust.

        The objection ids of a review that release 0.1.0 began depend on these very places.
        """
        if len(quote) > MAX_QUOTE_CHARS:
            return None
        corpus = self._as_given
        preferred = {source for source in corpus.sources if source.document.name == prefer}
        with suppress(OutOfEffort):
            searches = _plain_searches(
                corpus, map(Reading, plain_texts(quote)), Effort(PATIENT_STEPS), wary=False
            )
            for within in (preferred, set(corpus.sources) - preferred) if preferred else (None,):
                for search in searches:
                    if place := _first_place(search, within):
                        return found_at(
                            place, [place], search.reading.text, search.needle.opening, certain=False
                        )
        return None

    def _is_file(self, name: str | None) -> bool:
        return bool(self._files.named(name))

    def _plain_stage(self, quote: str, bare: Reading) -> Iterator[Search]:
        yield from filter(
            _says_enough, _plain_searches(self._files, plain_readings(quote, bare), Effort(), wary=True)
        )

    def _wider_stage(self, quote: str, unwrapped: list[Reading]) -> Iterator[Search]:
        effort = Effort()
        for spelling in spellings(quote):
            if spelling != quote:
                effort.spend(len(spelling) // 2)
                unwrapped = unwrappings(spelling, self._is_file)
            yield from _searches(self._files, unwrapped, effort, tried=quote.strip())
            yield from _searches(self._files, list(guesses(unwrapped)), effort)
            if self._live.sources:
                yield from _searches(self._live, unwrapped, effort)
            if self._tables.sources:
                rows = [replace(each, text=text) for each in unwrapped for text in cell_texts(each.text)]
                yield from _searches(self._tables, rows, effort, any_gap=True)
        if self._files is not self._as_given and "\n+++ " in quote:
            # A quote can run from one file of a diff into the next.
            yield from _searches(self._as_given, unwrapped[:1], effort)


class _Replay:
    """Searches that are prepared only when needed, and once for all the files that they are run on."""

    def __init__(self, searches: Iterator[Search]) -> None:
        self._searches = searches
        self._made: list[Search] = []

    def __iter__(self) -> Iterator[Search]:
        yield from self._made
        for search in self._searches:
            self._made.append(search)
            yield search


def _plain_searches(
    corpus: Corpus, readings: Iterable[Reading], effort: Effort, *, wary: bool
) -> list[Search]:
    readings = list(readings)
    needles = {
        text: Needle(text, effort, wary=wary) for text in dict.fromkeys(each.text for each in readings)
    }
    by_key = {needles[each.text].key: each for each in reversed(readings) if needles[each.text].whole.tokens}
    return [
        Search(corpus, reading, needles[reading.text], effort, loosely)
        for loosely in (False, True)
        for reading in reversed(by_key.values())
    ]


def _searches(
    corpus: Corpus, readings: list[Reading], effort: Effort, *, any_gap: bool = False, tried: str = ""
) -> Iterator[Search]:
    """Every reading exactly, then with slips and ellipses, then with lines skipped."""
    exact: dict[tuple[str, str], Search] = {}
    for reading in reversed(readings):
        search = Search(corpus, reading, Needle(reading.text, effort), effort, loosely=False)
        if _says_enough(search):
            exact.setdefault((search.needle.key, reading.removed), search)
    searches = list(reversed(exact.values()))
    untried = [search for search in searches if search.reading.text != tried]
    yield from untried
    yield from (replace(search, loosely=True) for search in untried)
    for search in reversed(searches):
        if "\n" in search.reading.text:
            by_line = LineByLine(search.reading.text, effort, any_gap=any_gap)
            if longest := by_line.longest:
                yield replace(search, needle=longest, loosely=True, by_line=by_line)


def _says_enough(search: Search) -> bool:
    return can_be_placed(search.reading.text, search.needle.whole.tokens)


def _first_place(search: Search, within: set[Source] | None) -> Place | None:
    matches = search.matches(within)
    if not (first := next(matches, None)):
        return None
    if search.loosely:
        return Place.of(first)
    beside = takewhile(lambda match: match.view is first.view, matches)
    return max(map(Place.of, chain([first], beside)), key=lambda place: place.fit(search.needle.opening))


def _collect(search: Search, quote: str, matches: Iterator[Match]) -> tuple[list[Match], bool]:
    """The matches that hold, and whether that is all of them."""
    kept: list[Match] = []
    seen: Counter[View] = Counter()
    try:
        for match in matches:
            seen[match.view] += 1
            if search.accepts(match, quote):
                kept.append(match)
            if len(kept) == MAX_MATCHES:
                return kept, False
    except OutOfEffort:
        if not kept:
            raise
        return kept, False
    return kept, max(seen.values(), default=0) < MAX_OCCURRENCES


def _place(
    search: Search, quote: str, bare: Reading, within: set[Source] | None, lines: list[int]
) -> Found | None:
    matches, complete = _collect(search, quote, search.matches(within))
    if not matches:
        return None
    marker, opening = search.reading.marker, bare.text.strip().partition("\n")[0].strip()
    places = distinct(matches, marker)
    pointed_at = {}
    for line in lines:
        near, all_near = places, complete
        if not complete:
            with suppress(OutOfEffort):
                around = search.matches(within, (line - 3 * DRIFT, line + 3 * DRIFT))
                matches, all_near = _collect(search, quote, around)
                near = distinct(matches, marker)
        if all_near and (place := at_line(near, line)):
            pointed_at[place.label] = place
    if len(pointed_at) == 1:
        places, complete = list(pointed_at.values()), True
    elif not pointed_at:
        # Where the quote is there to the letter, a line with only the same words is no rival.
        places = [place for place in places if place.fit(opening)[0]] or places
    best = max(places, key=lambda place: place.fit(opening))
    return found_at(best, places, search.reading.text, opening, certain=complete and len(places) == 1)
