"""A text as its words, with the numbers, names and links among them told apart."""

import re
from decimal import Decimal
from itertools import count
from typing import NamedTuple

from moot.judging.alignment import UNSPACED
from moot.records.drift import FactKind

MOST_CAPITALS = 0.25
"""Of the words inside sentences. Above it, as in German, a capital is no sign of a name."""

_NUMBER_WORDS = {
    word: str(value)
    for value, word in [
        *enumerate("zero one two three four five six seven eight nine ten eleven twelve".split()),
        *enumerate("thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(), 13),
        *zip(count(20, 10), "twenty thirty forty fifty sixty seventy eighty ninety".split()),
    ]
}
_UNITS = {
    "%": "%|percent|per cent",
    "ms": "ms|milliseconds?",
    "s": "s|secs?|seconds?",
    "min": "mins?|minutes?",
    "h": "h|hrs?|hours?",
    "day": "days?",
    "week": "weeks?",
    "month": "months?",
    "year": "years?",
    "mi": "miles?",
    "km": "km|kilomet(?:er|re)s?",
    "tsp": "tsp|teaspoons?",
    "tbsp": "tbsp|tablespoons?",
    "hundred": "hundred",
    "k": "k|thousand",
    "m": "m|million",
    "bn": "bn|billion",
    "$": r"\$|usd|dollars?",
    "€": "€|eur|euros?",
    "£": "£|gbp|pounds?",
}
_SCALES = {"hundred": 100, "k": 10**3, "m": 10**6, "bn": 10**9}
_UNIT = "|".join([*_UNITS.values(), "[kmgt]i?b|[kmµ]?g|[cm]m|ml|lbs?|oz|[ap]m|°[cf]|px"])
_LETTER = rf"[^\W{UNSPACED}]"
_TERM = re.compile(
    r"(?P<skipped>\[masked(?:-\d+)?\]|^[ \t>#*]{0,20}\d{1,3}(?:[.)]|(?:\.\d{1,2})*\.)(?= )|^#+ \d[\d.]*(?= ))"
    r"|(?P<link>(?:\b[a-z]{2,10}://|\bwww\.)[^\s<>\"'`|)\]]*[^\s<>\"'`|)\].,;:!?*]"
    r"|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?<=\]\()[^\s()]{1,500}(?=[ )])"
    # With no scheme: example.com/a, docs/setup.md.
    r"|(?<![\w./-])(?-i:(?:[a-z\d-]++\.){1,5}(?:com|org|net|io|dev|gov|edu)\b(?!\.\w)(?:/[\w./-]*\w)?"
    r"|(?:[\w.-]++/){1,9}[\w.-]{1,80}\.[a-z]{2,4}\b))"
    r"|(?P<number>(?P<sign>(?<![^\s(=:\[])[-−])?(?P<currency>[$€£¥])?"
    rf"(?P<value>(?:v|(?<![^\s(=:$€£])\.)?\d++(?:[.,:/_-]\d++){{0,20}}+(?:st|nd|rd|th)?|[¼-¾⅐-⅞]"
    rf"|\b(?:{'|'.join(_NUMBER_WORDS)})\b)"
    rf"(?:[ \u00a0-]?(?P<unit>{_UNIT}))?(?!{_LETTER}))"
    rf"|{_LETTER}+|[{UNSPACED}]",
    re.I | re.M,
)
_IDENTIFIER = re.compile(r"[^\W_]_+[^\W_]|[a-z][A-Z]|^[A-Z]{2,}s?$|[^\W\d_]\d|\d[^\W\d_]")
_IN_A_SENTENCE = re.compile(r"(?:[\w,;&]|\b(?:Mr|Mrs|Ms|Dr|Prof)\.)[*_`)]*(?: +|(?<=[a-z,])\n)[*_`(\[]*\Z")
_AFTER_A_NAME = re.compile(
    r"['’]s\b| (?:will|said|says|wrote|asked|owns|leads|agreed|approved|signed|and [A-Z]|[A-Z][a-z])"
)
_NO_NAME = re.compile(
    r"i|a|an|the|this|that|these|those|it|we|you|he|she|they|there|here|what|who|which|let|our|my|your|its"
    r"|his|her|their|dear|hi|hello|hey|thanks|thank|please|regards|best|kind|sincerely|team|all|everyone"
    r"|in|on|at|by|for|from|to|with|if|when|as|and|but|or|so|not|no|ok|asap|fyi|todo|note|none|true|false"
    r"|ask|see|use|call|contact|each|every|some|both|next|last|after|before|until|since|then|also|nobody"
)


class Term(NamedTuple):
    text: str
    start: int
    key: str
    """Equal for two ways to write the same thing."""
    kind: FactKind | None = None
    certain: bool = True
    """False for what is a fact only where another takes its very place, such as "one"."""
    value: str = ""
    unit: str = ""

    def means_the_same(self, other: "Term") -> bool:
        if self.kind == "number":
            return self.value == other.value and (self.unit == other.unit or not (self.unit and other.unit))
        return set(self.key.split()) <= set(other.key.split())


def terms_of(text: str) -> list[Term]:
    terms: list[Term] = []
    for match in _TERM.finditer(text):
        if match["link"]:
            terms.append(Term(match[0], match.start(), match[0].removesuffix("/"), "link"))
        elif match["number"]:
            terms.append(_number(match))
        elif not match["skipped"]:
            terms.append(Term(match[0], match.start(), match[0].casefold().strip("_")))
    return _with_names(text, terms)


def _number(match: re.Match[str]) -> Term:
    written = match["value"].lower()
    value = _NUMBER_WORDS.get(written) or re.sub(r"^v|[,_](?=\d{3}\b)|\.00?$|[a-z]{2}$", "", written)
    value = "0" * value.startswith(".") + value
    value = "-" * bool(match["sign"]) + value
    units = {_unit(each.lower()) for each in (match["currency"], match["unit"]) if each}
    if (scale := next(iter(units & _SCALES.keys()), None)) and re.fullmatch(
        r"-?\d{1,15}(?:\.\d{1,9})?", value
    ):
        value, units = f"{(Decimal(value) * _SCALES[scale]).normalize():f}", units - {scale}
    unit = "".join(sorted(units))
    certain = bool(unit) or not (written in _NUMBER_WORDS or value in ("0", "1"))
    return Term(match[0], match.start(), value + unit, "number", certain, value, unit)


def _unit(written: str) -> str:
    return next((unit for unit, forms in _UNITS.items() if re.fullmatch(forms, written)), written)


def _with_names(text: str, terms: list[Term]) -> list[Term]:
    """Words of one name, such as "Acme Labs", become one term."""
    words = [term for term in terms if not term.kind]
    lower = {word.key for word in words if word.text.islower()}
    headings = {
        at
        for line in re.finditer(r"^(?:#+ |\*\*.*\*\*:?$|Subject: ).*", text, re.M)
        for at in range(*line.span())
    }
    capitals = [word for word in words if word.text[0].isupper() and word.key not in lower]
    inside = [
        word
        for word in capitals
        if word.start not in headings and _IN_A_SENTENCE.search(text, max(word.start - 12, 0), word.start)
    ]
    telling = len(inside) <= max(MOST_CAPITALS * len(words), 12)
    names = {word.key for word in inside} | {
        word.key
        for word in capitals
        if word.start not in headings and _AFTER_A_NAME.match(text, word.start + len(word.text))
    }
    joined: list[Term] = []
    for term in terms:
        shouted = term.text.isupper() and term.key in lower
        coined = not term.kind and not shouted and bool(_IDENTIFIER.search(term.text))
        if (
            term.kind
            or _NO_NAME.fullmatch(term.key)
            or not (coined or (term.key in names and term.text[0].isupper()))
        ):
            joined.append(term)
        elif joined and (last := joined[-1]).kind == "name" and _continues(text, last, term):
            joined[-1] = last._replace(text=f"{last.text} {term.text}", key=f"{last.key} {term.key}")
        else:
            joined.append(term._replace(kind="name", certain=coined or telling))
    return joined


def _continues(text: str, name: Term, word: Term) -> bool:
    return (
        text[name.start + len(name.text) : word.start] == " "
        and name.text.count(" ") < 3
        and name.text.istitle()
        and word.text.istitle()
    )
