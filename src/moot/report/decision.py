"""The words for a decision, which every format shares. They are plain text: each format escapes them."""

import re
import shlex
from collections.abc import Sequence

from moot.judging.agreement import folded
from moot.judging.dissent import dissent_of, would_settle
from moot.judging.independence import SAME_MODEL
from moot.judging.sentences import risks_besides
from moot.judging.verdict import is_unanswered
from moot.protocols import step_named
from moot.records.objections import Objection
from moot.records.result import EARNED, Course, Position, Result
from moot.report.coverage import warnings_of

HIGH_FROM, MODERATE_FROM = 0.75, 0.45
LONGEST_REPLY = 400
"""Characters of a reply to an objection, beyond which only its decision is told."""

_DOUBTS = {
    "one model": "every seat is the same model (add another with -m)",
    "one vendor": "the models all have one maker",
    "embedded models": "small embedded models took part",
    "incomplete": "part of the debate is missing",
    "lost seats": "a seat failed",
    "open objections": "a serious objection still stands",
    "accepted objections": "a serious objection was granted and not met",
    "unexplained change": "a seat changed its mind without saying why",
    "open questions": "it turns on something that only you know",
    "audit findings": "the audit found fault with it",
}
REFEREE_UNSURE = "The referee could not tell"


def is_earned(result: Result) -> bool:
    return result.status in EARNED


def chosen_course(result: Result) -> Course | None:
    return next((each for each in result.courses if each.recommended), None)


def recommended(result: Result) -> str:
    return chosen.position if (chosen := chosen_course(result)) else ""


def course_not_stated(result: Result) -> str:
    """The recommended course, unless a choice or the conclusion's first clause already gives it."""
    course = recommended(result)
    is_stated = re.match(rf"{re.escape(course.rstrip('.'))}([,.:;](\s|$)|\n|$)", result.conclusion, re.I)
    return "" if result.choice or is_stated else course


def reasons_of(result: Result) -> list[str]:
    """A run that stopped before its audit keeps the chair's reasons, but has no conclusion for them."""
    return result.rationale if result.conclusion else []


def blind_reasons(result: Result) -> dict[str, str]:
    """By seat: the reasons that it gave before it saw any other answer."""
    return {
        turn.seat: turn.reply.reasoning
        for turn in result.rounds
        if turn.reply and not turn.round and step_named(turn.step).argues
    }


def in_other_words(result: Result) -> list[Position]:
    """Those that count for the recommended course, though they word it differently."""
    chosen = chosen_course(result)
    return [
        each
        for each in result.positions
        if chosen and each.seat in chosen.seats and folded(each.final) != folded(chosen.position)
    ]


def level_of(confidence: float) -> str:
    return "high" if confidence >= HIGH_FROM else "moderate" if confidence >= MODERATE_FROM else "low"


def why_trust(result: Result) -> str:
    """The vote, and all that lowered the confidence, in one sentence."""
    lowered = [each.factor for each in result.confidence_basis]
    doubts = {factor: _DOUBTS[factor] for factor in lowered if factor in _DOUBTS}
    if result.audit.verdict != "upheld":
        doubts["audit findings"] = "the audit rejected it" if result.audit.verdict else "nobody audited it"
    chosen = chosen_course(result)
    if "blind vote" not in lowered:
        return "The debate ended before anyone could conclude it."
    if not chosen:
        return "The chair found no course that it could recommend."
    if not chosen.seats:
        return "The chair recommends a course that no seat was found to hold."
    return f"{_vote(result, chosen)}{f', but {listed([*doubts.values()])}' if doubts else ''}."


def _vote(result: Result, chosen: Course) -> str:
    seats, began = panel_size(result), len(chosen.blind)
    kept = sum(seat in chosen.blind for seat in chosen.seats)
    late = len(chosen.seats) - kept
    if not began:
        return f"{late} of {seats} seats ended on this, and none of them began with it"
    who = f"{began} of {seats}" if began < seats else "Both" if seats == 2 else f"All {seats}"
    later = [f"{kept or 'none'} kept to it"] * (kept < began) + [f"{late} came round to it"] * (late > 0)
    return listed([f"{who} seats chose this independently", *later])


def why_no_consensus(result: Result) -> str:
    """For the status `decision`."""
    reasons = {
        "the chair had to choose between the seats": dissent_in(result),
        "a serious objection still stands": still_standing(result),
        "a seat's condition was left out": result.reservations,
    }
    return (
        listed([reason for reason, holds in reasons.items() if holds]) or "not every seat was found to agree"
    )


def panel_size(result: Result) -> int:
    return len({turn.seat for turn in result.rounds if step_named(turn.step).sets_position})


def dissent_in(result: Result) -> list[Course]:
    """The other courses that seats ended on."""
    return [each for each in result.courses if seats_on(each) and not each.recommended]


def seats_on(course: Course) -> list[str]:
    return [*course.seats, *course.unfinished]


def dissent_heading(result: Result) -> str:
    """With nothing recommended, there is nothing to disagree with."""
    return "Who disagrees" if chosen_course(result) else "Where the seats ended"


def holders(course: Course) -> str:
    """Such as "a and b", with what a reader must know before taking it for dissent."""
    names = listed([*course.seats, *(f"{seat} (which did not finish)" for seat in course.unfinished)])
    doubt = " (whose advice may be the same in other words; the referee could not tell)"
    return names + doubt * course.unsure


def case_of(result: Result, seat: str) -> str:
    """A dissenter's reasons, in its own words."""
    position = next(each for each in result.positions if each.seat == seat)
    return dissent_of(result, position).removeprefix(f"{seat}: {position.final}").removeprefix(" — ")


def what_would_settle(result: Result) -> list[str]:
    """The chair's word on a split, then the questions for the user."""
    return [*would_settle(result), *result.open_questions]


def answering_command(result: Result) -> str:
    """A stored run holds no permission to look or run, so the command gives it again."""
    repo = f" --repo {shlex.quote(result.repo)}" if result.repo else ""
    answer = "your answers" if len(result.open_questions) > 1 else "your answer"
    run = " --run" * result.scripts_allowed
    return f'moot {result.kind} --follow {result.id}{repo}{run} --context "{answer}"'


def still_standing(result: Result) -> list[Objection]:
    """The serious objections that nothing has met."""
    return [each for each in result.objections if is_unanswered(each, "high")]


def other_risks(result: Result) -> list[str]:
    """Without those that only repeat an objection that still stands."""
    ids = {each.id for each in still_standing(result)}
    return risks_besides(result, ids)


def other_warnings(result: Result) -> list[str]:
    """Without those that `why_trust` and `holders` have said."""
    said_unsure = any(each.unsure for each in dissent_in(result))
    said_alike = any(each.factor == "one model" for each in result.confidence_basis)
    return [
        each
        for each in warnings_of(result)
        if not (said_alike and each == SAME_MODEL) and not (said_unsure and each.startswith(REFEREE_UNSURE))
    ]


def fate_of(result: Result, objection: Objection) -> str:
    """Such as "b agreed.". A short reply comes with what the seat did, which its words may belie."""
    target = objection.against or "its target"
    if objection.state == "withdrawn":
        heard = f" after hearing {target}" * (len(objection.remarks) > 1)
        return f"{objection.by} took it back{heard}."
    if objection.state == "open":
        return f"{target} has not met it."
    reply = next((each.text for each in reversed(objection.remarks) if each.by == target), "")
    if 0 < len(reply) <= LONGEST_REPLY and "\n" not in reply:
        moves = [move for each in result.positions if each.seat == target for move in each.history]
        stayed = not any(move.changed for move in moves)
        return f"{target} {'kept its course, and ' * stayed}replied: {reply}"
    return f"{target} {'agreed' if objection.state == 'accepted' else 'did not give way'}."


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
