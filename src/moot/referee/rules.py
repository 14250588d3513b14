"""From the entailment model's odds to a verdict. Taking opposites for agreement is the costly mistake."""

import re
import unicodedata
from collections.abc import Callable
from typing import Literal, NamedTuple

Verdict = Literal["same", "partly", "opposed", "unclear"]

SAME_FROM = 0.15
"""Mean entailment over both orders; `python -m benchmarks.referee` shows how it was chosen."""
LIKELY = 0.5

WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
HEDGE = re.compile(r"\b(or|both|if|unless|until|except|maybe|depends|depending)\b", re.IGNORECASE)
CONTRACTION = re.compile(r"\w['’](s|t|m|d|re|ve|ll)\b")
ENGLISH = frozenset(
    """the and or but not of to for with from by at on is are be it this that we you they should would
    must can use choose keep than because via""".split()
)
# Common words of other languages in Latin script, which the model's vocabulary holds whole.
FOREIGN = frozenset(
    """der die das und ist nicht kein wir sie mit ein eine zu ja nein le la les des du et est pas ne nous
    il un une pour oui el los las es una que de en y por para con si o os um uma com di che non per e
    het een niet wij van och att inte ikke og vi er nie jest na se je ve bir yang dan tidak kita""".split()
)


class Odds(NamedTuple):
    contradiction: float
    entailment: float


def is_english(text: str, known: Callable[[str], bool]) -> bool:
    """`known` says whether the model's vocabulary holds a word whole. Names count for neither side."""
    if any(char.isalpha() and not unicodedata.name(char, "").startswith(("LATIN", "MICRO")) for char in text):
        return False
    words = WORD.findall(text)
    english = sum(word.lower() in ENGLISH for word in words) + len(CONTRACTION.findall(text))
    plain = [word for word in words if word.islower() and word.isalpha()]
    foreign = sum(word.lower() in FOREIGN for word in words) + sum(not known(word) for word in plain)
    return bool(text.strip()) and (foreign <= english or 3 * foreign < len(words))


def verdict(first: str, second: str, odds: tuple[Odds, Odds] | None, same_from: float = SAME_FROM) -> Verdict:
    if odds is None:
        return "unclear"
    if max(order.contradiction for order in odds) >= LIKELY:
        return "opposed" if min(order.contradiction for order in odds) >= LIKELY else "unclear"
    if sum(order.entailment for order in odds) / 2 < same_from:
        return "unclear"
    mutual = min(order.entailment for order in odds) >= LIKELY
    if not mutual and _bare_word(first, second):
        return "unclear"
    if _figures_differ(first, second) or (not mutual and _hedges(first) != _hedges(second)):
        return "partly"
    return "same"


def _bare_word(first: str, second: str) -> bool:
    """One is a single word that the other does not use. The model finds such a word implied by anything."""
    short, long = sorted((WORD.findall(text.lower()) for text in (first, second)), key=len)
    return len(short) == 1 and not any(word[:5] == short[0][:5] for word in long)


def _figures_differ(first: str, second: str) -> bool:
    """Each names a number that the other lacks."""
    ours, theirs = set(NUMBER.findall(first)), set(NUMBER.findall(second))
    return bool(ours - theirs and theirs - ours)


def _hedges(text: str) -> bool:
    """The model finds that "A only if B" implies "A", and "A" implies "A or B". Neither is agreement."""
    return HEDGE.search(text) is not None
