"""Whether a quote says enough to be placed, and enough to close an objection on."""

import re

from moot.judging.quotes.needle import ELLIPSIS
from moot.judging.quotes.phrase import Phrase
from moot.judging.quotes.sources import Match
from moot.judging.quotes.wording import UNSPACED

WHOLE_LINE = 0.7
"""The share of a line that counts as all of it."""

_UNSPACED = re.compile(f"[{UNSPACED}]")
_HIRAGANA = re.compile("[\u3040-\u309f]")
_CODE = re.compile(r"[=(\[<>]|\w[._]\w")
_HEADER = re.compile(r"diff --git |index [0-9a-f]+\.\.|(?:---|\+\+\+) (?:[ab]/|/dev/null)|@@ -\d")
_COMMON = frozenset(
    """the an this that these those there here it its is are was were be been being am has have had
    do does did will would can could shall should may might must of to in on at by for from with as
    into about over than then so and or but not no nor if when while which who what where how why
    we you he she they our your their his her them us me my all any some each one other such more most
    very also just only now too out up well get got make like because however thing things way
    der die das und ist ein eine nicht zu le la les de des et est un une que el los en es se del
    return true false none null nil undefined else elif try except catch finally pass break continue
    import export def class function func fn var let const self new public private static void int str
    string bool end begin switch case default yield raise throw async await err include package use masked
    的 了 是 在 我 有 和 这 那 不 也 就 都 们 个 他 你 一""".split()
)


def can_be_placed(quote: str, tokens: list[str]) -> bool:
    """`i <= n` and `stop()` can; `x`, `)` and `return` cannot."""
    words = [token for token in tokens[:200] if token[0].isalnum()]
    if not words or len(tokens) >= 3:
        return bool(words)
    size = sum(len(word) if word.isascii() else 2 * len(word) for word in words)
    if len(words) == 2:
        return size >= 5
    return size >= 4 and (words[0] not in _COMMON or quote.rstrip().endswith(":"))


def says_something(quote: str) -> bool:
    """It is not all words that any text has, as "and that is the" is."""
    return _weight(Phrase(quote).tokens) >= 1


def is_distinctive(quote: str, match: Match) -> bool:
    source = match.source
    headers = {row for row in match.rows if source.marker(row) == "@" or _HEADER.match(source.lines[row])}
    header_words = {token for row in headers for token in source.tokenized[row].split()}
    lines = [source.tokenized[row] for row in match.rows if row not in headers]
    if not lines:
        return False
    body = set("".join(lines).split())

    def enough(text: str, size_of_line: int) -> bool:
        phrase = Phrase(text)
        tokens = [token for token in phrase.tokens if token in body or token not in header_words]
        if len(phrase.key) >= WHOLE_LINE * size_of_line and _fills_a_line(text, tokens):
            return True
        if _is_sentence(text) and _weight(tokens) >= 3 and _length(tokens) >= 5:
            return True
        return _weight(tokens) >= 4 and _length(tokens) >= 6

    parts = ELLIPSIS.split(quote)
    if len(parts) == 1 and enough(quote, sum(map(len, lines))):
        return True
    # Words picked from here and there do not add up: one piece must be enough alone.
    pieces = sorted(
        {*parts, *(line for part in parts for line in part.split("\n"))}, key=lambda each: (-len(each), each)
    )
    for piece in pieces[:8]:
        key = Phrase(piece).key[1:]
        holder = min((len(line) for line in lines if key in line), default=sum(map(len, lines)))
        if enough(piece, holder):
            return True
    return False


def _is_sentence(text: str) -> bool:
    text = text.strip(' \n`"“”')
    return text.endswith((".", "!", "?", "。")) and not text[0].islower()


def _fills_a_line(text: str, tokens: list[str]) -> bool:
    """`conn.close()` does. Prose takes more words than code, whose operators say something too."""
    if _CODE.search(text):
        return _weight(tokens) >= 2 and sum(map(len, _words(tokens))) >= 8
    return _weight(tokens) >= 3


def _words(tokens: list[str]) -> set[str]:
    return {token for token in tokens if token[0].isalnum() and token not in _COMMON}


def _weight(tokens: list[str]) -> float:
    """How many different words of substance there are. A Chinese or Japanese word is about two characters."""

    def weight(word: str) -> float:
        if _UNSPACED.match(word):
            return 0.1 if _HIRAGANA.match(word) else 0.5
        return 1 if len(word) > 1 or word.isdigit() else 0.5

    return round(sum(map(weight, _words(tokens))), 1)


def _length(tokens: list[str]) -> float:
    return sum(0.5 if _UNSPACED.match(token) else 1 for token in tokens)
