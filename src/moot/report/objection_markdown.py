"""An objection as Markdown: what it claims, where, its remedy and the replies to it."""

from moot.records.result import Objection, SinceLast
from moot.report import proofs
from moot.report.markup import code_block, code_span, inline, paragraphs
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


def render_objection(objection: Objection, with_target: bool, since_last: SinceLast | None = None) -> str:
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
