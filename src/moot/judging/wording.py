"""Text as tokens, and which differences between a quote and its source leave the meaning alone.

A similarity score cannot tell a typo from a dropped "not" or `<` from `<=`, so the slips that are forgiven
are listed, and every other difference is a mismatch.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

Span = tuple[int, int]

MAX_SLIPS = 3
MAX_PLACES = 60
"""How many occurrences of one part of a quote are looked at."""
MAX_GAP = 3000
"""How many characters an ellipsis may stand for."""

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    # This line changes no token. It halves the time, by taking the commonest text without trying the rest.
    r"""[ \t_.,;:?'"`#\\]{0,40}+([a-z]++(?![^\x00-&(-\x7f])|[\n()\[\]]|"""
    rf"[^\W\d_{_UNSPACED}]+(?:'t\b)?|\d+(?:,\d{{3}}(?!\d))*(?:\.\d+)*|[<>=!]=+|&&|\|\||\n|!(?=[\w(\[!$])"
    r"""|[^\s_.,;:!?'"`#\\“”„‘«»‹›、。・「」『』•])"""
)
_SPELLINGS = {"’": "'", "–": "-", "—": "-", "−": "-", "‐": "-", "\u200b": "", "\u00ad": "", "\ufeff": ""}
_LINE_MARKER = re.compile(r"\n[ \t]*+(?://+|(?:[-*>]|--) )")
_EMPHASIS = re.compile(r"\*(?<![\w)\]*]\*)(\*?)([^\s*][^*\n]{0,200})(?<! )\*\1(?![\w(*])")
_ELLIPSIS = re.compile(r"\[(?:\.\.\.|…)\]|\.{3,}|…+|\. \. \.")

_FILLERS = frozenset(re.findall(r"\S+", "a an the that this s also just very は が を に の も へ"))
_SWAPS = [
    frozenset(group.split())
    for group in (
        "a an the this that",
        "is are",
        "was were",
        "has have",
        "which that",
        "in on at",
        "は が も",
    )
]
_NEGATIONS = frozenset(
    re.findall(
        r"\S+",
        """not no never none nor neither cannot without nothing nobody non un hardly rarely seldom barely
        nicht kein keine keinen nie ohne ne pas jamais sans nunca sin não sem niet geen inte ikke
        не нет ни без 안 못 不 没 非 無 未 な ず ん""",
    )
)
_WEIGHTY = _NEGATIONS | frozenset(
    re.findall(
        r"\S+",
        """and or if unless except only all any some few less more most least must may might should almost
        true false null nil fail fails failed before after above below over under until min max await async
        one two three four five six seven eight nine ten twenty hundred thousand million billion half""",
    )
)
_ENDINGS = ("s", "es", "d", "ed", "ing", "ly")


def tokenized_lines(text: str) -> list[str]:
    """Each line's words, numbers and operators in lower case, each followed by one space."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        for written, read in _SPELLINGS.items():
            text = text.replace(written, read)
    text = _EMPHASIS.sub(r"\2", _LINE_MARKER.sub("\n", "\n" + text.casefold()))
    return (" ".join(_TOKEN.findall(text)) + " ").split("\n ")[1:]


class Needle:
    """A quote, to look for in tokenized text. A span includes the space on either side."""

    def __init__(self, quote: str) -> None:
        self._whole = _Phrase(quote)
        self._parts = [part for part in map(_Phrase, _ELLIPSIS.split(quote)) if part.tokens]
        self.key = self._whole.key
        self.opening = quote.strip().partition("\n")[0].strip()

    def exactly(self, text: str) -> Iterator[Span]:
        return ((at, at + len(self.key)) for at in _places(text, self.key, 0, len(text)))

    def near(self, text: str) -> Iterator[Span]:
        if len(self._parts) < 2:
            yield from self._whole.spans(text, 0, len(text))
        elif max(len(part.tokens) for part in self._parts) >= 2:
            for start, end in islice(self._parts[0].spans(text, 0, len(text)), MAX_PLACES):
                if (last := self._rest(text, end)) is not None:
                    yield start, last

    def _rest(self, text: str, end: int) -> int | None:
        for part in self._parts[1:]:
            span = next(part.spans(text, end - 1, end + MAX_GAP + len(part.key)), None)
            if span is None:
                return None
            skipped = text[end : span[0]].split()
            if len(skipped) <= 3 and any(map(_negates, skipped)):
                return None
            end = span[1]
        return end


class _Phrase:
    def __init__(self, text: str) -> None:
        self.key = " " + "".join(tokenized_lines(text))
        self.tokens = self.key.split()
        count = len(self.tokens)
        self._slips = min(1 + count // 12, MAX_SLIPS) if count >= 4 else 0
        # With one piece more than slips, one piece is there exactly. A token is left out between pieces,
        # so that a slip of two tokens cannot spoil both.
        cuts = [count * piece // (self._slips + 1) for piece in range(self._slips + 2)]
        pieces = [(cuts[at], cuts[at + 1] - (at < self._slips)) for at in range(self._slips + 1)]
        self._anchors = [(first, last, f" {' '.join(self.tokens[first:last])} ") for first, last in pieces]

    def spans(self, text: str, start: int, end: int) -> Iterator[Span]:
        reach = len(self.key) + 120
        for first, last, anchor in self._anchors:
            for at in _places(text, anchor, start, end):
                stop = at + len(anchor)
                after = text[stop : stop + reach].split()
                if not (right := _follow(self.tokens[last:], after, self._slips, 1)):
                    continue
                before = text[max(at - reach, start) : at].split()[::-1]
                if left := _follow(self.tokens[:first][::-1], before, right[1], -1):
                    yield at - _width(before[: left[0]]), stop + _width(after[: right[0]])


def _places(text: str, key: str, start: int, end: int) -> Iterator[int]:
    for _ in range(MAX_PLACES):
        if (at := text.find(key, start, end)) < 0:
            return
        yield at
        start = at + 1


def _width(tokens: list[str]) -> int:
    return sum(map(len, tokens)) + len(tokens)


def _follow(quote: list[str], source: list[str], slips: int, direction: int) -> tuple[int, int] | None:
    """How many tokens of the source the quote covers, and how many slips are left."""
    same = 0
    while same < len(quote) and same < len(source) and quote[same] == source[same]:
        same += 1
    if same == len(quote):
        return same, slips
    if slips == 0 or same == len(source):
        return None
    for quoted, covered in _slips(quote[same : same + 3], source[same : same + 3], direction):
        if rest := _follow(quote[same + quoted :], source[same + covered :], slips - 1, direction):
            return same + covered + rest[0], rest[1]
    return None


def _slips(quote: list[str], source: list[str], direction: int) -> Iterator[tuple[int, int]]:
    """The harmless ways past a difference, as the number of tokens that each takes from either side."""
    said, written = quote[0], source[0]
    if _same_word(said, written):
        yield 1, 1
    for count in (2, 3):
        if _same_joined(quote[:count][::direction], written):
            yield count, 1
        if _same_joined(source[:count][::direction], said):
            yield 1, count
    if said in _FILLERS and len(quote) > 1:
        yield 1, 0
    if written in _FILLERS or _is_aside(written):
        yield 0, 1


def _same_word(said: str, written: str) -> bool:
    if any({said, written} <= group for group in _SWAPS):
        return True
    if said[0] != written[0] or not (_is_aside(said) and _is_aside(written)):
        return False
    short, long = sorted((said, written), key=len)
    if long.startswith(short) and long[len(short) :] in _ENDINGS:
        return True
    from rapidfuzz.distance import OSA

    # Short words that differ by a letter are mostly different words: "read" and "real".
    return (len(long) >= 5 or sorted(said) == sorted(written)) and OSA.distance(said, written) == 1


def _same_joined(tokens: list[str], token: str) -> bool:
    """As in "data base" or "data-base" for "database", "do not" for "don't", `1, 200` for `1,200`."""
    if token[0].isdigit():
        return ",".join(tokens) == token
    joined = "".join(tokens).replace("-", "")
    spelt = token.replace("can't", "cannot").replace("won't", "willnot").replace("n't", "not")
    return joined == spelt and joined.isalpha() and "-" not in (tokens[0], tokens[-1])


def _is_aside(token: str) -> bool:
    """A word that a quote may leave out or misspell."""
    return len(token) >= 3 and token.isalpha() and token not in _WEIGHTY


def _negates(token: str) -> bool:
    return token in _NEGATIONS or token == "!" or token.endswith("n't")
