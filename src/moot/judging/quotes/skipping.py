"""Finds a quote line by line, where whole lines of the source were left out between them."""

import re
from collections.abc import Iterator
from itertools import dropwhile, islice

from moot.judging.quotes.effort import Effort
from moot.judging.quotes.needle import ELLIPSIS, MAX_GAP, Needle
from moot.judging.quotes.phrase import Span
from moot.judging.quotes.sources import Source, View
from moot.judging.quotes.wording import reverses, tokenized_lines

MAX_SKIPPED_LINES = 8
"""How many lines with text may be left out in one place without an ellipsis."""

_HAS_TOKEN = re.compile(r"[^\s.…,;:_'\"`#/]")
_COMMENT = re.compile(r"\s(?:#|//|/\*|-- ).*")
_STATEMENT = re.compile(r"[={};]|\w\(|:\s*$|^\s*(?:(?:if|return|raise|assert)\b|#|//|[-*|] |\d+\. )")
_SENTENCE_END = re.compile(r"[.!?:;。！？{}](?:\s|$)|。")


class LineByLine:
    def __init__(self, quote: str, effort: Effort, *, any_gap: bool = False) -> None:
        self._effort = effort
        self._needles: dict[str, Needle] = {}
        self._lines: list[tuple[str, bool]] = []
        """Each line, and whether an ellipsis comes before it."""
        effort.spend(quote.count("\n"))
        after_ellipsis = False
        for line in quote.split("\n"):
            if _HAS_TOKEN.search(line):
                self._lines.append((line, any_gap or after_ellipsis))
                after_ellipsis = False
            else:
                after_ellipsis |= bool(ELLIPSIS.search(line))
        self._lines = list(dropwhile(lambda line: not self._needle(line[0]).whole.tokens, self._lines))

    def _needle(self, line: str) -> Needle:
        if line not in self._needles:
            self._needles[line] = Needle(line, self._effort)
        return self._needles[line]

    @property
    def longest(self) -> Needle | None:
        """The line to pick sources by. None where there is only one line, and so nothing to skip."""
        return (
            self._needle(max((line.strip() for line, _ in self._lines), key=len))
            if len(self._lines) > 1
            else None
        )

    def spans(self, source: Source, view: View, start: int, end: int) -> Iterator[Span]:
        for first, stop in self._places(self._needle(self._lines[0][0]), view, start, end):
            if (last := self._rest(source, view, stop)) is not None:
                yield first, last

    def _places(self, needle: Needle, view: View, start: int, end: int) -> Iterator[Span]:
        for loosely in (False, True):
            for span in needle.spans(view.text, start, end, loosely):
                self._effort.spend(3)
                yield span

    def _rest(self, source: Source, view: View, end: int) -> int | None:
        for line, after_ellipsis in islice(self._lines, 1, None):
            self._effort.spend(5)
            needle = self._needle(line)
            if not needle.whole.tokens:
                continue
            for start, stop in self._places(needle, view, end - 1, end + MAX_GAP + len(needle.key)):
                if start == end - 1 or self._may_skip(source, view, end, start, after_ellipsis):
                    end = stop
                    break
            else:
                return None
        return end

    def _may_skip(self, source: Source, view: View, end: int, start: int, after_ellipsis: bool) -> bool:
        """Only whole lines and comments may be left out, or a "not" at the end of a line could be."""
        if view.before(start):
            return False
        last, *between = view.rows(end - 2, start + 1)
        self._effort.spend(5 + len(between) // 4)
        if rest := view.after(end):
            comment = _COMMENT.search(source.bare_lines[last])
            if not comment or len(rest) > len("".join(tokenized_lines("x" + comment[0]))) - 2:
                return False
        skipped = [source.bare_lines[row] for row in between if source.tokenized[row]]
        if len(skipped) > MAX_SKIPPED_LINES and not after_ellipsis:
            return False
        self._effort.spend(5 * len(skipped))
        return not _hides_negation(source.bare_lines[last], skipped)


def _hides_negation(previous: str, skipped: list[str]) -> bool:
    """Whether a skipped line negates a sentence that the quote begins before it or ends after it."""
    prose = "\n".join("." if _STATEMENT.search(line) else line for line in skipped)
    sentences = _SENTENCE_END.split(prose)
    unfinished = (
        sentences[-1] if _SENTENCE_END.search(previous.rstrip()[-1:]) else f"{sentences[0]} {sentences[-1]}"
    )
    return any(map(reverses, "".join(tokenized_lines(unfinished)).split()))
