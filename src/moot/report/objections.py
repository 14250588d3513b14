"""The words for an objection, which every format shares. They are plain text: each format escapes them."""

import re
from dataclasses import replace
from typing import NamedTuple

from moot.judging.ledger import is_backed
from moot.judging.quotes.placing import MAX_PLACES
from moot.records.objections import Basis, Objection
from moot.records.reply import RawObjection
from moot.records.result import SinceLast
from moot.report.text import after, gist_of, opening_of

LONGEST_TITLE = 200
"""A first sentence longer than this is no title."""

_BASES: dict[Basis, str] = {
    "proved": "proved by a script that moot ran",
    "confirmed": "confirmed by another seat",
    "disputed": "disputed by another seat",
    "unverified": "unverified, since no other seat confirmed it",
}
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?= |\Z)|[。！？]|\Z")


class Claim(NamedTuple):
    """What an objection says, with nothing said twice. Either part may be empty."""

    title: str
    detail: str

    def __str__(self) -> str:
        ended = not self.title or not self.detail or self.title[-1] in ".!?:。！？"
        return after(f"{self.title}{'' if ended else '.'}", self.detail).strip()


def own_title(objection: Objection | RawObjection) -> str:
    """Empty where there is no title, or it is only how the text begins."""
    stem = _stem(objection)
    is_repeated = _spaced(objection.text)[: len(stem)].casefold() == stem.casefold()
    return "" if is_repeated else _spaced(objection.title or "")


def claim_of(objection: Objection | RawObjection) -> Claim:
    """Where the text begins with the title, its first sentence is the title and the rest is the detail."""
    title, stem, text = own_title(objection), _stem(objection), _spaced(objection.text)
    if title or not stem:
        return Claim(title, objection.text)
    found = _SENTENCE_END.search(text, len(stem))
    end = found.end() if found else len(text)
    opening = opening_of(objection.text)
    words, rest = _spaced(opening), objection.text[len(opening) :].strip("\n")
    if (end := min(end, len(words))) < len(stem) or end > LONGEST_TITLE:
        return Claim("", objection.text)
    return Claim(words[:end], "\n\n".join(filter(None, [words[end:].strip(), rest.rstrip()])))


def _stem(objection: Objection | RawObjection) -> str:
    """The title without the stop or the ellipsis at its end."""
    return _spaced(objection.title or "").rstrip("….!?。 ")


def _spaced(text: str) -> str:
    return " ".join(text.split())


def place_of(objection: Objection) -> str:
    """Such as "a.py:3", or "a.py:3 or a.py:9" when it is in doubt. Empty if there is none."""
    places = objection.places
    if objection.location or not places:
        return objection.location or ""
    more = ["elsewhere"] if len(places) == 1 or len(places) >= MAX_PLACES else []
    return " or ".join([*places, *more])


def basis_of(objection: Objection) -> str:
    """Such as "confirmed by another seat; first raised as low". Empty for a result from 0.1.0."""
    needs_no_check = objection.basis == "unverified" and objection.state == "accepted"
    facts = [_BASES[objection.basis]] if objection.basis and not needs_no_check else []
    if _only_its_target_backs(objection):
        facts = ["granted by the seat that it was aimed at"]
    if objection.is_proved and objection.proof and objection.proof.of:
        facts = [f"proved by the script of {objection.proof.of}, which a seat called the same fault"]
    if objection.raised_as and objection.raised_as != objection.severity:
        facts.append(f"first raised as {objection.raised_as}")
    if objection.duplicates:
        facts.append(f"merged with {', '.join(objection.duplicates)}")
    return "; ".join(facts)


def basis_in_a_word(objection: Objection) -> str:
    return "granted" if _only_its_target_backs(objection) else objection.basis or ""


def _only_its_target_backs(objection: Objection) -> bool:
    """A seat that gives way has not checked anything."""
    others = [each for each in objection.remarks if each.by != objection.against]
    is_confirmed = objection.basis == "confirmed" and is_backed(objection)
    return is_confirmed and not is_backed(replace(objection, remarks=others))


def standing_of(objection: Objection, since_last: SinceLast | None) -> str:
    """Its state, as a person who comes back to a review would put it."""
    if objection.predates and objection.state not in ("accepted", "dismissed"):
        return "not from this change"
    if since_last:
        news = {"fixed": since_last.fixed, "still open": since_last.still_open, "new": since_last.new}
        return next((word for word, ids in news.items() if objection.id in ids), objection.state)
    return objection.state


def outdated_quote(objection: Objection, since_last: SinceLast | None) -> str:
    is_gone = since_last is not None and objection.id in since_last.rewritten
    return "The quoted code has been rewritten since this was raised." * is_gone


def dismissal_of(objection: Objection) -> str:
    if not (dismissal := objection.dismissal):
        return ""
    words = gist_of(dismissal.same_as or "", LONGEST_TITLE)
    same_as = f", as the same fault as “{words}”" if words else ""
    return f"Dismissed{' by this change' * dismissal.by_this_change}{same_as}: {dismissal.why}"


def rule_of(objection: Objection) -> str:
    if objection.unfound_rule:
        return f"No house rule for this file has the words that it cites: “{objection.unfound_rule}”"
    return f"House rule in {objection.rule.path}: “{objection.rule.quote}”" if objection.rule else ""


def unfound_quote(objection: Objection) -> str:
    """What a quote that was not found means for the objection. Empty if it was found, or there is none."""
    if objection.quote_found is not False:
        return ""
    if objection.blocks:
        return "quote not found, but the objection still counts"
    return "quote not found" if objection.counts_anyway else "quote not found, so this blocks nothing"


def unproved(objection: Objection) -> str:
    """For a format that leaves out the runs. Empty unless its script passed."""
    run = objection.proof and objection.proof.after
    return "its script did not show the fault" if run and run.passed else ""


def in_full(objection: Objection, separator: str = " ") -> str:
    """The claim, the remedy and the basis, for a format that has one text for them all."""
    parts = [str(claim_of(objection)) if objection.title else objection.text]
    parts += filter(None, [rule_of(objection), objection.fix and after("Fix:", objection.fix)])
    parts += filter(None, [dismissal_of(objection)])
    if basis := basis_of(objection):
        parts.append(
            f"Basis: {'; '.join(filter(None, [basis, unfound_quote(objection), unproved(objection)]))}."
        )
    return separator.join([*map(_ended, parts[:-1]), parts[-1]])


def _ended(text: str) -> str:
    text = text.rstrip()
    return f"{text}." if text[-1:].isalnum() and "\n" not in text else text
