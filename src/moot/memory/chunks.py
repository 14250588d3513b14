"""The words of a long text, in pieces that fit the encoder's window."""

import re

PASSAGE_CHARS = 500

# Best first: before a heading, then after a paragraph, a line, a sentence, a word.
_BREAKS = [re.compile(pattern) for pattern in (r"\n(?=#{1,6} )", r"\n\n", r"\n", r"[.!?]\s|[。！？]", r"\s")]
# On one line, or wrapped over many.
_BASE64 = re.compile(
    r"(?<![\w+/-])[\w+/-]{60,}+(?:[\s>]++[\w+/-]{60,}+)*+(?:(?:[\s>]++[\w+/-]++)?==?(?!\w))?", re.ASCII
)
_EXCALIDRAW_SHAPES = re.compile(
    r"^#+ Drawing\n+```(?:compressed-json|json(?=\n\{\s*+\"type\": ?\"excalidraw))\n[^`]*+```", re.M
)
_INLINE_DRAWING = re.compile(
    r"(?:(?<=;base64,)[\w+/=%-]{200,}+|(?<=\sd=\")[-\d\s.,MmLlHhVvCcSsQqTtAaZze]{200,}+)", re.ASCII
)
_SHORTEST_BASE64 = 200


def without_encoded_data(text: str) -> str:
    """An embedded image or drawing can be most of a note, and would be recalled in place of its words."""
    return _BASE64.sub(_elided, _INLINE_DRAWING.sub("…", _EXCALIDRAW_SHAPES.sub("", text)))


def _elided(found: re.Match[str]) -> str:
    """Base64 is about two fifths capitals. Hashes, long paths and DNA are not, and stay."""
    sample = found[0][:2000]
    mixed = sum(map(str.isupper, sample)) * 4 >= len(sample) and not sample.isupper()
    return "…" if mixed and len(sample) >= _SHORTEST_BASE64 else found[0]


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
