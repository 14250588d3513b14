"""Sizes in tokens, without knowing the client's tokenizer. The estimate errs high."""

import json
import re
from collections.abc import Iterator

_PIECE = re.compile(r' ?(?P<word>[A-Z]?[a-z]{2,40})|(?P<json>"[:,] ?"?|, ?")|[ \n]{1,2}|.', re.DOTALL)
_NO_WORD = re.compile(r"[^aeiouy]{4}|^[^aeiouy]+$|.{15}", re.IGNORECASE)
LETTERS_PER_TOKEN = 3


def tokens_in(value: object) -> int:
    """Of a text, or of other data as JSON."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return sum(cost for _, cost in _costs(text))


def fitting(text: str, tokens: int, start: int = 0) -> int:
    """Where the longest stretch from `start` that is within `tokens` ends."""
    for at, cost in _costs(text, start):
        tokens -= cost
        if tokens < 0:
            return at
    return len(text)


def clip(text: str, tokens: int) -> str:
    """The text, or its start with a mark. It is left whole where the mark would save nothing."""
    end = fitting(text, tokens)
    rest, mark = text[end:], f"…[shortened by {len(text) - end} characters]" if tokens else "[shortened]"
    return text if fitting(rest, tokens_in(mark)) == len(rest) else text[:end] + mark


def _costs(text: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """What reads like a word is cheap. Anything else may take a token for each byte."""
    for piece in _PIECE.finditer(text, start):
        if word := piece["word"]:
            cost = len(word) if _NO_WORD.search(word) else -(-len(word) // LETTERS_PER_TOKEN)
        elif piece["json"]:
            cost = 2
        else:
            cost = len(piece[0][0].encode(errors="replace"))
        yield piece.start(), cost
