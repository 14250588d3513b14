"""One objection as a coding agent needs it: its place, the fault, the remedy and the proof."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace

from moot.mcp.shortening import ROOMS, Data, ever_shorter
from moot.records.objections import Objection
from moot.records.result import SinceLast
from moot.records.scripts import Execution, Proof
from moot.records.text import fence
from moot.report.objections import (
    claim_of,
    dismissal_of,
    outdated_quote,
    place_of,
    rule_of,
    standing_of,
    unfound_quote,
    unproved,
)
from moot.report.proofs import sides_of
from moot.report.remarks import remarks_on
from moot.report.text import one_line, plain
from moot.support.tokens import fitting, tokens_in

SCRIPT_LEFT_OUT = "[The script is too long for this answer.]"
_SHORTER = [(ROOMS[3], 900), (ROOMS[4], 900), (ROOMS[9], 900), (ROOMS[10], 300), (ROOMS[-1], 0)]
"""The room for each text and list, and the most tokens of a script."""


@dataclass(frozen=True)
class Finding:
    data: Data
    text: str

    @property
    def tokens(self) -> int:
        return tokens_in([self.text]) + tokens_in([self.data])


def finding_within(objection: Objection, tokens: int, since_last: SinceLast | None, page: int) -> Finding:
    """Whole if it fits. Else its text says that it is whole from `page` on."""
    for form in _ever_shorter(objection):
        lines = [*_lines(form, since_last)]
        if form != objection:
            lines.append(f"  Shortened. It is whole from page {page} of get_run.")
        if (finding := Finding(form.to_dict(), plain("\n".join(lines)))).tokens <= tokens:
            break
    return finding


def labels_of(objection: Objection, place: str, standing: str = "open") -> str:
    """What goes before its claim, such as "O1, high, confirmed, a.py:3"."""
    labels = [
        objection.id,
        objection.severity,
        standing if standing != "open" else "",
        objection.basis,
        place,
    ]
    if objection.state != "accepted":
        labels += [unfound_quote(objection), unproved(objection)]
    return ", ".join(filter(None, labels))


def _lines(objection: Objection, since_last: SinceLast | None) -> Iterator[str]:
    labels = labels_of(objection, place_of(objection), standing_of(objection, since_last))
    title, detail = claim_of(objection)
    yield "- " + one_line(f"{labels}: {title or detail}")
    if title and detail:
        yield f"  {one_line(detail)}"
    yield from _exactly("Quote", objection.quote)
    if outdated := outdated_quote(objection, since_last):
        yield f"  {outdated}"
    # A seat that agrees adds little to the basis. One that does not may be right.
    against = replace(objection, remarks=[each for each in objection.remarks if not each.stands])
    said = [f"{each.by} {each.verb}: {each.text} {each.caveat}" for each in remarks_on(against)]
    yield from (
        f"  {one_line(each)}" for each in (rule_of(objection), dismissal_of(objection), *said) if each
    )
    yield from _exactly("Fix", objection.fix)
    if (proof := objection.proof) and objection.state != "accepted":
        yield f"  {proof.finding}"
        yield fence(proof.script, "bash")  # Not indented, which would break a here-document.
        for caption, run in sides_of(proof):
            yield f"  {caption}" + (f"\n{fence(run.output, 'text')}" if run.output else "")


def _exactly(label: str, text: str | None) -> Iterator[str]:
    """It may be code, whose spaces matter to an agent that searches for it or pastes it."""
    if text := (text or "").strip("\n"):
        yield f"  {label}:\n{fence(text, 'text')}" if "\n" in text else f"  {label}: {text.strip()}"


def _ever_shorter(objection: Objection) -> Iterator[Objection]:
    yield objection
    for room, for_script in _SHORTER:
        data = next(ever_shorter(replace(objection, proof=None).to_dict(), [room]))
        proof = objection.proof and _abridged(objection.proof, for_script, room.text)
        yield replace(Objection.from_json(json.dumps(data)), proof=proof)


def _abridged(proof: Proof, for_script: int, for_output: int) -> Proof:
    """A script that is cut could not be run, so it is whole or left out."""
    return replace(
        proof,
        script=proof.script if fitting(proof.script, for_script) == len(proof.script) else SCRIPT_LEFT_OUT,
        before=_its_end(proof.before, for_output),
        after=_its_end(proof.after, for_output),
        again=_its_end(proof.again, 0),
    )


def _its_end(run: Execution | None, tokens: int) -> Execution | None:
    return run and replace(run, output=ending(run.output, tokens))


def ending(output: str, tokens: int) -> str:
    """A script prints what it found last."""
    end = output[len(output) - min(len(output), 4 * tokens) :]
    while tokens_in(end) > tokens:
        end = end[5:]
    return end if end == output else f"…{end}"
