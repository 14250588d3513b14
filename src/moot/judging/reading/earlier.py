"""The draft that a reply revises. What it holds is the user's own, and is never taken for a model's talk."""

import re
from functools import cached_property

from rapidfuzz import fuzz, process

LEAST_LIKENESS = 75
"""Of 100. A line with a mended typo or a changed word is still that line."""
_COMPARED_CHARS = 300
_WORD = re.compile(r"[^\W\d_]{3,}")
_SAYS_NOTHING = frozenset(
    """about also been could draft email from have here into just know like more need only please should some
    text than that their them then there these they this version want were what when which will with would
    your all and any are but can for has its let new not now one our the too was you""".split()
)


class Earlier:
    def __init__(self, text: str | None) -> None:
        self.text = text or ""

    def __bool__(self) -> bool:
        return bool(self.text.strip())

    @cached_property
    def lines(self) -> list[str]:
        """Stripped, and without the blank ones."""
        return [line for line in map(str.strip, self.text.split("\n")) if line]

    @cached_property
    def _known(self) -> set[str]:
        return set(self.lines)

    @property
    def first(self) -> str:
        return self.lines[0] if self.lines else ""

    @property
    def last(self) -> str:
        return self.lines[-1] if self.lines else ""

    def has(self, line: str) -> bool:
        return line.strip() in self._known

    def has_one_like(self, line: str) -> bool:
        """Also as a sentence of a longer line."""
        words = line.strip()[:_COMPARED_CHARS]
        if self.has(line) or (len(words) > 20 and words in self.text):
            return True
        return bool(process.extractOne(words, self._known, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS))

    def shared_with(self, lines: list[str]) -> int:
        """How many of these lines it has, of those that are long enough to tell."""
        return sum(self.has(line) for line in lines if len(line.strip(" \t`~=-*_#")) > 8)

    def lives_on_only_in(self, part: str, rest: str) -> bool:
        """Whether `part` of a revision has words of this draft that the `rest` lacks.

        However much that part sounds like a model's talk, it may then be the user's own words, reworded.
        """
        return bool((topics_of(part) & topics_of(self.text)) - topics_of(rest))


def topics_of(text: str) -> set[str]:
    """The words that say what it is about."""
    return set(_WORD.findall(text.lower())) - _SAYS_NOTHING


def alike(first: str, second: str) -> bool:
    return fuzz.ratio(first.strip()[:_COMPARED_CHARS], second.strip()[:_COMPARED_CHARS]) >= LEAST_LIKENESS
