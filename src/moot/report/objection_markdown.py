"""An objection as Markdown: what it claims, where, its remedy and the replies to it."""

from moot.records.objections import Objection
from moot.records.result import SinceLast
from moot.report import proofs
from moot.report.markup import code_block, code_span, inline, laid_out, list_of, table
from moot.report.objections import (
    LONGEST_TITLE,
    basis_of,
    claim_of,
    dismissal_of,
    outdated_quote,
    place_of,
    rule_of,
    standing_of,
    unfound_quote,
)
from moot.report.remarks import WordedRemark, remarks_on
from moot.report.text import after, gist_of

LEAST_FOR_AN_INDEX = 3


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
    notes = (outdated_quote(objection, since_last), dismissal_of(objection), rule_of(objection))
    items = [inline(each) for each in notes if each]
    if objection.fix:
        items.append(after("**Fix:**", laid_out(objection.fix)))
    if basis := basis_of(objection):
        items.append(f"**Basis:** {inline(basis)}.")
    items += map(_remark, remarks_on(objection))
    parts.append(list_of(items))
    if objection.proof:  # Last, since it is the longest part.
        parts += proofs.as_markdown(objection.proof)
    return "\n\n".join(part for part in parts if part)


def index_of(objections: list[Objection], since_last: SinceLast | None) -> str:
    """One row for each. Empty where there are too few to need it."""
    if len(objections) < LEAST_FOR_AN_INDEX:
        return ""
    rows = []
    for each in objections:
        state = ", ".join(filter(None, [standing_of(each, since_last), unfound_quote(each)]))
        rows.append([each.id, each.severity, state, _name(each), place_of(each)])
    return table(["Id", "Severity", "State", "Finding", "Where"], rows)


def fixed_section(fixed: list[Objection]) -> str:
    """A line for each, since the earlier review told it in full and nothing is left to do."""
    lines = [
        f"**{each.id}, {each.severity}, fixed**: {inline(_name(each))} ({_how_fixed(each)})" for each in fixed
    ]
    return f"## Fixed\n\n{list_of(lines)}" if lines else ""


def _name(objection: Objection) -> str:
    return claim_of(objection).title or gist_of(objection.text, LONGEST_TITLE)


def _how_fixed(objection: Objection) -> str:
    if any(each.decision == "proof passes" for each in objection.remarks):
        return "its script now passes"
    seats = [each.by for each in objection.remarks if each.decision == "fixed" and each.checked]
    return f"checked by {inline(', '.join(dict.fromkeys(seats)))}"


def _remark(said: WordedRemark) -> str:
    who = f"{said.by} {said.verb}"
    # A merged objection mostly says the same again, so its title stands for a long text.
    text = said.title if said.title and len(said.text) > LONGEST_TITLE else said.text
    words = laid_out(after(f"{who}:", text) if text else who)
    if said.caveat:
        words += ("\n\n" if "\n" in words else " ") + f"*({said.caveat})*"
    return f"{words}\n- Quoting {code_span(said.quote)}" if said.quote else words
