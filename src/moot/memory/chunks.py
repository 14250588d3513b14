"""Long text in pieces that fit the encoder's window."""

import re

PASSAGE_CHARS = 500

# Best first: before a heading, then after a paragraph, a line, a sentence, a word.
_BREAKS = [re.compile(pattern) for pattern in (r"\n(?=#{1,6} )", r"\n\n", r"\n", r"[.!?]\s|[。！？]", r"\s")]


def chunks(text: str, size: int = PASSAGE_CHARS) -> list[str]:
    """Pieces of at most `size` characters. Only the white space between them is lost."""
    pieces = []
    start = 0
    while len(text) - start > size:
        end = _last_break(text, start + size // 3, start + size)
        pieces.append(text[start:end])
        start = end
    return [piece for piece in map(str.strip, [*pieces, text[start:]]) if piece]


def _last_break(text: str, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, earliest, latest)]:
            return ends[-1]
    return latest
