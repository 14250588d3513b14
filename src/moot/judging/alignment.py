"""Which lines or words of two texts correspond. difflib takes minutes on a long, repetitive text."""

import re
from collections.abc import Hashable, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

MOST_PAIRS = 400_000_000
"""Indel's alignment reads better, but keeps a bit for each pair of items. Levenshtein's needs little room."""

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Scripts with no spaces between words, in which each character stands for one."""
_PIECE = re.compile(rf"[^\W{UNSPACED}]+|[ \t]+|.", re.S)


class Stretch(NamedTuple):
    same: bool
    old: slice
    new: slice


def aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Stretch]:
    """Covers both from end to end, with stretches that are in turn the same and different."""
    numbers: dict[Hashable, int] = {}
    first, second = ([numbers.setdefault(item, len(numbers)) for item in items] for items in (old, new))
    exact = len(old) * len(new) <= MOST_PAIRS
    steps = Indel.opcodes(first, second) if exact else Levenshtein.opcodes(first, second)
    runs = ((same, list(run)) for same, run in groupby(steps, lambda step: step.tag == "equal"))
    return [
        Stretch(same, slice(run[0].src_start, run[-1].src_end), slice(run[0].dest_start, run[-1].dest_end))
        for same, run in runs
    ]


def words_and_signs(text: str) -> list[str]:
    """Words, spaces and signs, which join up to the text."""
    return _PIECE.findall(text)
