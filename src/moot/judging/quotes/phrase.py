"""Finds a run of tokens in tokenized text, with a few harmless slips."""

from collections.abc import Iterator
from functools import cached_property

from moot.judging.quotes.effort import Effort
from moot.judging.quotes.wording import slips_past, tokenized_lines

Span = tuple[int, int]
"""Offsets in tokenized text. A span includes the space on either side."""

MAX_SLIPS = 3
MAX_OCCURRENCES = 60
"""How many occurrences of one part of a quote are looked at in one text."""


class Phrase:
    def __init__(self, text: str) -> None:
        self.key = " " + "".join(tokenized_lines(text))
        self.tokens = self.key.split()
        count = len(self.tokens)
        self._slips = min(1 + count // 12, MAX_SLIPS) if count >= 4 else 0

    @cached_property
    def _anchors(self) -> list[tuple[int, int, str]]:
        # With one piece more than slips, one piece is there exactly. A token is left out between pieces,
        # so that a slip of two tokens cannot spoil both.
        cuts = [len(self.tokens) * piece // (self._slips + 1) for piece in range(self._slips + 2)]
        pieces = [(cuts[at], cuts[at + 1] - (at < self._slips)) for at in range(self._slips + 1)]
        return [(first, last, f" {' '.join(self.tokens[first:last])} ") for first, last in pieces]

    @cached_property
    def signs(self) -> list[tuple[str, ...]]:
        """A text can hold the phrase only if it has every string of one of these groups."""
        if self._slips != 1:
            return [(anchor,) for _, _, anchor in self._anchors]
        # These anchors can be as common as "self". A slip that spoils one leaves the middle token's
        # nearest letter beside the other, which is much rarer.
        (_, middle, head), (_, _, tail) = self._anchors
        return [(head + self.tokens[middle][0],), (self.tokens[middle][-1] + tail,), (head, tail)]

    @cached_property
    def _longest_words(self) -> list[str]:
        return sorted((token for token in dict.fromkeys(self.tokens) if token != "-"), key=len)[-8:]

    def spans(self, text: str, start: int, end: int, effort: Effort) -> Iterator[Span]:
        reach = len(self.key) + 120
        effort.spend(3)
        for first, last, anchor in self._anchors:
            for at in occurrences(text, anchor, start, end):
                stop = at + len(anchor)
                effort.spend(1 + reach // 400)
                if self._slips and not self._may_be_in(text[max(at - reach, 0) : stop + reach]):
                    continue
                effort.spend(2 + reach // 50)
                after = text[stop : stop + reach].split()
                if not (right := _follow(self.tokens[last:], after, self._slips, 1, effort)):
                    continue
                before = text[max(at - reach, start) : at].split()[::-1]
                if left := _follow(self.tokens[:first][::-1], before, right[1], -1, effort):
                    yield at - _width(before[: left[0]]), stop + _width(after[: right[0]])

    def _may_be_in(self, window: str) -> bool:
        """A quick refusal. Each word that is nowhere in the window takes a slip, unless it is contracted."""
        absent = len([word for word in self._longest_words if word not in window])
        if absent > self._slips and "n't" not in window:
            return False
        return self._slips > 1 or any(all(sign in window for sign in group) for group in self.signs)


def occurrences(text: str, key: str, start: int, end: int) -> Iterator[int]:
    for _ in range(MAX_OCCURRENCES):
        if (at := text.find(key, start, end)) < 0:
            return
        yield at
        start = at + 1


def _width(tokens: list[str]) -> int:
    return sum(map(len, tokens)) + len(tokens)


def _follow(
    quote: list[str], source: list[str], slips: int, direction: int, effort: Effort
) -> tuple[int, int] | None:
    """How many tokens of the source the quote covers, and how many slips are left."""
    same = 0
    while same < len(quote) and same < len(source) and quote[same] == source[same]:
        same += 1
    effort.spend(1 + same // 10 + len(source) // 100)
    if same == len(quote):
        return same, slips
    if slips == 0 or same == len(source):
        return None
    effort.spend(5)
    for quoted, covered in slips_past(quote[same : same + 3], source[same : same + 3], direction):
        if rest := _follow(quote[same + quoted :], source[same + covered :], slips - 1, direction, effort):
            return same + covered + rest[0], rest[1]
    return None
