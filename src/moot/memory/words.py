"""Text in any script as search tokens, and a query as the terms to look for.

Stores keep these tokens, so a change to `tokens` needs a migration.
"""

import re
import unicodedata
from dataclasses import dataclass

from moot.support.folding import fold

MAX_TERMS = 32

_HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
_HIRAGANA = "\u3041-\u3096"
_OTHER_UNSPACED = "\u30a1-\u30fa\u30fc\uac00-\ud7a3\u0e01-\u0eff\u1000-\u1049\u1780-\u17d3"
_UNSPACED = _HAN + _HIRAGANA + _OTHER_UNSPACED
# `\w` leaves out the vowel signs of Indic scripts, which would fall apart into consonants.
_WORD = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"
_RUN = re.compile(rf"(?P<unspaced>[{_UNSPACED}]+)|{_WORD}")
_QUERY_PART = re.compile(
    rf"(?P<han>[{_HAN}]+)|(?P<hiragana>[{_HIRAGANA}]+)|(?P<katakana>[\u30a1-\u30fa\u30fc]+)"
    rf"|(?P<unspaced>[{_OTHER_UNSPACED}]+)|{_WORD}(?:[-_./#]{_WORD})*"
)
_SUFFIX = re.compile(r"(?<=.{4})(?:ions?|ings?|ie[sd]|e[sd]?|y)$|(?<=.{3})s$")
_CHINESE_FILLER = re.compile("我们|我們|应该|應該|是否|现在|現在|这个|這個|什么|什麼|[的了吗嗎呢吧]")

ENGLISH_FILLER = frozenset(
    """a about after all also am an and any are as at be because been before being both but by can
    could did do does doing don for from had has have he her here him his how i if in into is it its just
    ll m may me might more most must my no nor not now of on only or other our ours out over re really s
    shall she should so some such t than that the their them then there these they this those to too up
    us ve very was we were what when where whether which while who why will with would yet you your""".split()
)
_FILLER = ENGLISH_FILLER | frozenset(
    """auf das dem den der diese die ein eine einen fur ich ist jetzt mit nach nicht soll sollen sollten
    und von wir zu au ce cette d de des du en est et faut il l la le les nous pas pour que qui un une
    vers al con debemos del el es esta este las los para por se una y da e em na o os um uma che di per
    в и к ли мы на нам не по с что это""".split()
)


@dataclass(frozen=True)
class Term:
    phrase: str
    """Tokens that must stand together, in this order."""
    needle: str
    """What to look for in lower-case text that has not been made into tokens."""
    identifier: bool = False
    """A name such as ADR-12 or max_connections, which means the same wherever it stands."""


def tokens(text: str) -> str:
    """Stems; and for scripts that put no space between words, each pair of characters, then each one."""
    found: list[str] = []
    singles: set[str] = set()
    for run in _RUN.finditer(fold(text)):
        if run["unspaced"]:
            found += _pairs(run[0])
            singles.update(run[0])
        else:
            found.append(_stem(run[0]))
    return " ".join(found + sorted(singles))


def terms(query: str) -> list[Term]:
    """What the query is about. Filler words count only when it has nothing else."""
    telling: list[Term] = []
    filler: list[Term] = []
    for part in _QUERY_PART.finditer(unicodedata.normalize("NFKC", query).lower()):
        text = part[0]
        if part["han"]:
            telling += [Term(pair, pair) for word in _CHINESE_FILLER.split(text) for pair in _pairs(word)]
            filler += [Term(pair, pair) for pair in _pairs(text)]
        elif part["unspaced"]:
            telling += [Term(pair, pair) for pair in _pairs(text)]
        elif part["hiragana"] or part["katakana"]:
            (filler if part["hiragana"] else telling).append(Term(" ".join(_pairs(text)), text))
        elif re.search(r"\d|_", text) and re.search(r"[^\W\d_]", text):
            telling.append(Term(tokens(text), text, identifier=True))
        else:
            for word in re.findall(_WORD, text):
                stem = tokens(word)
                term = Term(stem, stem if word.isascii() else word[: len(stem)])
                (filler if fold(word) in _FILLER else telling).append(term)
    return [term for term in dict.fromkeys(telling or filler) if term.phrase][:MAX_TERMS]


def _pairs(run: str) -> list[str]:
    return [run] if len(run) == 1 else [run[at : at + 2] for at in range(len(run) - 1)]


def _stem(word: str) -> str:
    """Crude on purpose: it only has to map a word and its common forms to the same token."""
    if word.isdecimal():
        return word.lstrip("0") or "0"
    if not word.isalpha():
        return word
    if not word.isascii():
        return word[:6]
    stem = _SUFFIX.sub("", word)
    return stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem
