"""A run as an architecture decision record, under the headings of MADR."""

import json
from collections.abc import Iterable, Iterator

from moot.judging.sentences import objection_id_of
from moot.protocols import protocol_named, step_named
from moot.records.objections import Objection
from moot.records.result import EARNED, Course, Result
from moot.report import checks, contest, contest_markdown, decision, decision_markdown, drafts, proofs
from moot.report.coverage import grounds_of, receipt_line, warnings_of
from moot.report.dossier import Dossier, how_it_held, linked_runs, signature
from moot.report.lookups import looked_up_lines
from moot.report.markup import bullets, document, headed, inline, paragraphs, titled
from moot.report.movement import position_groups
from moot.report.objections import claim_of, in_full, place_of
from moot.report.request import SHORT_TITLE_CHARS, earlier_tasks, title_of
from moot.report.status import meaning_of
from moot.report.text import after, gist_of, stop_after


def render_adr(dossier: Dossier) -> str:
    if contest.is_contest(dossier.result):
        body = _of_a_challenge(dossier)
    else:
        body = _of_courses(dossier) if dossier.result.courses else _of_any_run(dossier)
    return document([*_opening(dossier), *body, *_sources(dossier)])


def _opening(dossier: Dossier) -> Iterator[str]:
    result, brief = dossier.result, dossier.brief
    # Models only propose: accepting is for the people who commit the record.
    consulted = json.dumps([member.name for member in brief.members]).replace("<", r"\u003c")
    yield f"---\nstatus: proposed\ndate: {result.created_at[:10]}\nconsulted: {consulted}\n---"
    yield f"# {(title := title_of(result.question, SHORT_TITLE_CHARS))}"
    yield from how_it_held(dossier)
    statement = [paragraphs(result.question), paragraphs(brief.context)]
    yield "## Context and Problem Statement"
    yield from statement[1:] if result.courses and brief.context and statement[0] == title else statement
    yield earlier_tasks(brief)
    yield _section("## Decision Drivers", brief.criteria)


def _of_courses(dossier: Dossier) -> Iterator[str]:
    """A debate. An option is a course, and the arguments for the chosen one are its consequences."""
    result, standing = dossier.result, decision.still_standing(dossier.result)
    yield _section(
        "## Considered Options", dossier.brief.options or [each.position for each in result.courses]
    )
    yield "## Decision Outcome"
    yield from _decision(result)
    yield titled("On these conditions", result.conditions)
    yield decision_markdown.trust(result)
    yield titled("Also asked for, and left out above", result.reservations)
    yield from decision_markdown.what_would_settle(result)
    risks = [
        *decision.other_risks(result),
        *(_in_full(each.id, each) for each in standing),
    ]
    yield _consequences(result.rationale, risks)
    yield _section("### Confirmation", _confirmation(result))
    if others := [each for each in result.courses if not each.recommended]:
        yield "## Pros and Cons of the Options"
        yield from (block for course in others for block in _passed_over(result, course))
    yield from _more_information(dossier)


def _passed_over(result: Result, course: Course) -> Iterator[str]:
    """Its holders' own words; or, if they gave it up, how they began and what moved them."""
    yield f"### {inline(course.position, 200)}"
    if seats := decision.seats_on(course):
        is_dissent = decision.chosen_course(result) is not None
        yield f"**{'Dissent** from' if is_dissent else 'Held** by'} {inline(decision.holders(course))}."
    for seat in seats:
        if case := paragraphs(decision.case_of(result, seat)):
            yield from (f"The case that {inline(seat)} makes:" * (len(seats) > 1), case)
    left = [each for each in result.positions if each.seat in course.blind and each.changed]
    began = decision.blind_reasons(result)
    good = [
        after(f"Good, said {each.seat} at first:", gist_of(began[each.seat], 300))
        for each in left
        if began[each.seat]
    ]
    moved = [each for each in result.objections if any(each.id in position.because for position in left)]
    bad = [
        after(f"Bad, says {each.by} ({_labels(each)}):", claim_of(each).title or each.text) for each in moved
    ]
    yield bullets(
        [*good, *dict.fromkeys(bad)] or [f"{each.seat} began with it, and gave it up." for each in left], "*"
    )


def _of_a_challenge(dossier: Dossier) -> Iterator[str]:
    result = dossier.result
    yield _section("## Considered Options", _options(dossier)[0])
    yield "## Decision Outcome"
    if result.status == "disagreement":
        yield "**Nothing was decided.**"
    yield from contest_markdown.first_screen(result)
    if cases := list(filter(None, contest_markdown.both_cases(result, "###"))):
        yield from ("## Pros and Cons of the Options", *cases)
    yield from _more_information(dossier)
    yield from contest_markdown.other_thoughts(result, "###")


def _of_any_run(dossier: Dossier) -> Iterator[str]:
    result = dossier.result
    options, unplaced = _options(dossier)
    # A result from 0.1.0 has no basis, and shows as it did.
    others = {each.id: _in_full(each.id, each) for each in unplaced if each.basis}
    risks = [others.pop(objection_id_of(each), each) for each in result.remaining_risks]
    yield _section("## Considered Options", options) or "## Considered Options\n\nNone were compared."
    yield "## Decision Outcome"
    yield from _decision(result)
    yield titled("On these conditions", result.conditions)
    yield from drafts.drift_of(result, "###")
    yield from checks.as_markdown(result, "###")
    for objection in proofs.proved_in(result):
        place = place_of(objection)
        yield f"### Proved: {inline(objection.title)} ({objection.id}{place and f', at {inline(place)}'})"
        yield from proofs.as_markdown(objection.proof) if objection.proof else ()
    yield _consequences(decision.reasons_of(result), risks)
    yield _section("### Confirmation", _confirmation(result))
    if any(options.values()):
        yield "## Pros and Cons of the Options"
        for option, arguments in options.items():
            yield _section(f"### {inline(option, 200)}", arguments)
    confidence = "" if result.confidence is None else f" Confidence: {result.confidence:.2f}, a heuristic."
    yield from _more_information(dossier, confidence)
    yield _section("### Dissent", result.disagreements)
    yield _section("### Other objections", others.values())
    yield _section(
        "### Basis of the confidence", (f"{e.effect:+.2f} {e.detail}" for e in result.confidence_basis)
    )


def _more_information(dossier: Dossier, ending: str = "") -> Iterator[str]:
    result = dossier.result
    yield "## More Information"
    yield from linked_runs(dossier)
    yield f"From moot {result.kind} `{result.id}`: {result.status} ({meaning_of(result)}).{ending}"


def _sources(dossier: Dossier) -> Iterator[str]:
    result, brief = dossier.result, dossier.brief
    evidence = contest.other_evidence(result) if contest.is_contest(result) else result.evidence
    yield _section(
        "### Evidence", (receipt_line(each, with_reason=not brief.is_from_first_release) for each in evidence)
    )
    yield _section("### Looked up", looked_up_lines(result))
    yield _section("### Warnings", decision.other_warnings(result) if result.courses else warnings_of(result))
    yield from drafts.text_last(result, "###")
    yield signature(dossier)


def _decision(result: Result) -> Iterator[str]:
    upheld = result.status in EARNED
    if not upheld:
        yield f"**Nothing was decided.** The status is {result.status}: {meaning_of(result)}."
    if choice := result.choice or decision.course_not_stated(result):
        yield f'{"Chosen" if upheld else "Leading"} option: "{inline(choice)}"{stop_after(choice)}'
    if protocol_named(result.kind).concludes_with_draft and result.conclusion:
        yield from drafts.text_first(result)
    else:
        yield paragraphs(result.conclusion)
    yield inline(grounds_of(result))


def _consequences(good: list[str], bad: list[str]) -> str:
    reasons = [
        *(after("Good, because:", each) for each in good),
        *(after("Bad, because:", each) for each in bad),
    ]
    return _section("### Consequences", reasons)


def _confirmation(result: Result) -> Iterator[str]:
    if result.audit.auditor:
        yield f"{result.audit.auditor} audited the conclusion and {result.audit.verdict} it."
    yield from (after("Audit finding:", each) for each in result.audit.findings)
    yield from (after("Next:", each) for each in result.next_actions)


def _options(dossier: Dossier) -> tuple[dict[str, list[str]], list[Objection]]:
    """What was said for and against each option or position, and the objections that are against none."""
    groups, result = position_groups(dossier), dossier.result
    arguments: dict[str, dict[str, None]] = {
        option: {} for option in [*dossier.brief.options, *groups.labels]
    }
    for turn in result.rounds:
        group = groups.of.get((turn.seat, turn.round))
        if group is not None and turn.reply and turn.reply.reasoning and step_named(turn.step).argues:
            arguments[groups.labels[group]][
                after(f"Good, says {turn.seat}:", gist_of(turn.reply.reasoning, 600))
            ] = None
    unplaced = []
    for objection in result.objections:
        if (group := groups.of.get((objection.against or "", objection.round - 1))) is not None:
            arguments[groups.labels[group]][_against(objection)] = None
        else:
            unplaced.append(objection)
    return {option: list(said) for option, said in arguments.items()}, unplaced


def _against(objection: Objection) -> str:
    if objection.basis:
        return _in_full(f"Bad, says {objection.by}", objection)
    unfounded = "; its quote was not found" if objection.quote_found is False else ""
    return after(
        f"Bad, says {objection.by} ({objection.severity}, {objection.state}{unfounded}):", objection.text
    )


def _in_full(lead: str, objection: Objection) -> str:
    separator = "\n\n" if "\n" in in_full(objection) else " "
    return after(f"{lead} ({_labels(objection)}):", in_full(objection, separator))


def _labels(objection: Objection) -> str:
    place = place_of(objection)
    return f"{objection.severity}, {objection.state}{place and f', at {place}'}"


def _section(heading: str, items: Iterable[str]) -> str:
    return headed(heading, bullets(items, "*"))
