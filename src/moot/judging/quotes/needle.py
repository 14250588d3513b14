"""A quote to look for in tokenized text: whole, or in the parts between its ellipses."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from moot.judging.quotes.effort import Effort
from moot.judging.quotes.phrase import MAX_OCCURRENCES, Phrase, Span, occurrences
from moot.judging.quotes.wording import negates, reverses

MAX_GAP = 3000
"""How many characters an ellipsis may stand for."""
CLAUSE = 8
"""Within this many words, a negation is taken to bear on what follows them."""

ELLIPSIS = re.compile(r"\[(?:\.\.\.|…)\]|\.{3,}|…+|\. \. \.")


class Needle:
    """If `wary`, an ellipsis may not end with a negation, nor begin with one and stay within a clause."""

    def __init__(self, quote: str, effort: Effort, *, wary: bool = True) -> None:
        self._quote, self._effort, self._wary = quote, effort, wary
        self.whole = self._phrase(quote)
        self.key = self.whole.key
        self.opening = quote.strip().partition("\n")[0].strip()

    def _phrase(self, text: str) -> Phrase:
        self._effort.spend(10 + len(text) // 10)
        phrase = Phrase(text)
        self._effort.spend(len(phrase.tokens) // 10)
        return phrase

    @cached_property
    def parts(self) -> list[Phrase]:
        texts = ELLIPSIS.split(self._quote)
        if len(texts) == 1:
            return [self.whole]
        phrases = {text: self._phrase(text) for text in dict.fromkeys(texts)}
        parts = [phrases[text] for text in texts if phrases[text].tokens]
        return parts if len(parts) > 1 else [self.whole]

    def signs(self, loosely: bool) -> list[tuple[str, ...]]:
        """A text can hold the quote only if it has every string of one of these groups."""
        return max(self.parts, key=lambda part: len(part.key)).signs if loosely else [(self.key,)]

    def spans(self, text: str, start: int, end: int, loosely: bool) -> Iterator[Span]:
        if not loosely:
            yield from ((at, at + len(self.key)) for at in occurrences(text, self.key, start, end))
        elif len(self.parts) == 1:
            yield from self.whole.spans(text, start, end, self._effort)
        elif any(len(part.tokens) >= 2 for part in self.parts):
            for first, stop in islice(self.parts[0].spans(text, start, end, self._effort), MAX_OCCURRENCES):
                if (last := self._rest(text, stop)) is not None:
                    yield first, last

    def _rest(self, text: str, end: int) -> int | None:
        for part in islice(self.parts, 1, None):
            self._effort.spend(5)
            span = next(part.spans(text, end - 1, end + MAX_GAP + len(part.key), self._effort), None)
            if span is None or self._hides_negation(text[end : span[0]].split()):
                return None
            self._effort.spend(max(span[0] - end, 0) // 100)
            end = span[1]
        return end

    def _hides_negation(self, skipped: list[str]) -> bool:
        if len(skipped) <= 3:
            return any(map(negates, skipped))
        return self._wary and (reverses(skipped[-1]) or (len(skipped) <= CLAUSE and reverses(skipped[0])))
