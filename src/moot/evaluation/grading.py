"""What an answer says, which answer wins a vote, and whether it is right. Only the last sees the gold."""

import re
from collections.abc import Sequence
from decimal import Decimal
from hashlib import sha256
from typing import Literal

from moot.judging.reading.values import plain

Form = Literal["choice", "number", "text"]

_NUMBER = re.compile(
    r"(?:(?<![\w)%])(?P<minus>[-−]))?(?:\\?[$€£¥])?(?<![a-z\d^])"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)(?P<exponent>e[-+]?\d{1,3}\b)?"
    r"(?:/(?P<over>0*[1-9]\d*))?(?: (?P<scale>thousand|million|billion)\b)?"
)
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_SPELT = {word: Decimal(value) for value, word in enumerate(_SMALL.split())}
_LATEX_FRACTION = re.compile(r"\\d?frac\{(\d+)\}\{(\d+)\}")
_ANNOUNCED = re.compile(r"\\boxed\{|\banswer(?: is|:)|=")
_ASIDE = re.compile(r"\([^()]*\)")
_REASONS = re.compile(r"\b(?:because|since|assuming|not)\b")
_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\w+(?:'t\b|[+#]+)?|[^\w\s.,;:!?'\"“”*`。、]")
_DOUBT = re.compile(r"no|not|never|neither|nor|or|cannot|\w+'t")


def as_number(text: str) -> Decimal | None:
    """The number that a text is, with nothing round it but a currency or a percent sign."""
    match = _NUMBER.fullmatch(plain(text).removesuffix("%").strip())
    return _value(match) if match else None


def number_in(text: str, question: str = "") -> Decimal | None:
    """The number that a sentence gives as its answer. docs/eval.md states the rule."""
    said = _LATEX_FRACTION.sub(r"\1/\2", plain(text))
    for part in (_REASONS.split(_ASIDE.sub(" ", said))[0], said):
        *before, announced = _ANNOUNCED.split(part)
        if before and (numbers := _numbers(announced)):
            return numbers[0]
        if numbers := _numbers(part):
            given = _numbers(plain(question))
            return ([number for number in numbers if number not in given] or numbers)[-1]
    spelt = [_SPELT[word] for word in re.findall(r"[\w-]+", said) if word in _SPELT]
    return spelt[0] if len(spelt) == 1 else None


def _numbers(text: str) -> list[Decimal]:
    return [_value(match) for match in _NUMBER.finditer(text)]


def _value(match: re.Match[str]) -> Decimal:
    sign = "-" if match["minus"] else ""
    value = Decimal(sign + match["digits"].replace(",", "") + (match["exponent"] or ""))
    if match["over"]:
        value /= Decimal(match["over"])
    return value * _SCALES[match["scale"]] if match["scale"] else value


def spelling(number: Decimal) -> str:
    """The same for equal numbers."""
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def answer_in(position: str | None, form: Form, question: str) -> str | None:
    if position is None or form != "number":
        return position
    number = number_in(position, question)
    return None if number is None else spelling(number)


def says(answer: str, claim: str, form: Form) -> bool:
    """Text says a claim when it holds the claim's words in order, and nothing that denies or hedges."""
    if form != "text" or answer == claim:
        return answer == claim
    said, wanted = _TOKEN.findall(plain(answer)), _TOKEN.findall(plain(claim))
    if not wanted or (len(claim) == 1 and claim.isascii()):  # "A" is in most sentences.
        return plain(answer) == plain(claim)
    for at in range(len(said) - len(wanted) + 1):
        if said[at : at + len(wanted)] == wanted:
            return not any(map(_DOUBT.fullmatch, said[:at] + said[at + len(wanted) :]))
    return False


def vote(answers: Sequence[str | None], form: Form, seed: str) -> tuple[str | None, bool]:
    """The answer that most replies give, and whether it won a tie.

    A tie goes by lot. The lot is drawn from `seed` and the answers, so it is the same in any seat order.
    """
    cast = [answer for answer in answers if answer is not None]
    support = {claim: sum(says(answer, claim, form) for answer in cast) for claim in set(cast)}
    most = max(support.values(), default=0)
    leaders = [claim for claim, votes in support.items() if votes == most]
    if not leaders:
        return None, False
    winner = min(leaders, key=lambda claim: sha256(f"{seed}\0{claim}".encode()).digest())
    return winner, not all(says(leader, winner, form) for leader in leaders)
