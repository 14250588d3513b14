"""The book of objections. Each protocol's rules say what goes in, and whose word counts."""

import re
from dataclasses import replace

from moot.judging.quotes import Found
from moot.records.objections import Basis, Objection, Remark, State
from moot.records.reply import RawObjection, Response
from moot.records.scripts import Proof
from moot.records.severity import Severity, at_least
from moot.records.text import shortened
from moot.records.turn import Turn

TITLE_CHARS = 100
_FIRST_SENTENCE = re.compile(r".+?(?:[.!?](?=\s|\Z)|[。！？]|\Z)")
_SLOT = re.compile(r"\A<[a-z ,']{1,60}>\Z")
_NO_REASON = {"n", "a", "o", "na", "none", "null", "no", "comment", "reason", "objection"}


class Ledger:
    def __init__(self, run_id: str, ids_taken: int = 0) -> None:
        self._run_id, self._ids_taken = run_id, ids_taken
        self._entries: dict[str, Objection] = {}
        self._ids: dict[tuple[object, ...], str] = {}

    @property
    def objections(self) -> list[Objection]:
        return [replace(each, basis=basis_of(each)) for each in self._entries.values()]

    def open(self, id: str) -> Objection | None:
        objection = self._entries.get(id)
        return objection if objection and objection.state == "open" else None

    def enter(
        self,
        turn: Turn,
        raised: RawObjection,
        against: str | None,
        found: Found | None,
        *,
        locate: bool = True,
        id: str | None = None,
    ) -> Objection:
        """One that its seat repeats while it is open is not entered twice."""
        key = (turn.seat, against, raised.severity, raised.text, raised.quote, found and found.location)
        if known := self.open(self._ids.get(key, "")):
            return known
        objection = Objection(
            id=id or f"O{self._ids_taken + len(self._entries) + 1}",
            by=turn.seat,
            against=against,
            severity=raised.severity,
            title=" ".join((raised.title or _headline(raised.text)).split()),
            text=raised.text,
            fix=raised.fix,
            round=turn.round,
            raised_by=[turn.seat],
            proof=Proof(script=raised.proof) if raised.proof else None,
            since=self._run_id,
        )
        self._ids[key] = objection.id
        return self.update(with_quote(objection, raised.quote, found, locate=locate))

    def update(self, objection: Objection) -> Objection:
        self._entries[objection.id] = objection
        return objection

    def note(
        self, by: str, response: Response, *, checked: bool | None = None, state: State = "open"
    ) -> None:
        """`checked` is whether code bore out a reason to close or lower it; None where none was needed."""
        objection = self._entries[response.id]
        remark = Remark(
            by=by,
            stands=response.stands,
            text=response.text,
            decision=response.decision,
            quote=response.quote,
            of=response.of,
            severity=response.severity if response.severity != objection.severity else None,
            checked=checked,
            doubts_script=objection.is_proved and response.script_shows_it is False and has_reason(response),
        )
        self.update(replace(objection, state=state, remarks=[*objection.remarks, remark]))

    def close_if(self, checked: bool, by: str, response: Response, state: State) -> None:
        """A word that code could not bear out is noted, and leaves the objection open."""
        self.note(by, response, checked=checked, state=state if checked else "open")

    def withdraw(self, by: str, response: Response) -> None:
        """A raiser may take its objection back, if it says why."""
        self.close_if(has_reason(response), by, response, "withdrawn")

    def withdraw_unquoted(self, by: str, response: Response) -> None:
        """In place of a second quote. With no reason it counts, since its quote was not tried again."""
        self.update(replace(self._entries[response.id], counts_anyway=not has_reason(response)))
        self.withdraw(by, response)


def with_quote(
    objection: Objection, quote: str | None, found: Found | None, *, locate: bool = True
) -> Objection:
    """`locate` is false for a quote from a seat's answer, which has no place that a person could find."""
    place = found if locate else None
    on_a_line = place and place.location == f"{place.path}:{place.line}"
    return replace(
        objection,
        quote=quote,
        quote_found=found is not None if quote else None,
        location=place.location if place else None,
        places=list(place.places) if place else [],
        path=place.path if place else None,
        line=place.line if place and on_a_line else None,
        excerpt=place.excerpt if place else None,
    )


def words_of(text: str) -> str:
    """Equal for two objections whose words are the same."""
    return " ".join(text.casefold().split()).rstrip(".。")


def has_reason(response: Response) -> bool:
    """More than the decision said over again, as in "Withdrawn.", or the form's own "<why>"."""
    words = re.findall(r"[^\W\d_]+", _SLOT.sub("", response.text.casefold().strip()))
    stem = (response.decision or "")[:5]
    said = [word for word in words if word not in _NO_REASON and not (stem and word.startswith(stem))]
    return bool(said)


def is_backed(objection: Objection) -> bool:
    """Another seat raised it too, or says that it holds. Being unsure is not that."""
    return len(objection.raised_by) > 1 or any(
        remark.stands and remark.decision not in (None, "unsure", "duplicate") and remark.by != objection.by
        for remark in objection.remarks
    )


def opposes(remark: Remark, objection: Objection) -> bool:
    """It is another seat's, it counts, and it would close the objection or lower it."""
    if remark.by in objection.raised_by:
        return False
    if not remark.stands:
        return remark.checked is not False and not (remark.decision == "elsewhere" and remark.checked is None)
    return bool(remark.checked and remark.severity and not at_least(remark.severity, objection.severity))


def is_most(seats: int, *, of: int) -> bool:
    """One seat never overrules one: it takes two or more, who are a majority."""
    return seats >= 2 and seats > of / 2


def basis_of(objection: Objection) -> Basis:
    if objection.is_proved:
        return "proved"
    if any(opposes(remark, objection) for remark in objection.remarks):
        return "disputed"
    return "confirmed" if is_backed(objection) else "unverified"


def blocking(objections: list[Objection], gate: Severity) -> list[Objection]:
    return [each for each in objections if each.blocks and at_least(each.severity, gate)]


def as_shown(objection: Objection) -> Objection:
    """For a prompt. Remedies and quotes go into the texts, so that an overridden prompt shows them too."""
    remarks = [replace(each, text=_in_full(each)) for each in objection.remarks]
    lines = [objection.text, objection.fix and f"Remedy: {objection.fix}"]
    if objection.rule:
        lines.append(f"It rests on this house rule, from {objection.rule.path}: {objection.rule.quote}")
    if objection.unfound_rule:
        lines.append(f"It cites words that are in no house rule for its file: {objection.unfound_rule}")
    if not objection.text.startswith(objection.title.rstrip("…")):
        lines.insert(1, f"In short: {objection.title}")
    return replace(objection, text="\n".join(filter(None, lines)), remarks=remarks)


def _in_full(remark: Remark) -> str:
    severity = remark.severity and f"It would make the severity {remark.severity}."
    doubt = "It finds that the script shows something else." * remark.doubts_script
    return "\n".join(
        filter(None, [remark.text, remark.quote and f"It quotes: {remark.quote}", severity, doubt])
    )


def _headline(text: str) -> str:
    """For an objection that came without a title."""
    first = _FIRST_SENTENCE.match(" ".join(text[: 4 * TITLE_CHARS].split()))
    return shortened(first[0] if first else "", TITLE_CHARS)
