"""Sizes in tokens, without knowing the client's tokenizer. The estimate errs high."""

import json
import re
from functools import lru_cache

_PIECE = re.compile(r' ?[A-Z]?[a-z]{2,40}|"[:,] ?"?|, ?"|[ \n]{1,2}|.', re.DOTALL)
"""A word, JSON's punctuation between two values, a little space, or one character."""
_NO_WORD = re.compile(r"[^aeiouy]{4}|^[^aeiouy]+$|.{15}", re.IGNORECASE)
LETTERS_PER_TOKEN = 3


def tokens_in(value: object) -> int:
    """Of a text, or of other data as JSON."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return sum(map(_cost, _PIECE.findall(text)))


def fitting(text: str, tokens: int, start: int = 0) -> int:
    """Where the longest stretch from `start` that is within `tokens` ends."""
    for piece in _PIECE.finditer(text, start):
        tokens -= _cost(piece[0])
        if tokens < 0:
            return piece.start()
    return len(text)


def clip(text: str, tokens: int) -> str:
    """The text, or its start with a mark. It is left whole where the mark would save nothing."""
    end = fitting(text, tokens)
    rest, mark = text[end:], f"…[shortened by {len(text) - end} characters]" if tokens else "[shortened]"
    return text if fitting(rest, tokens_in(mark)) == len(rest) else text[:end] + mark


@lru_cache(maxsize=20_000)
def _cost(piece: str) -> int:
    """What reads like a word is cheap. Anything else may take a token for each byte."""
    word = piece.lstrip()
    if len(word) < 2:
        return len(word.encode(errors="replace")) or 1
    if not word.isalpha():
        return 2
    return len(word) if _NO_WORD.search(word) else -(-len(word) // LETTERS_PER_TOKEN)
