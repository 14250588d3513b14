"""The text of an answer: enough to act on, for a client that shows its model only that."""

import json
from collections.abc import Iterator

from moot.judging.dissent import own_words, would_settle
from moot.judging.sentences import risks_besides, without_seat_faults
from moot.mcp.findings import ending, labels_of
from moot.mcp.shortening import weight_of
from moot.protocols import protocol_named
from moot.records.objections import Objection
from moot.records.result import Result
from moot.records.resuming import lost_seats
from moot.records.text import count, fence, some_of
from moot.report import checks, contest, decision
from moot.report.coverage import grounds_of, warnings_of
from moot.report.lookups import looked_up_lines
from moot.report.objections import claim_of, place_of
from moot.report.proofs import proved_in, sides_of
from moot.report.status import meaning_of, worth_resuming
from moot.report.text import money, one_line, plain
from moot.support.tokens import clip, tokens_in

CONCLUSION_TOKENS = 800
DECISION_TOKENS = 1200
"""Of a debate's conclusion in the text."""
REASON_TOKENS = 300
LINE_TOKENS = 110
MOST_LINES = 8
PART_TOKENS = 60
"""Of an objection's place, title or remedy."""
OBJECTIONS_TOKENS = 1200
PROOFS_TOKENS = 700


def summary_of(result: Result, *, with_objections: bool = True) -> list[str]:
    """In blocks. The first is the headline."""
    return [plain(block) for block in _blocks(result, with_objections) if block]


def is_decision(result: Result) -> bool:
    return protocol_named(result.kind).seats_vote and result.status != "running"


def _blocks(result: Result, with_objections: bool) -> Iterator[str]:
    if result.status == "running":
        yield f"{result.kind} {result.id}: running, with {count(len(result.rounds), 'turn')} finished."
        return
    stop_reason = contest.stop_reason_of(result)
    yield f"{result.kind} {result.id}: {result.status} ({meaning_of(result)}). {stop_reason}".rstrip()
    yield clipped_line(grounds_of(result), 2 * LINE_TOKENS)
    facts = [f"{count(result.usage.calls, 'call')}, cost {money(result.usage.cost_usd)}."]
    if result.confidence is not None:
        facts.insert(0, f"Confidence {result.confidence:.2f}, a heuristic.")
    if result.choice:
        label = "Choice" if decision.is_earned(result) else "Leading"
        facts.insert(0, f"{label}: {clipped_line(result.choice)}.")
    yield " ".join(facts)
    if result.courses:
        yield decision.why_trust(result)
    yield from _text_or_its_file(result)
    yield from _drift(result)
    yield section(checks.heading_of(result), [f"{each.outcome}: {each.command}" for each in result.checks])
    yield section("On these conditions", result.conditions, REASON_TOKENS)
    yield section("The user's earlier thoughts", contest.as_lines(result))
    yield section("The audit found", result.audit.findings)
    yield section("Questions for the user", result.open_questions)
    if with_objections:
        yield from _proofs(result)
    seats = result.providers.items()
    yield section("Failed", [f"{n}: {p.error.code}. {p.error.message}" for n, p in seats if p.error])
    yield from _of_a_decision(result) if result.courses else [section("Dissent", result.disagreements)]
    if is_decision(result):
        yield section("Why", result.rationale, REASON_TOKENS)
    if with_objections:
        yield _open_objections(result.objections)
    yield section("Warnings", without_seat_faults(warnings_of(result), result))
    yield section("Next", result.next_actions)
    yield section("Looked up", looked_up_lines(result))
    yield section("Conversations", [f"{n}: {p.conversation_url}" for n, p in seats if p.conversation_url])


def _of_a_decision(result: Result) -> Iterator[str]:
    is_dissent = decision.chosen_course(result) is not None
    yield section("Dissent" if is_dissent else decision.dissent_heading(result), own_words(result))
    yield section("What would settle it", would_settle(result))
    yield section("Reservations", result.reservations)
    listed_below = {each.id for each in result.objections if each.state == "open"}
    yield section("Risks", risks_besides(result, listed_below))


def _text_or_its_file(result: Result) -> Iterator[str]:
    output = result.output
    if output and output.path and not output.went_wrong:
        done = "written to" if output.state == "written" else "already in"
        yield clipped_line(f"The final text is {done} {output.path}.", 2 * LINE_TOKENS)
    if output and output.note:
        yield clipped_line(output.note, 4 * LINE_TOKENS)
    if not is_long_and_in_a_file(result):
        yield clip(result.conclusion, DECISION_TOKENS if is_decision(result) else CONCLUSION_TOKENS)


def is_long_and_in_a_file(result: Result) -> bool:
    return bool(result.output and result.output.path) and tokens_in(result.conclusion) > CONCLUSION_TOKENS


def _drift(result: Result) -> Iterator[str]:
    if not (drift := result.drift):
        return
    facts = [
        f"{each.before} {f'became {each.after}' if each.after else 'was dropped'}" for each in drift.facts
    ]
    yield section("Altered or dropped", [clipped_line(each, PART_TOKENS // 2) for each in facts])
    if not drift.diff:
        yield "The text is as you gave it."
    elif is_long_and_in_a_file(result):
        yield f"What changed:\n{fence(clip(drift.diff, CONCLUSION_TOKENS // 2), 'diff')}"


def _proofs(result: Result) -> Iterator[str]:
    """As many as fit whole. A script that is cut could not be run."""
    room = PROOFS_TOKENS
    for objection in proved_in(result):
        title, place = (clipped_line(each, PART_TOKENS) for each in (objection.title, place_of(objection)))
        head = f"Proved: {objection.id}, {title}{place and f' ({place})'}"
        if (proof := objection.proof) and (room := room - tokens_in(proof.script) - 3 * PART_TOKENS) >= 0:
            runs = (
                f"{caption}. {ending(one_line(run.output), PART_TOKENS)}" for caption, run in sides_of(proof)
            )
            yield "\n".join([head, fence(proof.script, "bash"), *runs])
        else:
            yield f"The scripts of {objection.id} and any after it are on the result's pages."
            return


def _open_objections(objections: list[Objection]) -> str:
    """Details give way first, then the lightest objections. Each that is listed keeps its remedy."""
    still_open = sorted(
        (each for each in objections if each.state == "open"), key=lambda each: weight_of(each.to_dict())
    )
    listed = still_open[:MOST_LINES]
    lines = [_objection(each, with_detail=True) for each in listed]
    if tokens_in("\n".join(lines)) > OBJECTIONS_TOKENS:
        lines = [_objection(each, with_detail=False) for each in listed]
    while len(lines) > 1 and tokens_in("\n".join(lines)) > OBJECTIONS_TOKENS:
        lines.pop()
    if len(still_open) > len(lines):
        lines.append(f"- and {len(still_open) - len(lines)} more")
    return "\n".join(["Open objections:", *lines]) if lines else ""


def _objection(objection: Objection, *, with_detail: bool) -> str:
    labels = labels_of(objection, clipped_line(place_of(objection), PART_TOKENS))
    title, detail = claim_of(objection)
    lines = [f"- {labels}: {clipped_line(title, PART_TOKENS) or clipped_line(detail)}"]
    if title and detail and with_detail:
        lines.append(f"  {clipped_line(detail)}")
    if objection.fix:
        lines.append(f"  Fix: {clipped_line(objection.fix, PART_TOKENS)}")
    return "\n".join(lines)


def section(title: str, items: list[str], tokens: int = LINE_TOKENS) -> str:
    lines = [f"- {clipped_line(item, tokens)}" for item in items[:MOST_LINES]]
    if len(items) > MOST_LINES:
        lines.append(f"- and {len(items) - MOST_LINES} more")
    return "\n".join([f"{title}:", *lines]) if items else ""


def clipped_line(text: str, tokens: int = LINE_TOKENS) -> str:
    return clip(one_line(text), tokens)


def what_next(result: Result, shortened: dict[str, int], pages: int) -> str:
    call = f'get_run(id="{result.id}"'
    if result.status == "running":
        return f"The run goes on. Call {call}) to wait for it, or cancel_run to stop it."
    notes = [f"The whole result and transcript: {call}, page=1), of {count(pages, 'page')}."]
    if result.output and result.output.path:
        shortened = {key: page for key, page in shortened.items() if key not in ("conclusion", "drafts")}
    elif "conclusion" in shortened and result.draft_language:
        notes.append(f'Over stdio, {call}, output="FILE") writes the text to a file.')
    if shortened:
        # The note is sent twice, and a debate needs that room. `shortened` has every key.
        named = [f"{key} (page {n})" for key, n in shortened.items()]
        notes.append(f"Shortened here: {some_of(named, 3 if is_decision(result) else len(named))}.")
    if result.open_questions:
        notes.append(
            f'To settle it, repeat this call, files and options too, with follow="{result.id}" and the '
            "user's answers added to context."
        )
    if worth_resuming(result):
        notes.append(f"To continue without repeating finished calls: {call}, resume=true).")
        if lost := lost_seats(result):
            swaps = json.dumps([f"{seat}=SPEC" for seat in lost], ensure_ascii=False)
            notes.append(f"That reads the config and .env again. For another model, add replace={swaps}.")
    return " ".join(notes)
