"""A challenge as Markdown: first the answer and the thought that decides it, and then both cases."""

from collections.abc import Iterator

from moot.records import challenge_endings as endings
from moot.records.result import CitedThought, Result
from moot.records.stop import CUT_SHORT
from moot.records.text import count
from moot.report.contest import (
    STANCES,
    comparison,
    excerpt_of,
    glimpse_of,
    in_order,
    is_under_threshold,
    lacks_grounds,
    leading,
    rank_of,
    set_aside,
    text_of_decision,
    turned_out_wrong,
    worth_a_look,
)
from moot.report.coverage import gap_of, grounds_of, warnings_of
from moot.report.markup import bullets, headed, inline, list_of, paragraphs, table

_OTHER_STANCE = {"supports": "conflicts", "conflicts": "supports"}


def as_markdown(result: Result) -> Iterator[str]:
    """All that comes between the title and the evidence."""
    yield from first_screen(result)
    yield headed("## Warnings", bullets(warnings_of(result)))
    yield from both_cases(result, "##")
    yield from other_thoughts(result, "##")
    if any(move.changed for move in result.positions[0].history):
        rows = [[str(each.round), each.position, _figure(each.similarity)] for each in result.exchanges]
        yield headed("## How the challenger moved", table(["Round", "Position", "Similarity"], rows))
    yield _status(result)


def first_screen(result: Result) -> Iterator[str]:
    if result.status == "partial":
        yield f"**This is no verdict.** {_why_partial(result)}"
    yield f"**The challenger says:** {inline(result.exchanges[-1].position)}"
    if result.conditions:
        yield "On these conditions:"
        yield bullets(result.conditions)
    yield comparison(result)
    for thought in leading(result):
        yield from _in_full(thought, result)
    if wrong := ", ".join(each.id for each in turned_out_wrong(result)):
        yield f"**An earlier answer to a similar question turned out wrong:** see {wrong} below."


def both_cases(result: Result, level: str) -> Iterator[str]:
    last = result.exchanges[-1]
    case = paragraphs(last.reply.removeprefix(last.position).strip())
    yield headed(f"{level} The challenger's case", case)
    yield headed(f"{level} The case from your thoughts", _advocates_case(result))


def other_thoughts(result: Result, level: str) -> Iterator[str]:
    """What was recalled or typed, and is not on the first screen."""
    thoughts, shown = in_order(result), leading(result)
    others = [_in_brief(each) for each in thoughts if each.kind == "note" and each not in shown]
    yield headed(f"{level} {'Your other thoughts' if shown else 'Your thoughts'}", list_of(others))
    glimpses = list_of(f"{_label(each)}: {inline(glimpse_of(each))}" for each in worth_a_look(result))
    yield set_aside(result) + (glimpses and f" In case one matters:\n\n{glimpses}")
    for kind, title in (
        ("decision", "Earlier decisions, written by models"),
        ("context", "Reference material"),
    ):
        items = (_in_brief(each) for each in thoughts if each.kind == kind)
        yield headed(f"{level} {title}", list_of(items))


def _why_partial(result: Result) -> str:
    if gap_of(result):
        return inline(grounds_of(result))
    if result.stop_reason in CUT_SHORT or result.stop_reason == endings.UNMEASURED or lacks_grounds(result):
        return result.stop_reason
    return "Part of the run is missing, as the warnings say."


def _in_full(thought: CitedThought, result: Result) -> Iterator[str]:
    if thought.decides:
        lead = "The advocate goes by" if result.status == "partial" else "The thought that decides it is"
    elif thought.contradicts:
        lead = "You also wrote"
    else:
        lead = "A newer thought points the other way:"
    yield f"{lead} {_label(thought)}:"
    yield f"> {inline(excerpt_of(thought).text)}"
    yield " ".join([*rank_of(thought, result), *_remarks(thought)])


def _in_brief(thought: CitedThought) -> str:
    if thought.kind == "decision":
        return f"{_label(thought)}: {inline(text_of_decision(thought))}"
    return " ".join([f"{_label(thought)}: {inline(excerpt_of(thought).text)}", *_remarks(thought)])


def _label(thought: CitedThought) -> str:
    source = None if (thought.source or "").startswith("--") else thought.source
    date = None if thought.date and thought.date in excerpt_of(thought).text else thought.date
    facts = filter(None, [date, source and inline(source), STANCES.get(thought.stance or "")])
    details = ", ".join(facts)
    return f"**{thought.id}**{details and f' ({details})'}"


def _remarks(thought: CitedThought) -> Iterator[str]:
    if thought.quote_found is False:
        yield "*(The advocate's quote is not in it.)*"
    if thought.other_quote and thought.stance:
        yield f"Part of it is {STANCES[_OTHER_STANCE[thought.stance]]}: “{inline(thought.other_quote)}”"


def _advocates_case(result: Result) -> str:
    answer = next((each.answer for each in reversed(result.exchanges) if each.answer), "")
    parts = [paragraphs(result.advocate_case)]
    if answer and answer != result.advocate_case:
        parts += ["In answer to the challenger:", paragraphs(answer)]
    return "\n\n".join(filter(None, parts))


def _status(result: Result) -> str:
    last, sentences = result.exchanges[-1], []
    if result.status == "disagreement" and not last.same_course:
        sentences.append(result.stop_reason)
    if last.similarity is not None and not is_under_threshold(result):
        sentences.append(
            f"Similarity to your thoughts: {last.similarity:.2f}, which is no measure of agreement."
        )
    head = f"**Status: {result.status}**, after {count(len(result.exchanges), 'round')}."
    return " ".join([head, *sentences])


def _figure(similarity: float | None) -> str:
    return "-" if similarity is None else f"{similarity:.2f}"
