"""Text as tokens, and which differences between a quote and its source leave the meaning alone.

A similarity score cannot tell a typo from a dropped "not" or `<` from `<=`, so the slips that are forgiven
are listed, and every other difference is a mismatch.
"""

import re
import unicodedata
from collections.abc import Iterator

UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(
    # This line changes no token. It halves the time, by taking the commonest text without trying the rest.
    r"""[ \t_.,;:?'"`#\\]{0,40}+([a-z]++(?![^\x00-&(-\x7f])|[\n()\[\]]|"""
    rf"[^\W\d_{UNSPACED}]+(?:'t\b)?|\d+(?:,\d{{3}}(?!\d))*(?:\.\d+)*|[<>=!]=+|&&|\|\||\n|!(?=[\w(\[!$])"
    r"""|[^\s_.,;:!?'"`#\\“”„‘«»‹›、。・「」『』•])"""
)
_SPELLINGS = {"’": "'", "–": "-", "—": "-", "−": "-", "‐": "-", "\u200b": "", "\u00ad": "", "\ufeff": ""}
_LINE_MARKER = re.compile(r"\n[ \t]*+(?://+|(?:[-*>]|--) )")
_EMPHASIS = re.compile(r"\*(?<![\w)\]*]\*)(\*?)([^\s*][^*\n]{0,200})(?<! )\*\1(?![\w(*])")

_FILLERS = frozenset("a an the that this s also just very は が を に の も へ".split())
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
    """not no never none nor neither cannot without nothing nobody non un hardly rarely seldom barely
    nicht kein keine keinen nie ohne ne pas jamais sans nunca sin não sem niet geen inte ikke
    не нет ни без 안 못 不 没 非 無 未 な ず ん""".split()
)
_WEIGHTY = _NEGATIONS | frozenset(
    """and or if unless except only all any some few less more most least must may might should almost
    true false null nil fail fails failed before after above below over under until min max await async
    one two three four five six seven eight nine ten twenty hundred thousand million billion half""".split()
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


def slips_past(quote: list[str], source: list[str], direction: int) -> Iterator[tuple[int, int]]:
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


def negates(token: str) -> bool:
    return token in _NEGATIONS or token == "!" or token.endswith("n't")


def reverses(token: str) -> bool:
    """A negation that turns round the words beside it, as `None` in code does not."""
    return negates(token) and token not in ("none", "non", "un", "sin", "な", "ん")
