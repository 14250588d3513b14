"""Matches what a model wrote to a severity, a verdict or a decision.

The whole phrase must be a known one. No word is picked out of a longer phrase, so "not high" and "cannot
confirm" can never be taken for "high" and "confirm".
"""

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Generic, TypeVar

from moot.judging.reading.values import Fields

T = TypeVar("T")

LONGEST_PHRASE = 80

_DECORATION = re.compile(
    r""":[a-z]++(?:_[a-z]++)++:|!++(?!\w)|[-–—*_`"“”«»「」\[\]()<>#:.,;。•]|(?<!\w)'|'(?!\w)"""
    r"|[\u200b-\u200d\u2600-\u27bf\u2b00-\u2bff\ufe0f\u25a0-\u25ff\u2139\U0001f300-\U0001faff]"
)
_CROSSED_OUT = re.compile(r"[❌❎✗✘✖🚫⛔👎☐❓❔]|\[ \]")
_PHRASE_END = re.compile(r"[,;:.!\])](?=[\s*_]|\Z)|[(\n—]|\s[-–]++\s|\*\*\s|\s(?=(?:because|since)\s)", re.I)
_BEFORE_REMARK = " \t\n-–—:,;.!*_])"
_CLAUSE_END = re.compile(r"[,;:.()\n—]|\s[-–]\s")
_DENIAL = re.compile(r"no|nope|false|not|never|none|n/a|not (?:really|yet|quite|at all|fully|entirely|sure)")
_GUESS = r"or|to|maybe|perhaps|possibly|probably|likely|arguably|borderline|i think|i guess|tentative(?:ly)?"
_GUESSING = re.compile(rf"(?:(?:{_GUESS})\b ?)++")
_RESERVATION = re.compile(
    r"(?:but|however|yet|except|although|though|unless|if|once|provided|pending|assuming|subject to"
    r"|only (?:just|if|part|in part)\w*"
    r"|partly|partial(?:ly)?|in part|mostly|largely|almost|nearly|somewhat|conditional(?:ly)?|sort of)\b"
)


def bare(text: str) -> str:
    """In lower case, without emphasis, brackets, emoji or punctuation. A question mark stays."""
    folded = unicodedata.normalize("NFKC", text.replace("ℹ", "")).casefold().replace("’", "'")
    spelt_out = folded.replace("can't", "cannot").replace("n't", " not")
    return " ".join(_DECORATION.sub(" ", spelt_out).split())


def _key(phrase: str) -> str:
    """So that "false positive", "false_positive" and "falsePositive" are one."""
    return phrase.replace(" ", "")


class Wording(Generic[T]):
    """The phrases that surely mean each of a few things.

    `meanings` gives each thing's phrases, with commas between them. `lenient` are the things that can let
    work through: a remark after one of them may hold no reservation, nor anything that `suspect` finds.
    `filler` finds words round a phrase that add nothing.
    """

    def __init__(
        self,
        meanings: Mapping[T, str],
        *,
        lenient: Collection[T] = (),
        filler: re.Pattern[str] | None = None,
        suspect: re.Pattern[str] | None = None,
    ) -> None:
        self._lenient, self._filler, self._suspect = lenient, filler, suspect
        self._meanings: dict[str, T] = {}
        for meaning, phrases in meanings.items():
            for key in filter(None, (_key(bare(phrase)) for phrase in phrases.split(","))):
                if self._meanings.setdefault(key, meaning) != meaning:
                    raise ValueError(f"{key!r} is given two meanings")

    def of(self, value: object) -> T | None:
        """What a JSON value surely means."""
        if isinstance(value, list):
            meanings = {self.of(item) for item in value}
            return meanings.pop() if len(meanings) == 1 else None
        if isinstance(value, dict):
            named = Fields(value).get("value", "level", "label", "name")
            return self.of(list(value.values()) if named is None else named)
        found = self.leading(value) if isinstance(value, str) else None
        return found[0] if found else None

    def exactly(self, text: str) -> T | None:
        """What a phrase with no remark means. In "critical/high", all the parts must agree."""
        if len(text) > LONGEST_PHRASE:
            return None
        meanings = {self._look_up(part.strip()) for part in bare(text).split("/")}
        meaning = meanings.pop() if len(meanings) == 1 else None
        return None if meaning in self._lenient and _CROSSED_OUT.search(text) else meaning

    def leading(self, text: str) -> tuple[T, str] | None:
        """The meaning and the remark in "high (data is lost)", unless the remark puts it in doubt."""
        text = text.strip()
        ends = [end.start() for end in _PHRASE_END.finditer(text[:LONGEST_PHRASE])][:5]
        for end in (len(text), *reversed(ends)):
            if (meaning := self.exactly(text[:end])) is not None:
                remark = text[end:].lstrip(_BEFORE_REMARK)
                return None if self._doubts(remark, meaning) else (meaning, remark)
        return None

    def _look_up(self, phrase: str) -> T | None:
        if (meaning := self._meanings.get(_key(phrase))) is None and self._filler:
            return self._meanings.get(_key(self._filler.sub("", phrase)))
        return meaning

    def _doubts(self, remark: str, meaning: T) -> bool:
        clauses = [clause for clause in map(bare, _CLAUSE_END.split(remark, maxsplit=20)) if clause]
        if not clauses:
            return False
        if _DENIAL.fullmatch(clauses[0]) or _GUESSING.fullmatch(clauses[0]) or clauses[0] == "?":
            return True
        lenient = meaning in self._lenient
        for clause in clauses if lenient else clauses[:1]:
            guess = _GUESSING.match(clause)
            if self.exactly(clause[guess.end() if guess else 0 :]) not in (None, meaning):
                return True
        return lenient and bool(
            _RESERVATION.match(clauses[0]) or (self._suspect and self._suspect.search(remark))
        )
