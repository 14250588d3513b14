"""A result as Markdown: the conclusion, status, confidence and dissent first."""

from collections.abc import Iterable, Iterator

from moot.protocols import protocol_named, step_named
from moot.records.evidence import Receipt
from moot.records.result import Objection, Plan, Position, Result, SinceLast
from moot.records.resuming import lost_seats, replace_flags, resume_command
from moot.records.stop import CUT_SHORT
from moot.records.text import count
from moot.records.turn import Usage
from moot.report import checks, contest, decision, decision_markdown, drafts, proofs
from moot.report.coverage import gap_of, gaps_first, grounds_of, receipt_line, warnings_of
from moot.report.lookups import by_seat
from moot.report.markup import code_block, code_span, inline, paragraphs, table
from moot.report.objections import (
    basis_of,
    claim_of,
    dismissal_of,
    place_of,
    rule_of,
    standing_of,
    unfound_quote,
)
from moot.report.remarks import Said, remarks_on
from moot.report.text import money

MEANINGS = {
    "consensus": "every seat ended on the same position, and the audit upheld the conclusion",
    "decision": "no consensus; the chair picked a course, and the audit upheld it",
    "disagreement": "no course was both picked and upheld",
    "passed": "no blocking issue was found, which is not proof that there is none",
    "unresolved": "issues are still open",
    "partial": "part of the run is missing, so this is no verdict",
    "failed": "there is no usable answer",
    "running": "not finished",
    "interrupted": "not finished",
    "cancelled": "not finished",
}
MOST_RECEIPTS_SHOWN = 12


def meaning_of(result: Result) -> str:
    if meaning := contest.meaning_of(result):
        return meaning
    if result.status == "decision" and result.courses and not result.disagreements:
        return "the seats share a course, with a reservation or a risk, and the audit upheld it"
    return protocol_named(result.kind).meanings.get(result.status, MEANINGS[result.status])


def worth_resuming(result: Result) -> bool:
    """Not when a run is partial only because text was cut: a resume would see the same text."""
    if result.status == "partial":
        failed = (turn.error and not step_named(turn.step).spares_the_seat for turn in result.rounds)
        return result.stop_reason in CUT_SHORT or any(failed)
    return result.status in ("failed", "interrupted", "cancelled")


def render_result(result: Result) -> str:
    blocks = _contest(result) if contest.is_contest(result) else _blocks(result)
    return "\n\n".join(block for block in blocks if block) + "\n"


def _contest(result: Result) -> Iterator[str]:
    yield f"# {inline(result.question, 300)}"
    yield from contest.as_markdown(result)
    yield _list("Looked up", [f"{seat}: {what}" for seat, what in by_seat(result).items()])
    yield _evidence(contest.other_evidence(result))
    yield from _footer(result)


def _decision_blocks(result: Result) -> Iterator[str]:
    yield from decision_markdown.first_screen(result)
    yield _list("Warnings", decision.other_warnings(result))
    yield _list("Why", result.rationale)
    risks, standing = _bullets(decision.other_risks(result)), decision.still_standing(result)
    if risks or standing:
        yield from ("## Risks", risks, *(_objection(each, with_target=True) for each in standing))
    yield _list("Next", result.next_actions)
    yield from decision_markdown.other_side(result)
    yield "## How it was argued"
    yield decision_markdown.ending(result)
    yield decision_markdown.argument(result)
    met = (each for each in result.objections if each.severity == "high" and each not in standing)
    yield from (_objection(each, with_target=True) for each in met)
    yield _list("Looked up", [f"{seat}: {what}" for seat, what in by_seat(result).items()])
    yield _evidence(result.evidence)
    yield from _footer(result)


def _blocks(result: Result) -> Iterator[str]:
    protocol = protocol_named(result.kind)
    yield f"# {inline(result.question, 300)}"
    if result.courses:  # A result from before there were any shows as it did.
        yield from _decision_blocks(result)
        return
    grounds, gap = inline(grounds_of(result)), gap_of(result)
    if gap and gap not in result.conclusion:  # Before a choice that would otherwise read as settled.
        yield f"**This is no verdict.** {grounds}"
        grounds = ""
    if result.choice:
        yield f"**Choice: {inline(result.choice)}**"
    if protocol.concludes_with_draft and result.conclusion:
        yield from drafts.text_first(result)
    else:
        yield paragraphs(result.conclusion)
    facts = [f"**Status: {result.status}** ({meaning_of(result)}). {result.stop_reason}"]
    if grounds:
        facts.append(grounds)
    if result.confidence is not None:
        facts.append(f"**Confidence: {result.confidence:.2f}** (a heuristic; its basis is below)")
    yield "\n".join(f"- {fact}" for fact in facts)
    yield from checks.as_markdown(result, "##")
    if proved := proofs.proved_in(result):
        yield "## Proved"
        yield from (_objection(each, protocol.seats_vote, result.since_last) for each in proved)
    yield _list("Dissent", result.disagreements)
    yield _list("Warnings", warnings_of(result))
    yield from drafts.drift_of(result, "##")
    yield _list("Why", result.rationale)
    yield _list("Agreed", result.agreements)
    if protocol.seats_vote:
        yield _list("Remaining risks", result.remaining_risks)
    yield _list("Next", result.next_actions)
    yield from _thoughts(result)
    if protocol.seats_vote and result.positions:
        yield "## Positions"
        yield table(
            ["Seat", "Blind", "Final", "Changed"],
            [[each.seat, each.first, each.final, change_of(each)] for each in result.positions],
        )
    if others := [each for each in result.objections if each not in proved]:
        yield "## Other objections" if proved else "## Objections"
        yield from (_objection(each, protocol.seats_vote, result.since_last) for each in others)
    yield from drafts.revisions_of(result)
    if result.audit.auditor:
        yield f"## Audit\n\n{inline(result.audit.auditor)} {result.audit.verdict} the conclusion."
        yield _bullets(result.audit.findings)
    if result.confidence_basis:
        yield "## Basis of the confidence"
        yield "\n".join(f"- `{each.effect:+.2f}` {inline(each.detail)}" for each in result.confidence_basis)
    yield _list("Looked up", [f"{seat}: {what}" for seat, what in by_seat(result).items()])
    yield _evidence(result.evidence)
    yield from _footer(result)
    yield from drafts.text_last(result, "##")


def change_of(position: Position) -> str:
    if not position.counted:
        return "no final answer; not counted"
    if not position.changed:
        return "and back, naming no objection" if position.unexplained else "no"
    return f"yes, after {', '.join(position.because)}" if position.because else "yes, naming no objection"


def _objection(objection: Objection, with_target: bool, since_last: SinceLast | None = None) -> str:
    head = f"**{objection.id}, {objection.severity}, {standing_of(objection, since_last)}**"
    if place := place_of(objection):
        head += f" at {inline(place)}"
    head += f" ({inline(', '.join(objection.raised_by))}"
    head += f" against {inline(objection.against)})" if with_target and objection.against else ")"
    title, detail = map(inline, claim_of(objection))
    parts = [f"{head}: **{title}**", detail] if title else [f"{head}: {detail}"]
    if objection.excerpt:
        parts.append(code_block(objection.excerpt))
    elif objection.quote:
        unfound = unfound_quote(objection)
        parts.append(f"> {inline(objection.quote)}{unfound and f' *({unfound})*'}")
    if objection.proof:
        parts += proofs.as_markdown(objection.proof)
    items = [inline(each) for each in (dismissal_of(objection), rule_of(objection)) if each]
    if objection.fix and "\n" in objection.fix.strip():
        parts += ["**Fix:**", paragraphs(objection.fix)]
    elif objection.fix:
        items.append(f"**Fix:** {inline(objection.fix)}")
    if basis := basis_of(objection):
        items.append(f"**Basis:** {inline(basis)}.")
    items += map(_remark, remarks_on(objection))
    parts.append("\n".join(f"- {item}" for item in items))
    return "\n\n".join(part for part in parts if part)


def _remark(said: Said) -> str:
    lines = [inline(f"{said.by} {said.verb}: {said.text}".removesuffix(": "))]
    if said.caveat:
        lines[0] += f" *({said.caveat})*"
    if said.quote:
        lines.append(f"  - Quoting {code_span(said.quote)}")
    return "\n".join(lines)


def _thoughts(result: Result) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for thought in (each for each in result.thoughts if not each.aside):
        title = {
            "supports": "Your thoughts that support it",
            "conflicts": "Your thoughts that conflict with it",
            "note": "Your other related thoughts",
            "decision": "Earlier decisions, written by models",
            "context": "Reference material",
        }[thought.stance or thought.kind]
        origin = ", ".join(filter(None, [thought.id, thought.date or "undated", thought.source]))
        unchecked = " (the advocate's quote was not found)" if thought.quote_found is False else ""
        groups.setdefault(title, []).append(f"{origin}: {' '.join(thought.text.split())[:400]}{unchecked}")
    yield from (_list(title, items) for title, items in groups.items())
    if result.exchanges:
        yield "## Rounds"
        yield table(
            ["Round", "Challenger's position", "Similarity", "Agreed"],
            [
                [
                    str(each.round),
                    each.position,
                    "-" if each.similarity is None else f"{each.similarity:.2f}",
                    "yes" if each.agreed else "no",
                ]
                for each in result.exchanges
            ],
        )


def _evidence(receipts: list[Receipt]) -> str:
    shown = gaps_first(receipts)[:MOST_RECEIPTS_SHOWN]
    lines = list(map(receipt_line, shown))
    if len(receipts) > len(shown):
        lines.append(f"and {len(receipts) - len(shown)} more, which --json lists")
    return _list("Evidence", lines)


def _footer(result: Result) -> Iterator[str]:
    if result.usage.calls:
        yield "## Seats"
        yield _usage_table(
            "Outcome",
            [
                (
                    name,
                    each.error.code if each.error else "ok" if each.completed else "unfinished",
                    each.usage,
                )
                for name, each in result.providers.items()
            ],
        )
    urls = [
        f"{name}: {each.conversation_url}" for name, each in result.providers.items() if each.conversation_url
    ]
    yield _bullets(urls)
    facts = [count(result.usage.calls, "call"), f"{result.duration_ms / 1000:.1f} s"]
    if result.usage.calls:
        facts.append(f"estimated cost: {money(result.usage.cost_usd)}")
    yield f"Run `{result.id}`: {', '.join(facts)}." + (
        f" It follows `{result.follows}`." if result.follows else ""
    )
    if worth_resuming(result):
        yield f"To continue without repeating finished calls: {code_span(resume_command(result))}"
        if lost := lost_seats(result):
            flags = code_span(replace_flags(lost))
            yield f"First mend the key or the config of what failed. Or, for another model, add {flags}."


def render_plan(plan: Plan) -> str:
    every_round = f" if all {plan.rounds} rounds are used" if plan.rounds > 1 else ""
    blocks = [
        f"# Dry run: {inline(plan.question, 300)}",
        _usage_table("Roles", [(each.seat, ", ".join(each.roles), each.usage) for each in plan.seats]),
        f"About {count(plan.usage.calls, 'call')}{every_round}. "
        f"Estimated cost: {money(plan.usage.cost_usd)}. No model was called.",
        _list(
            "Chat sites",
            [
                f"{each.seat}: about {count(each.messages, 'message')}, in {count(each.chats, 'new chat')}"
                for each in plan.seats
                if each.messages and each.chats
            ],
        ),
        _evidence(plan.evidence),
        _list("Warnings", plan.warnings),
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def _usage_table(heading: str, rows: list[tuple[str, str, Usage]]) -> str:
    def tokens(number: int | None) -> str:
        return "unknown" if number is None else f"{number:,}"

    return table(
        ["Seat", heading, "Calls", "Tokens in", "Tokens out", "Cost"],
        [
            [
                name,
                note,
                str(usage.calls),
                tokens(usage.input_tokens),
                tokens(usage.output_tokens),
                money(usage.cost_usd),
            ]
            for name, note, usage in rows
        ],
    )


def _list(title: str, items: list[str]) -> str:
    return f"## {title}\n\n{_bullets(items)}" if items else ""


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {inline(item)}" for item in items)
