"""Which objections a person has dismissed already: in the same words, or as the seats find, in others."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from moot.judging.excerpts import as_diff, as_written, fits, length_of, lines_of
from moot.judging.ledger import Ledger, as_shown, has_reason, is_most, words_of
from moot.judging.reading import Allowed
from moot.judging.transcript import Transcript
from moot.protocols.floor import Ask
from moot.protocols.review.steps import RECOGNISE
from moot.records.brief import Brief
from moot.records.dismissals import DismissedCode
from moot.records.objections import Dismissal, Objection

AT_ONCE = 12
"""How many objections one turn compares."""


def with_dismissals(objections: Sequence[Objection], transcript: Transcript) -> list[Objection]:
    """The same list, in which each open one that repeats a dismissal on its code is `dismissed`.

    In other words it takes most of the panel, now or in the review before, so one seat never overrules one.
    """
    brief = transcript.brief
    if not brief.dismissals:
        return list(objections)
    found_before = {each.objection.id: each.same_as for each in brief.carried or ()}
    said: dict[str, list[str | None]] = {}
    for _, reply in transcript.replies(RECOGNISE.name):
        for response in reply.responses:
            if response.decision == "duplicate" and has_reason(response):
                said.setdefault(response.id, []).append(response.of)

    def fate_of(objection: Objection) -> Objection:
        near, words = _on_its_code(objection, brief), words_of(objection.text)
        if alike := [each for each in near.values() if words_of(each.objection) == words]:
            return _dismissed(objection, alike, in_other_words=False)
        same = [near[label] for label in said.get(objection.id, ()) if label and label in near]
        if not is_most(len(same), of=len(brief.panel)):
            same = [each for each in near.values() if each.objection == found_before.get(objection.id)]
        return _dismissed(objection, same, in_other_words=True) if same else objection

    return list(map(fate_of, objections))


def enter_dismissals(transcript: Transcript, ledger: Ledger) -> None:
    for objection in with_dismissals(ledger.objections, transcript):
        if objection.state == "dismissed":
            ledger.update(objection)


def recognitions(transcript: Transcript, raised: Sequence[Objection], seats: list[str]) -> Iterator[Ask]:
    """Only about objections on dismissed code. An embedded model is not trusted to call two faults one."""
    brief = transcript.brief
    carried = [each.objection for each in brief.carried or () if not each.set_aside]
    objections = [*with_dismissals(carried, transcript), *raised]
    able = [member.name for member in brief.members if member.name in seats and not member.embedded]
    settled = {each.objection.id: each.differs_from for each in brief.carried or ()}
    due = [each for each in objections if {*compared_with(each, brief)}.difference(settled.get(each.id, ()))]
    due = due if is_most(len(able), of=len(brief.panel)) else []
    for at in range(0, len(due), AT_ONCE):
        near = {each.id: _on_its_code(each, brief) for each in due[at : at + AT_ONCE]}
        earlier = {label: each for found in near.values() for label, each in found.items()}
        allowed, batch = Allowed(ids=list(near), own_ids=list(earlier)), f"from {due[at].id}" if at else None
        view = {"objections": list(map(as_shown, due[at : at + AT_ONCE])), "earlier": earlier, "near": near}
        for seat in able:
            yield Ask(step=RECOGNISE, seat=seat, round=1, allowed=allowed, view=view, batch=batch)


def compared_with(objection: Objection, brief: Brief) -> list[str]:
    """The words of each dismissal on its code. Empty unless it is open."""
    return [each.objection for each in _on_its_code(objection, brief).values()]


def dismissals_told(objections: Sequence[Objection]) -> str:
    """For the headline. Empty if none is dismissed."""
    dismissed = [each for each in objections if each.state == "dismissed"]
    own = [each.id for each in dismissed if each.dismissal and each.dismissal.by_this_change]
    added = f"; this change itself dismisses {', '.join(own)}" if own else ""
    return f"{len(dismissed):,} dismissed{added}." if dismissed else ""


def _dismissed(objection: Objection, entries: list[DismissedCode], *, in_other_words: bool) -> Objection:
    by = min(entries, key=lambda each: each.by_this_change)
    same_as = by.objection if in_other_words else None
    dismissal = Dismissal(why=by.why, by_this_change=by.by_this_change, same_as=same_as)
    return replace(objection, state="dismissed", dismissal=dismissal)


def _on_its_code(objection: Objection, brief: Brief) -> dict[str, DismissedCode]:
    """By the label that seats know each by. Empty unless the objection is open."""
    numbered = enumerate(brief.dismissals if objection.state == "open" else (), 1)
    return {
        f"D{number}": each
        for number, each in numbered
        if _sits_on(each, objection) and _leaves_no_copy(each, objection, brief)
    }


def _leaves_no_copy(dismissed: DismissedCode, objection: Objection, brief: Brief) -> bool:
    """Where an objection's place is in doubt, every place where it may be must have been dismissed."""
    alike = [each for each in brief.dismissals if each.objection == dismissed.objection]
    places = [(path, line) for path, lines in lines_of(objection).items() for line in lines]
    if not places:
        return (
            sum((each.path, each.code) == (dismissed.path, dismissed.code) for each in alike)
            > dismissed.copies
        )
    return len(places) == 1 or all(
        any(each.path == path and _overlaps(each, objection, line) for each in alike) for path, line in places
    )


def _sits_on(dismissed: DismissedCode, objection: Objection) -> bool:
    if dismissed.path != (objection.path or objection.against):
        return False
    if not dismissed.code:
        return True
    excerpt, lines = objection.excerpt or "", lines_of(objection).get(objection.path or "", [])
    readings = [as_written(excerpt), *as_diff(excerpt)]
    is_all_of_it = any(
        len(quoted) == len(dismissed.code) and all(map(_alike, quoted, dismissed.code)) for quoted in readings
    )
    if is_all_of_it and not dismissed.copies:
        return True  # Whatever its line, which a slide lacks and an earlier review's objection may have left.
    shared = any(_alike(one, other) for quoted in readings for one in quoted for other in dismissed.code)
    return shared and (not lines or any(_overlaps(dismissed, objection, line) for line in lines))


def _overlaps(dismissed: DismissedCode, objection: Objection, line: int) -> bool:
    return not dismissed.code or dismissed.line - length_of(objection) < line <= dismissed.end_line


def _alike(one: str, other: str) -> bool:
    return fits(one, other) or fits(other, one)
