"""Runs one reading of a quote over the sources, and refuses a match that the dropped wrapping belies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from moot.judging.quotes.corpus import Corpus
from moot.judging.quotes.effort import Effort
from moot.judging.quotes.needle import Needle
from moot.judging.quotes.readings import Reading
from moot.judging.quotes.skipping import LineByLine
from moot.judging.quotes.sources import Match, Source

DRIFT = 4
"""How many lines off a model's line number may be."""

_LEADING_SIGNS = re.compile(r"^[ \t]*+([+-](?: *+[+-])?)", re.M)


@dataclass(frozen=True)
class Search:
    corpus: Corpus
    reading: Reading
    needle: Needle
    effort: Effort
    loosely: bool
    by_line: LineByLine | None = None
    """With this, lines may be skipped, and `needle` is the line that picks the sources."""

    def matches(self, within: set[Source] | None, lines: tuple[int, int] | None = None) -> Iterator[Match]:
        """In the documents' order; if `lines` is given, only those that begin between these lines."""
        for source, view in self.corpus.candidates(self.needle, self.loosely, within):
            self.effort.spend(2)
            # Removed and added lines can be quoted together, so the diff as it is shown counts too.
            for each in [view, *source.views()[2:]] if self.by_line else [view]:
                start, end = each.span_of(source.rows_at(*lines)) if lines else (0, len(each.text))
                if self.by_line:
                    spans = self.by_line.spans(source, each, start, end)
                else:
                    spans = self.needle.spans(
                        each.text, start, end + len(self.needle.key) + 120, self.loosely
                    )
                yield from (Match(source, each, *span) for span in spans if span[0] < end)

    def accepts(self, match: Match, quote: str) -> bool:
        reading, source, rows = self.reading, match.source, match.rows
        self.effort.spend(4 + len(rows) // 10)
        if reading.starts_line or reading.lost_number:
            before = match.view.before(match.start)
            last = before[-40:].rstrip("|-)]> ")[-1:]
            if (reading.starts_line and before) or (reading.lost_number and last.isdigit()):
                return False
        if reading.ends_line or reading.lost_citation:
            after = match.view.after(match.end)
            if (reading.ends_line and after) or re.match(r"(?:\S+ ){0,2}(?:lines?|row|page) \d", after):
                return False
        if reading.at_its_line and abs(source.line(rows[0]) - (reading.line or 0)) > DRIFT:
            return False
        if reading.removed:
            return self._hunk_removes(match)
        return source.is_diff or not self._changes_a_sign(match, quote)

    def _hunk_removes(self, match: Match) -> bool:
        source = match.source
        if not source.is_diff:
            return False
        hunk = source.diff[match.rows[0]].hunk
        self.effort.spend(len(source.diff) // 20)
        rows = [row for row, at in enumerate(source.diff) if at.hunk == hunk and at.marker == "-"]
        old = " " + "".join(source.tokenized[row] for row in rows)
        return all(Needle(line, self.effort).key in old for line in self.reading.removed.split("\n"))

    def _changes_a_sign(self, match: Match, quote: str) -> bool:
        """Outside a diff, a marker can be arithmetic: `-total` for `total`, or `+ tax` for `- tax`."""
        if not (quoted := set("".join(_LEADING_SIGNS.findall(quote[:500])).replace(" ", ""))):
            return False
        if (
            re.match(r"-\w", quote)
            and not self.needle.key.startswith(" - ")
            and match.view.before(match.start)
        ):
            return True
        lines = "\n".join(match.source.lines[row][:80] for row in match.rows[:20])
        written = set("".join(_LEADING_SIGNS.findall(lines)).replace(" ", ""))
        return bool(written) and not written & quoted
