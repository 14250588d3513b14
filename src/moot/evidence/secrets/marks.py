"""What stands in the place of a secret."""

import itertools
import re
from collections.abc import Iterable, Iterator

from moot.judging.reading.marks import MARK as MARK

MASK = "[masked]"

Span = tuple[int, int]
Secret = list[Span]
"""One span for each line that the secret is on."""


def has_mark(text: str) -> bool:
    """Whether the text holds `[masked]` or a numbered mark."""
    return bool(re.search(MARK, text))


def unused_marks(used: set[int], first: int = 1) -> Iterator[str]:
    return (f"[masked-{number}]" for number in itertools.count(first) if number not in used)


def with_marks(text: str, marks: Iterable[tuple[Span, str]]) -> str:
    """The spans must be in order and apart."""
    parts, at = [], 0
    for (start, end), mark in marks:
        parts += [text[at:start], mark]
        at = end
    return "".join([*parts, text[at:]])
