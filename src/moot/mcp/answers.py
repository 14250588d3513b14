"""What a tool answers: data and a readable text, together under 6,000 tokens."""

from moot.mcp.pages import first_pages, outline_and_pages, paginate
from moot.mcp.reviews import of_review
from moot.mcp.shortening import (
    ANSWER_TOKENS,
    DECISION,
    ROOMS,
    WHILE_RUNNING,
    Answer,
    Data,
    blocks_within,
    ever_shorter,
    tokens_left,
    with_room_used,
    within,
)
from moot.mcp.summary import (
    DECISION_TOKENS,
    clipped_line,
    is_decision,
    is_long_and_in_a_file,
    summary_of,
    what_next,
)
from moot.protocols import protocol_named
from moot.records.errors import UsageError
from moot.records.evidence import Recalled
from moot.records.plan import Plan
from moot.records.result import Result
from moot.records.severity import Severity
from moot.records.text import count
from moot.report.plan import render_plan
from moot.report.text import plain
from moot.store.history import Page
from moot.support.tokens import clip, tokens_in

TEXT_TOKENS = 1800
LEAST_TEXT_TOKENS = 250
BESIDE_DECISION_TOKENS = 250
"""Kept from the text for the dissent, the warnings and the failures in the data."""
RECALLED_TOKENS = 2700
LISTED_TOKENS = 50
"""Of a listed run's question, and of its conclusion."""


def of_result(result: Result, *, browser: bool = False, gate: Severity | None = None) -> Answer:
    """`gate` is a review's `fail_on`, which its result does not hold."""
    if protocol_named(result.kind).judges_evidence and result.status != "running":
        return of_review(result, gate)
    whole, pages = outline_and_pages(result)
    starts = first_pages(pages)
    if browser:
        whole |= {f"{name}ConversationUrl": each.conversation_url for name, each in result.providers.items()}
    blocks = summary_of(result)
    text = "\n\n".join(blocks)

    def answer_with(data: Data, summary: str) -> Answer:
        shortened = {key: page for key, page in starts.items() if data[key] != whole[key]}
        note = what_next(result, shortened, len(pages))
        added = {"shortened": shortened, "pages": len(pages), "note": note}
        return Answer(data | added, f"{summary}\n\n{note}")

    summary = clip(text, TEXT_TOKENS)
    rooms = WHILE_RUNNING if result.status == "running" else ROOMS
    if is_long_and_in_a_file(result):
        rooms = [room._replace(conclusion=0, turn_text=min(room.turn_text, 40)) for room in rooms]
    for data in ever_shorter(whole, rooms, every_turn=browser):
        answer = answer_with(data, summary)
        fits = within(answer.data, ANSWER_TOKENS - tokens_in([answer.text]))
        if fits or is_decision(result):
            break
    if not is_decision(result) or (fits and summary == text and not answer.data["shortened"]):
        return answer

    least = next(ever_shorter(whole, ROOMS[-1:], every_turn=browser))
    # The text repeats the decision, so it gives way where that lets the data hold all of it.
    spare = tokens_left(answer_with(least | {key: whole[key] for key in DECISION}, ""))
    conclusion = plain(clip(result.conclusion, DECISION_TOKENS))
    # A seat's error matters more than a second copy of the conclusion.
    repeated = 0 if any(each.error for each in result.providers.values()) else tokens_in([conclusion])
    wanted = max(spare - BESIDE_DECISION_TOKENS, repeated + LEAST_TEXT_TOKENS)
    for_text = min(wanted, spare, TEXT_TOKENS) if spare >= LEAST_TEXT_TOKENS else DECISION_TOKENS
    summary = blocks_within(blocks, for_text, last_to_give=conclusion)
    left = tokens_left(answer_with(least, summary))
    return answer_with(with_room_used(least, whole, left, every_turn=browser), summary)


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


def of_runs(found: Page) -> Answer:
    runs = [
        {"id": each.id, "kind": each.kind, "status": each.status, "createdAt": each.created_at}
        | {"follows": each.follows, "question": clipped_line(each.question, LISTED_TOKENS)}
        | {"conclusion": clipped_line(each.conclusion, LISTED_TOKENS)}
        for each in found.runs
    ]
    lines = [
        f"{each['id']} {each['kind']}, {each['status']}, {each['createdAt']}"
        + (f", follows {each['follows']}" if each["follows"] else "")
        + f": {each['question']}\n  {each['conclusion']}".rstrip()
        for each in runs
    ]
    more = ["Older runs are left out. The user can see them with `moot list`."] * bool(found.older)
    return Answer(
        {"runs": runs, "more": bool(found.older)}, "\n".join([*(lines or ["No run was found."]), *more])
    )
