"""A review as the step summary of a GitHub Actions job.

Other people's words are written as blocks of HTML, in which GitHub reads no Markdown. It still looks there
for mentions and references, though not inside <code>, so any word that could be one is set as code.
"""

import html
import re
from collections.abc import Iterable, Iterator

from moot.records.objections import Objection
from moot.records.result import Result
from moot.records.text import count
from moot.report import proofs
from moot.report.coverage import grounds_of, receipt_line, warnings_of
from moot.report.dismissing import command_to_dismiss
from moot.report.dossier import Dossier
from moot.report.findings import Finding, findings_of, no_verdict, others_of
from moot.report.inert import LINK_START
from moot.report.layout import excerpt_of
from moot.report.markup import code_block
from moot.report.objections import (
    LONGEST_TITLE,
    basis_of,
    claim_of,
    dismissal_of,
    in_full,
    place_of,
    rule_of,
    standing_of,
    unfound_quote,
    unproved,
)
from moot.report.prose import phrase, prose
from moot.report.remarks import remarks_on
from moot.report.text import money, one_line

MAX_SUMMARY_BYTES = 1024 * 1024
MOST_LISTED = 50
"""Of the warnings, and of the files that were not sent whole."""
LONGEST_LINE = 1000

_FOLDED = {
    "accepted": "Fixed",
    "dismissed": "Dismissed",
    "old": "Not from this change",
    "open": "Set aside, since the quote was not found",
    "rebutted": "Refuted",
    "withdrawn": "Withdrawn",
}
_MARKUP = re.compile(r"(<code>.*?</code>|<[^>]*>)", re.DOTALL)
_WORD = re.compile(r"[^\s(\"“](?:\S*[^\s.,;:!?)\"”])?")
_COMMIT_EMOJI_OR_MATH = re.compile(r"\b[0-9a-f]{7,40}\b|:[a-z_][\w+-]*:|\$\S")


def summary_of(dossier: Dossier, most_bytes: int = MAX_SUMMARY_BYTES) -> str:
    """The headline, the findings, and the rest folded away. What does not fit is shortened or left out."""
    result, findings = dossier.result, findings_of(dossier)
    head, foot = _joined(_headline(dossier, findings)), _joined([_footer(result)])
    whole = [_joined(_finding(each, dossier)) for each in findings]
    short = [_joined([_block("p", _label(each.objection))]) for each in findings]
    folded = [_joined(each) for each in _folded(dossier)]
    cut = "**GitHub limits the size of a summary, so some of this one is shortened or left out.**\n\n"
    if _size([head, *whole, *folded, foot]) <= most_bytes:
        return "".join([head, *whole, *folded, foot])
    # A line for each finding comes before the details of any.
    room, shown = most_bytes - _size([head, cut, foot]), []
    for line in short:
        if _size([line]) > room:
            break
        shown.append(line)
        room -= _size([line])
    shown += [""] * len(folded) if len(shown) == len(short) else []
    for at, (brief, full) in enumerate(zip(list(shown), [*whole, *folded], strict=False)):
        if (more := _size([full]) - _size([brief])) <= room:
            shown[at], room = full, room - more
    return "".join([head, cut, *shown, foot]) if room >= 0 else ""


def failure_summary(message: str) -> str:
    """For a review that could not begin."""
    return _joined(["## ❌ moot did not review this change", _block("p", _words(message))])


def _headline(dossier: Dossier, findings: list[Finding]) -> Iterator[str]:
    result = dossier.result
    if why := no_verdict(result):
        yield f"## ❌ moot has no verdict ({result.status})"
        yield _block("p", f"<strong>{_words(why, 4 * LONGEST_LINE)}</strong>")
    elif result.status == "passed":
        yield "## ✅ moot found nothing that blocks"
    else:
        blocking = sum(each.level == "error" for each in findings)
        yield f"## ❌ moot: {count(blocking, 'finding')} to fix"
    grounds = "" if why else grounds_of(result)
    yield _block("p", _words(f"{result.conclusion} {grounds}", 4 * LONGEST_LINE))
    if dossier.changed_files:
        yield _block("p", f"<strong>Stale.</strong> {_words(dossier.stale_because)}")
    yield _bullets(f"⚠️ {_words(each)}" for each in warnings_of(result)[:MOST_LISTED])


def _finding(finding: Finding, dossier: Dossier) -> Iterator[str]:
    objection, result = finding.objection, dossier.result
    as_stored = next(each for each in result.objections if each.id == objection.id)
    claim, mark = claim_of(objection), {"error": "🔴", "warning": "🟠", "note": "🔵"}[finding.level]
    yield _block("h3", f"{mark} {objection.id}{claim.title and f': {_words(claim.title)}'}")
    standing = standing_of(objection, result.since_last)
    facts = [
        f"<strong>{objection.severity}</strong>",
        "blocks" if finding.level == "error" else "does not block",
        standing * (standing != "open"),
        _code(place_of(objection) or finding.path * bool(finding.spots)),
    ]
    yield _block("p", " · ".join(filter(None, facts)))
    yield _block("div", _unlinked(prose(claim.detail)))
    if code := objection.excerpt or objection.quote:
        in_diff = any(row.kind in ("added", "removed") for row in excerpt_of(as_stored, dossier))
        yield code_block(code, "diff" * in_diff)
    yield _block("p", _words(rule_of(objection)))
    yield _block("div", _unlinked(prose(f"**Fix:** {_on_its_own(objection.fix)}"))) if objection.fix else ""
    if basis := [
        each for each in (basis_of(objection), unfound_quote(objection), unproved(objection)) if each
    ]:
        raised = f"Raised by {', '.join(objection.raised_by or [objection.by])}"
        yield _block("p", f"<strong>Basis:</strong> {_words('; '.join(basis))}. {_words(raised)}.")
    if proof := objection.proof:
        blocks = [code_block(proof.script, "bash")]
        for caption, run in proofs.sides_of(proof):
            blocks += [_block("p", _words(caption)), run.output and code_block(proofs.abridged(run.output))]
        yield from _details(f"Proof. {_words(proof.finding)}", blocks)
    yield from _details("What the seats said", [_bullets(_remarks(objection))])
    how = _block(
        "p", "If it is no fault, run this in your checkout with a reason, and commit the file that it writes."
    )
    yield from _details("Dismiss", [how, code_block(command_to_dismiss(result, as_stored), "sh")])


def _on_its_own(text: str) -> str:
    """Text of several lines may begin with a list or a fence, which needs a line of its own."""
    return f"\n\n{text}" if "\n" in text.strip() else text


def _remarks(objection: Objection) -> Iterator[str]:
    for said in remarks_on(objection):
        yield _words(f"{said.by} {said.verb}: {said.text}".removesuffix(": ") + f" {said.caveat}")


def _folded(dossier: Dossier) -> Iterator[Iterator[str]]:
    groups: dict[str, list[str]] = {state: [] for state in _FOLDED}
    for each in others_of(dossier):
        if each.state == "open" and each.predates:
            groups["old"].append(_label(each) + _bullets([_words(in_full(each))]))
        else:
            why = [_words(dismissal_of(each))] if each.dismissal else _remarks(each)
            groups[each.state].append(_label(each) + _bullets(why))
    for state, items in groups.items():
        yield _details(f"{_FOLDED[state]} ({len(items):,})", [_bullets(items)])
    unsent = [each for each in dossier.result.evidence if each.state in ("cut", "withheld")]
    lines = (_words(receipt_line(each)) for each in sorted(unsent, key=lambda each: not each.missing))
    yield _details(f"Files that were not sent whole ({len(unsent):,})", [_bullets([*lines][:MOST_LISTED])])


def _label(objection: Objection) -> str:
    claim = claim_of(objection)
    head = f"<strong>{objection.id}</strong> ({objection.severity}) {_code(place_of(objection))}"
    return f"{head.strip()}: {_words(claim.title or claim.detail, LONGEST_TITLE)}"


def _footer(result: Result) -> str:
    facts = [
        f"Run `{result.id}`" + (f", which follows `{result.follows}`" if result.follows else ""),
        ", ".join(result.providers),
        count(result.usage.calls, "call"),
        f"{result.duration_ms / 1000:.0f} s",
        f"estimated cost: {money(result.usage.cost_usd)}" * bool(result.usage.calls),
    ]
    return _block("p", f"<sub>{_words(' · '.join(filter(None, facts)))}</sub>")


def _details(title: str, blocks: list[str]) -> Iterator[str]:
    if any(blocks):
        yield from (f"<details><summary>{title}</summary>", *blocks, "</details>")


def _bullets(items: Iterable[str]) -> str:
    return _block("ul", "".join(f"<li>{each}</li>" for each in items))


def _block(tag: str, content: str) -> str:
    """On one line, since an empty line would end the HTML and begin Markdown."""
    return content and f"<{tag}>{content.strip()}</{tag}>".replace("\n", "&#10;")


def _code(text: str) -> str:
    return text and f"<code>{_escaped(one_line(text))}</code>"


def _words(text: str, width: int = LONGEST_LINE) -> str:
    return _unlinked(phrase(one_line(text, width)))


def _unlinked(markup: str) -> str:
    pieces = _MARKUP.split(str(markup))
    pieces[::2] = map(_with_code, pieces[::2])
    return "".join(pieces)


def _with_code(escaped: str) -> str:
    text, pieces, done = html.unescape(escaped), [], 0
    for word in _WORD.finditer(text):
        if LINK_START.search(word[0]) or _COMMIT_EMOJI_OR_MATH.search(word[0]):
            pieces += [_escaped(text[done : word.start()]), _code(word[0])]
            done = word.end()
    return "".join([*pieces, _escaped(text[done:])])


def _escaped(text: str) -> str:
    return html.escape(text, quote=False)


def _joined(blocks: Iterable[str]) -> str:
    return "".join(f"{each}\n\n" for each in blocks if each)


def _size(texts: Iterable[str]) -> int:
    return sum(len(each.encode(errors="replace")) for each in texts)
