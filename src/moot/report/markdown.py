"""A result as Markdown: the conclusion, status, confidence and dissent first."""

from collections.abc import Iterable, Iterator

from moot.protocols import protocol_named
from moot.records.result import Position, Result
from moot.report import checks, contest, contest_markdown, decision, decision_markdown, drafts, proofs
from moot.report.coverage import gap_of, grounds_of, warnings_of
from moot.report.footer import evidence_section, footer
from moot.report.lookups import looked_up_lines
from moot.report.markup import bullets, document, inline, paragraphs, section, table
from moot.report.objection_markdown import fixed_section, index_of, render_objection
from moot.report.request import title_of
from moot.report.status import meaning_of


def render_result(result: Result, notices: Iterable[str] = (), asked: Iterable[str] = ()) -> str:
    """`notices` and `asked` are blocks of Markdown, for under the title and for above the evidence."""
    if contest.is_contest(result):
        body, evidence = contest_markdown.as_markdown(result), contest.other_evidence(result)
    else:  # A debate from before there were courses shows as it did.
        body, evidence = _decision_blocks(result) if result.courses else _blocks(result), result.evidence
    blocks = [
        f"# {title_of(result.question)}",
        *notices,
        *body,
        *asked,
        section("Looked up", looked_up_lines(result)),
        evidence_section(evidence),
        *footer(result),
        *drafts.text_last(result, "##"),
    ]
    return document(blocks)


def _decision_blocks(result: Result) -> Iterator[str]:
    yield from decision_markdown.first_screen(result)
    yield section("Warnings", decision.other_warnings(result))
    yield from decision_markdown.why(result)
    risks, standing = bullets(decision.other_risks(result)), decision.still_standing(result)
    if risks or standing:
        yield from ("## Risks", risks, *(render_objection(each, with_target=True) for each in standing))
    yield section("Next", result.next_actions)
    yield from decision_markdown.other_side(result)
    yield "## How it was argued"
    yield decision_markdown.ending(result)
    yield decision_markdown.argument(result)
    told = {each.id for each in standing}
    met = (each for each in result.objections if each.severity == "high" and each.id not in told)
    yield from (render_objection(each, with_target=True) for each in met)


def _blocks(result: Result) -> Iterator[str]:
    protocol = protocol_named(result.kind)
    grounds, gap = inline(grounds_of(result)), gap_of(result)
    if gap and gap not in result.conclusion:  # Before a choice that would otherwise read as settled.
        yield f"**This is no verdict.** {grounds}"
        grounds = ""
    elif result.choice:
        yield decision_markdown.caveat(result)
    yield decision_markdown.choice_of(result)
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
    proved = proofs.proved_in(result)
    fixed = [each for each in result.objections if result.since_last and each.id in result.since_last.fixed]
    told = {each.id for each in (*proved, *fixed)}
    others = [each for each in result.objections if each.id not in told]
    if protocol.judges_evidence and all(each.basis for each in others):  # One from 0.1.0 shows as it did.
        yield index_of([*proved, *others], result.since_last)
    yield fixed_section(fixed)
    if proved:
        yield "## Proved"
        yield from (render_objection(each, protocol.seats_vote, result.since_last) for each in proved)
    yield section("Dissent", result.disagreements)
    yield section("Warnings", warnings_of(result))
    yield from drafts.drift_of(result, "##")
    yield section("Why", decision.reasons_of(result))
    yield section("Agreed", result.agreements)
    if protocol.seats_vote:
        yield section("Remaining risks", result.remaining_risks)
    yield section("Next", result.next_actions)
    yield from _thoughts(result)
    if protocol.seats_vote and result.positions:
        yield "## Positions"
        yield table(
            ["Seat", "Blind", "Final", "Changed"],
            [[each.seat, each.first, each.final, change_of(each)] for each in result.positions],
        )
    if others:
        yield "## Other objections" if proved else "## Objections"
        yield from (render_objection(each, protocol.seats_vote, result.since_last) for each in others)
    yield from drafts.revisions_of(result)
    if result.audit.auditor:
        yield f"## Audit\n\n{inline(result.audit.auditor)} {result.audit.verdict} the conclusion."
        yield bullets(result.audit.findings)
    if result.confidence_basis:
        yield "## Basis of the confidence"
        yield "\n".join(f"- `{each.effect:+.2f}` {inline(each.detail)}" for each in result.confidence_basis)


def change_of(position: Position) -> str:
    if not position.counted:
        return "no final answer; not counted"
    if not position.changed:
        return "and back, naming no objection" if position.unexplained else "no"
    return f"yes, after {', '.join(position.because)}" if position.because else "yes, naming no objection"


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
    yield from (section(title, items) for title, items in groups.items())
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
