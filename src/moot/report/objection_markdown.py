"""An objection as Markdown: what it claims, where, its remedy and the replies to it."""

from moot.records.result import Objection, SinceLast
from moot.report import proofs
from moot.report.markup import code_block, code_span, inline, laid_out, list_of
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
from moot.report.text import after


def render_objection(objection: Objection, with_target: bool, since_last: SinceLast | None = None) -> str:
    head = f"**{objection.id}, {objection.severity}, {standing_of(objection, since_last)}**"
    if place := place_of(objection):
        head += f" at {inline(place)}"
    head += f" ({inline(', '.join(objection.raised_by))}"
    head += f" against {inline(objection.against)})" if with_target and objection.against else ")"
    claim = claim_of(objection)
    title, detail = inline(claim.title), laid_out(claim.detail)
    parts = [f"{head}: **{title}**", detail] if title else [after(f"{head}:", detail)]
    if objection.excerpt:
        parts.append(code_block(objection.excerpt))
    elif objection.quote:
        unfound = unfound_quote(objection)
        parts.append(f"> {inline(objection.quote)}{unfound and f' *({unfound})*'}")
    if objection.proof:
        parts += proofs.as_markdown(objection.proof)
    items = [inline(each) for each in (dismissal_of(objection), rule_of(objection)) if each]
    if objection.fix:
        items.append(after("**Fix:**", laid_out(objection.fix)))
    if basis := basis_of(objection):
        items.append(f"**Basis:** {inline(basis)}.")
    items += map(_remark, remarks_on(objection))
    parts.append(list_of(items))
    return "\n\n".join(part for part in parts if part)


def _remark(said: Said) -> str:
    who = f"{said.by} {said.verb}"
    words = laid_out(after(f"{who}:", said.text) if said.text else who)
    if said.caveat:
        words += ("\n\n" if "\n" in words else " ") + f"*({said.caveat})*"
    return f"{words}\n- Quoting {code_span(said.quote)}" if said.quote else words
