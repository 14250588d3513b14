"""Matches what a model wrote to one of a closed set: an option, a label or an id."""

import json
import re
from collections.abc import Sequence

from moot.judging.reading.values import Unreadable, plain, text_of
from moot.records.text import storable

_ABSTENTION = re.compile(
    r"n/?a|none|null|nil|tbd|unknown|unsure|uncertain|undecided|unclear|not applicable"
    r"|(?:i )?(?:abstain|decline)(?:ed|s)?|abstention|no (?:answer|position|opinion|decision|recommendation)"
    r"|i (?:do not|don't) know|(?:i am |i'm )?not sure|(?:i )?(?:cannot|can't) (?:say|tell|decide|answer)"
)
_SYNONYMS = {"true": "yes", "yes": "true", "false": "no", "no": "false"}
_LETTERED = re.compile(r"\(?([a-z])(?:\) ?|[.:] )(.+)")
_LIST_MARK = re.compile(r"(?:[-–] |[•·▪] ?|\d\d?[.)] )(.+)")
_LEAD_IN = re.compile(r"(?:option|answer|use|choose|go with|i (?:choose|recommend)|the answer is):? ")
_GLOSS = re.compile(r"""["'*]*(?: ?\(|[,;:.)] | [-–—] |—| because )""")
_DOUBT = re.compile(r"\b(?:no|not|never|neither|nor|or|but|unless|if|avoid|wrong|reject\w*|maybe)\b|n't|\?")
_LABEL_WORD = re.compile(r"\A(?:answer|seat|model|position|peer|objection|thought|note)[ _:#]+")


def abstains(text: str) -> bool:
    return text in ("", "-", "—", "?", "...", "…") or bool(_ABSTENTION.fullmatch(plain(text)))


def position_of(value: object, options: Sequence[str]) -> str | None:
    """None for an abstention."""
    text = text_of(value)
    if options and text and (option := _option(text, options)) is not None:
        return option
    if abstains(text):
        return None
    if options:
        listed = ", ".join(json.dumps(option, ensure_ascii=False) for option in options)
        raise Unreadable(f'"position" must be exactly one of {listed}')
    if isinstance(value, list) and not all(isinstance(item, str) for item in value):
        return storable(json.dumps(value, ensure_ascii=False))
    return text


def _option(text: str, options: Sequence[str]) -> str | None:
    if text in options:
        return text
    said = plain(text)
    bare = plain(lead.string[lead.end() :]) if (lead := _LEAD_IN.match(said)) else said
    for spelling in (said, bare, bare.strip("()[]"), _SYNONYMS.get(bare)):
        matches = [option for option in options if plain(option) == spelling]
        matches = matches or [option for option in options if spelling in _halves(option)]
        if matches:
            return matches[0] if len(matches) == 1 else None
    return _glossed(bare, options)


def _halves(option: str) -> tuple[str, ...]:
    """The letter and the text of an option such as "B) 42", or the text alone of "2. Kafka" or "• Kafka".

    A number is no name for its option, since it may be the answer itself. In "- 5", the mark is a sign.
    """
    said = plain(option)
    if (listed := _LIST_MARK.fullmatch(said)) and not (said[0] in "-–" and listed[1][0].isdigit()):
        return listed.groups()
    return lettered.groups() if (lettered := _LETTERED.fullmatch(said)) else ()


def _glossed(said: str, options: Sequence[str]) -> str | None:
    """The option in "Postgres (it is simpler)", where the remark neither doubts it nor names another."""
    for option in sorted(options, key=len, reverse=True):
        name = plain(option)
        if said.startswith(name) and _GLOSS.match(said, len(name)):
            remark = said[len(name) :]
            others = (re.escape(plain(other)) for other in options if other != option)
            rival = any(re.search(rf"(?<![a-z0-9]){other}(?![a-z0-9])", remark) for other in others)
            return None if rival or _DOUBT.search(remark) else option
    return None


class Labels:
    """Known labels or ids, matched in any case, and as in "Answer A", "[O1]", or "1" for O1."""

    def __init__(self, known: Sequence[str]) -> None:
        self._known = set(known)
        self._by_key = {self._key(label): label for label in known}
        for label in known:
            if re.fullmatch(r"O\d+", label):
                self._by_key.setdefault(label[1:], label)

    @staticmethod
    def _key(text: str) -> str:
        return _LABEL_WORD.sub("", plain(text).strip("[]()#"))

    def match(self, value: object) -> str | None:
        text = text_of(value)
        return text if text in self._known else self._by_key.get(self._key(text))
