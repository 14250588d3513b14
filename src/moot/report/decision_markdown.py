"""A debate as Markdown: first the decision, on one screen, and then its reasons."""

from collections.abc import Iterator

from moot.records.objections import Objection
from moot.records.result import VERDICTS, Position, Result
from moot.report import decision
from moot.report.coverage import gap_of, grounds_of
from moot.report.markup import code_block, inline, paragraphs, section, titled
from moot.report.objections import LONGEST_TITLE, own_title, place_of, unfound_quote
from moot.report.text import gist_of, opening_of, stop_after


def first_screen(result: Result) -> Iterator[str]:
    """What to do, on what conditions, how far to trust it, who disagrees, and what would settle it."""
    yield caveat(result)
    yield choice_of(result)
    yield paragraphs(result.conclusion)
    yield titled("On these conditions", result.conditions)
    yield trust(result)
    yield titled("The audit found", result.audit.findings)
    yield who_disagrees(result)
    yield titled("Also asked for, and left out above", result.reservations)
    yield from what_would_settle(result)


def choice_of(result: Result) -> str:
    """Bold only where the run earned it."""
    label = "Choice" if result.choice else "What to do"
    choice = inline(result.choice or decision.course_not_stated(result))
    return choice and (f"**{label}: {choice}**" if decision.is_earned(result) else f"Leading: {choice}")


def caveat(result: Result) -> str:
    """Before a conclusion that would otherwise read as settled."""
    if result.status == "partial":
        missing = grounds_of(result) if gap_of(result) else "Part of the debate is missing; see the warnings."
        return f"**This is no verdict.** {inline(missing)}"
    if decision.is_earned(result):
        return ""
    if result.audit.verdict == "rejected":
        return "**Nothing was decided.** The audit rejected what follows."
    return "**Nothing was decided.**" if result.status in VERDICTS else "**The run did not finish.**"


def trust(result: Result) -> str:
    if result.confidence is None:
        return ""
    level = decision.level_of(result.confidence)
    return f"**Confidence: {result.confidence:.2f}** ({level}; a heuristic). {decision.why_trust(result)}"


def who_disagrees(result: Result) -> str:
    lines = [f"{decision.holders(each)}: {each.position}" for each in decision.dissent_in(result)]
    all_finished = sum(len(each.seats) for each in result.courses) == decision.panel_size(result)
    nobody = "nobody" if all_finished else "nobody who finished"
    return titled(decision.dissent_heading(result), lines) or f"**Who disagrees:** {nobody}."


def what_would_settle(result: Result) -> Iterator[str]:
    yield titled("What would settle it", decision.what_would_settle(result))
    if result.open_questions:
        yield code_block(decision.answering_command(result), "bash")


def why(result: Result) -> Iterator[str]:
    """The chair's reasons. A small chair gives none, so a seat's own stand in, with any sums to check."""
    yield section("Why", result.rationale)
    if result.rationale or not (chosen := decision.chosen_course(result)):
        return
    reasons = decision.blind_reasons(result)
    if seats := [each for each in chosen.blind if reasons.get(each)]:
        seat = next((each for each in seats if each in chosen.seats), seats[0])
        yield f"## The reasons that {inline(seat)} gave{'' if seat in chosen.seats else ' at first'}"
        yield paragraphs(reasons[seat])


def other_side(result: Result) -> Iterator[str]:
    """Each dissenter's reasons, whole. Its course is on the first screen."""
    for seat in (seat for each in decision.dissent_in(result) for seat in decision.seats_on(each)):
        if case := decision.case_of(result, seat):
            yield f"## The case that {inline(seat)} makes"
            yield paragraphs(case)
    if decision.dissent_in(result):
        yield titled("Common ground", result.agreements)


def ending(result: Result) -> str:
    audit = f"{result.audit.auditor} audited the conclusion and {result.audit.verdict} it."
    facts = [result.stop_reason, audit * bool(result.audit.auditor)]
    gloss = (
        f", not consensus, since {decision.why_no_consensus(result)}" if result.status == "decision" else ""
    )
    return f"**Status: {result.status}**{gloss}. {inline(' '.join(facts))}"


def argument(result: Result) -> str:
    """A line for each objection that is not serious, who changed course, and who agrees in other words."""
    lines = [_objection_line(result, each) for each in result.objections if each.severity != "high"]
    lines += [_move(each) for each in result.positions if each.changed or each.unexplained]
    lines += map(_other_wording, decision.in_other_words(result))
    return "\n".join(f"- {line}" for line in lines)


def _objection_line(result: Result, objection: Objection) -> str:
    """Its title. Without one, its first paragraph and the quote, on which a "This is wrong" depends."""
    facts = [objection.id, objection.severity, objection.state, place_of(objection), unfound_quote(objection)]
    lead = f"{objection.by} objected ({', '.join(filter(None, facts))})"
    title = own_title(objection)
    if not title and objection.quote and objection.quote_found:
        lead += f", quoting “{gist_of(objection.quote, LONGEST_TITLE)}”"
    claim = title or opening_of(objection.text).strip() or objection.title or ""
    return inline(f"{lead}: {claim}{stop_after(claim)} {decision.fate_of(result, objection)}")


def _other_wording(position: Position) -> str:
    return inline(f"{position.seat} is taken to agree, in other words: {position.final}")


def _move(position: Position) -> str:
    if not (position.because or position.unexplained):
        return inline(f"{position.seat} may only have reworded its course. It began with: {position.first}")
    why = f"after {decision.listed(position.because)}" if position.because else "without saying why"
    if not position.changed:
        return inline(f"{position.seat} changed course and back, {why}.")
    return inline(f"{position.seat} changed course {why}. It began with: {position.first}")
