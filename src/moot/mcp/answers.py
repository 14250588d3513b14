"""What a tool answers: data and a readable text, together under 6,000 tokens."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from moot.mcp.pages import first_pages, paginate
from moot.mcp.shortening import (
    DECISION,
    ROOMS,
    WHILE_RUNNING,
    Data,
    blocks_within,
    ever_shorter,
    outline_of,
    weight_of,
    with_room_used,
    within,
)
from moot.protocols import protocol_named
from moot.records.errors import UsageError
from moot.records.evidence import Recalled
from moot.records.result import Objection, Plan, Result
from moot.records.resuming import lost_seats
from moot.records.text import count, fence, some_of
from moot.report import checks, contest, decision
from moot.report.coverage import grounds_of, warnings_of
from moot.report.lookups import by_seat
from moot.report.objections import claim_of, place_of, unfound_quote, unproved
from moot.report.plan import render_plan
from moot.report.proofs import proved_in, sides_of
from moot.report.status import meaning_of, worth_resuming
from moot.report.text import money, one_line, plain
from moot.support.tokens import clip, tokens_in

ANSWER_TOKENS = 5800
TEXT_TOKENS = 1800
LEAST_TEXT_TOKENS = 250
BESIDE_DECISION_TOKENS = 250
"""Kept from the text for the dissent, the warnings and the failures in the data."""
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
RECALLED_TOKENS = 2700


@dataclass(frozen=True)
class Answer:
    data: Data
    text: str


def of_result(result: Result, *, browser: bool = False) -> Answer:
    whole = result.to_dict()
    pages = paginate(whole)
    starts = first_pages(pages)
    whole["rounds"] = [outline_of(turn) for turn in whole["rounds"]]
    if browser:
        whole |= {f"{name}ConversationUrl": each.conversation_url for name, each in result.providers.items()}
    blocks = [plain(block) for block in _summary(result) if block]
    text = "\n\n".join(blocks)

    def answer_with(data: Data, summary: str) -> Answer:
        shortened = {key: page for key, page in starts.items() if data[key] != whole[key]}
        note = _what_next(result, shortened, len(pages))
        added = {"shortened": shortened, "pages": len(pages), "note": note}
        return Answer(data | added, f"{summary}\n\n{note}")

    summary = clip(text, TEXT_TOKENS)
    rooms = WHILE_RUNNING if result.status == "running" else ROOMS
    if _is_long_and_in_a_file(result):
        rooms = [room._replace(conclusion=0, turn_text=min(room.turn_text, 40)) for room in rooms]
    for data in ever_shorter(whole, rooms, every_turn=browser):
        answer = answer_with(data, summary)
        fits = within(answer.data, ANSWER_TOKENS - tokens_in([answer.text]))
        if fits or _is_decision(result):
            break
    if not _is_decision(result) or (fits and summary == text and not answer.data["shortened"]):
        return answer

    least = next(ever_shorter(whole, ROOMS[-1:], every_turn=browser))
    # The text repeats the decision, so it gives way where that lets the data hold all of it.
    spare = _tokens_left(answer_with(least | {key: whole[key] for key in DECISION}, ""))
    conclusion = plain(clip(result.conclusion, DECISION_TOKENS))
    wanted = max(spare - BESIDE_DECISION_TOKENS, tokens_in([conclusion]) + LEAST_TEXT_TOKENS)
    for_text = min(wanted, spare, TEXT_TOKENS) if spare >= LEAST_TEXT_TOKENS else DECISION_TOKENS
    summary = blocks_within(blocks, for_text, last_to_give=conclusion)
    left = _tokens_left(answer_with(least, summary))
    return answer_with(with_room_used(least, whole, left, every_turn=browser), summary)


def _is_decision(result: Result) -> bool:
    return protocol_named(result.kind).seats_vote and result.status != "running"


def _tokens_left(answer: Answer) -> int:
    return ANSWER_TOKENS - tokens_in([answer.text]) - tokens_in(answer.data)


def of_page(result: Result, number: int) -> Answer:
    pages = paginate(result.to_dict())
    if number > len(pages):
        raise UsageError(f"page: this run has {count(len(pages), 'page')}. Ask for 1 to {len(pages)}.")
    entries, following = pages[number - 1], number + 1 if number < len(pages) else None
    blocks = [f"Run {result.id} ({result.status}), page {number} of {len(pages)}."]
    blocks += [f"## {each['key']} {each['about']}".rstrip() + f"\n{each['text']}" for each in entries]
    if following:
        blocks.append(f'Next: get_run(id="{result.id}", page={following}).')
    data = {"id": result.id, "status": result.status, "page": number, "pages": len(pages)}
    return Answer(data | {"nextPage": following, "entries": entries}, plain("\n\n".join(blocks)))


def of_plan(plan: Plan) -> Answer:
    whole, text = plan.to_dict(), clip(plain(render_plan(plan)), TEXT_TOKENS)
    for data in ever_shorter(whole, ROOMS):
        if within(data, ANSWER_TOKENS - tokens_in([text])):
            break
    return Answer(data | {"shortened": [key for key in whole if data[key] != whole[key]]}, text)


def of_recalled(recalled: Recalled) -> Answer:
    whole = {"results": [thought.to_dict() for thought in recalled.thoughts], "warnings": recalled.warnings}
    for data in ever_shorter(whole, ROOMS):
        if within(data, RECALLED_TOKENS):
            break
    if (shown := len(data["results"])) < len(recalled.thoughts):
        data["warnings"].append(f"Only the best {shown} of {len(recalled.thoughts)} fit. Narrow the query.")
    blocks = [
        " ".join(filter(None, [f"[{each['kind']} {each['id']}]", each["date"], each["source"]]))
        + f"\n{each['text']}"
        for each in data["results"]
    ]
    return Answer(data, plain("\n\n".join([*(blocks or ["Nothing related was found."]), *data["warnings"]])))


def _summary(result: Result) -> Iterator[str]:
    """Enough to act on, for a client that shows its model only the text."""
    if result.status == "running":
        yield f"{result.kind} {result.id}: running, with {count(len(result.rounds), 'turn')} finished."
        return
    stop_reason = contest.stop_reason_of(result)
    yield f"{result.kind} {result.id}: {result.status} ({meaning_of(result)}). {stop_reason}".rstrip()
    yield _line(grounds_of(result), 2 * LINE_TOKENS)
    facts = [f"{count(result.usage.calls, 'call')}, cost {money(result.usage.cost_usd)}."]
    if result.confidence is not None:
        facts.insert(0, f"Confidence {result.confidence:.2f}, a heuristic.")
    if result.choice:
        facts.insert(0, f"{'Choice' if decision.is_earned(result) else 'Leading'}: {_line(result.choice)}.")
    yield " ".join(facts)
    if result.courses:
        yield decision.why_trust(result)
    yield from _text_or_its_file(result)
    yield from _drift(result)
    yield _section(checks.heading_of(result), [f"{each.outcome}: {each.command}" for each in result.checks])
    yield _section("On these conditions", result.conditions, REASON_TOKENS)
    yield _section("The user's earlier thoughts", contest.as_lines(result))
    yield _section("The audit found", result.audit.findings)
    yield _section("Questions for the user", result.open_questions)
    yield from _proofs(result)
    seats = result.providers.items()
    yield _section("Failed", [f"{n}: {p.error.code}. {p.error.message}" for n, p in seats if p.error])
    yield from _of_a_decision(result) if result.courses else [_section("Dissent", result.disagreements)]
    if _is_decision(result):
        yield _section("Why", result.rationale, REASON_TOKENS)
    yield _open_objections(result.objections)
    told = [p.error.message for _, p in seats if p.error]
    yield _section("Warnings", [each for each in warnings_of(result) if not each.endswith(tuple(told))])
    yield _section("Next", result.next_actions)
    yield _section("Looked up", [f"{seat}: {what}" for seat, what in by_seat(result).items()])
    yield _section("Conversations", [f"{n}: {p.conversation_url}" for n, p in seats if p.conversation_url])


def _of_a_decision(result: Result) -> Iterator[str]:
    own_words = list(filter(None, (decision.dissent_of(result, each) for each in result.positions)))
    is_dissent = any(each.recommended for each in result.courses)
    yield _section("Dissent" if is_dissent else decision.dissent_heading(result), own_words)
    yield _section("What would settle it", [each for each in result.disagreements if each not in own_words])
    yield _section("Reservations", result.reservations)
    listed_below = {each.id for each in result.objections if each.state == "open"}
    yield _section(
        "Risks", [each for each in result.remaining_risks if each.partition(" ")[0] not in listed_below]
    )


def _text_or_its_file(result: Result) -> Iterator[str]:
    output = result.output
    if output and output.path and not output.went_wrong:
        done = "written to" if output.state == "written" else "already in"
        yield _line(f"The final text is {done} {output.path}.", 2 * LINE_TOKENS)
    if output and output.note:
        yield _line(output.note, 4 * LINE_TOKENS)
    if not _is_long_and_in_a_file(result):
        yield clip(result.conclusion, DECISION_TOKENS if _is_decision(result) else CONCLUSION_TOKENS)


def _is_long_and_in_a_file(result: Result) -> bool:
    return bool(result.output and result.output.path) and tokens_in(result.conclusion) > CONCLUSION_TOKENS


def _drift(result: Result) -> Iterator[str]:
    if not (drift := result.drift):
        return
    facts = [
        f"{each.before} {f'became {each.after}' if each.after else 'was dropped'}" for each in drift.facts
    ]
    yield _section("Altered or dropped", [_line(each, PART_TOKENS // 2) for each in facts])
    if not drift.diff:
        yield "The text is as you gave it."
    elif _is_long_and_in_a_file(result):
        yield f"What changed:\n{fence(clip(drift.diff, CONCLUSION_TOKENS // 2), 'diff')}"


def _proofs(result: Result) -> Iterator[str]:
    """As many as fit whole. A script that is cut could not be run."""
    room = PROOFS_TOKENS
    for objection in proved_in(result):
        title, place = (_line(each, PART_TOKENS) for each in (objection.title, place_of(objection)))
        head = f"Proved: {objection.id}, {title}{place and f' ({place})'}"
        if (proof := objection.proof) and (room := room - tokens_in(proof.script) - 3 * PART_TOKENS) >= 0:
            runs = (f"{caption}. {_ending(run.output)}" for caption, run in sides_of(proof))
            yield "\n".join([head, fence(proof.script, "bash"), *runs])
        else:
            yield f"The scripts of {objection.id} and any after it are on the result's pages."
            return


def _ending(output: str) -> str:
    """A script prints what it found last."""
    whole = one_line(output)
    end = whole[-300:]
    while tokens_in(end) > PART_TOKENS:
        end = end[5:]
    return end if end == whole else f"…{end}"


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
    place = _line(place_of(objection), PART_TOKENS)
    labels = [objection.id, objection.severity, objection.basis, place, unfound_quote(objection)]
    title, detail = claim_of(objection)
    head = ", ".join(filter(None, [*labels, unproved(objection)]))
    lines = [f"- {head}: {_line(title, PART_TOKENS) or _line(detail)}"]
    if title and detail and with_detail:
        lines.append(f"  {_line(detail)}")
    if objection.fix:
        lines.append(f"  Fix: {_line(objection.fix, PART_TOKENS)}")
    return "\n".join(lines)


def _section(title: str, items: list[str], tokens: int = LINE_TOKENS) -> str:
    lines = [f"- {_line(item, tokens)}" for item in items[:MOST_LINES]]
    if len(items) > MOST_LINES:
        lines.append(f"- and {len(items) - MOST_LINES} more")
    return "\n".join([f"{title}:", *lines]) if items else ""


def _line(text: str, tokens: int = LINE_TOKENS) -> str:
    return clip(one_line(text), tokens)


def _what_next(result: Result, shortened: dict[str, int], pages: int) -> str:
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
        notes.append(f"Shortened here: {some_of(named, 3 if _is_decision(result) else len(named))}.")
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
