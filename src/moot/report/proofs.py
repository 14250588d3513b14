"""An objection's script and its runs, in the words that every format shares."""

from collections.abc import Iterator

from moot.records.objections import Objection
from moot.records.result import Result
from moot.records.scripts import Execution, Proof
from moot.report.markup import code_block, inline

FIRST_LINES, LAST_LINES = 10, 30


def proved_in(result: Result) -> list[Objection]:
    """The open objections that a script proves. Reports lead with them."""
    return [each for each in result.objections if each.blocks and each.is_proved]


def sides_of(proof: Proof) -> list[tuple[str, Execution]]:
    """Each with a caption, such as "Before the change: exits 0"."""
    if proof.before and proof.after and _ended_alike(proof.before, proof.after):
        return [(f"Before and after the change: {proof.after.outcome}", proof.after)]
    after = "After the change" if proof.before else "On the code under review"
    after = "On the draft" if proof.is_check else after
    runs = [("Before the change", proof.before), (after, proof.after)]
    return [(f"{when}: {run.outcome}", run) for when, run in runs if run]


def _ended_alike(before: Execution, after: Execution) -> bool:
    return bool(after.output) and (before.outcome, before.output) == (after.outcome, after.output)


def as_markdown(proof: Proof) -> Iterator[str]:
    yield "" if proof.is_check else inline(proof.finding)
    yield code_block(proof.script, "bash")
    for caption, run in sides_of(proof):
        yield f"**{caption}**"
        yield code_block(abridged(run.output), "text") if run.output else ""


def as_text(proof: Proof) -> str:
    runs = (f"{caption}\n{abridged(run.output)}".rstrip() for caption, run in sides_of(proof))
    return "\n\n".join([proof.finding, proof.script, *runs])


def abridged(output: str) -> str:
    lines = output.split("\n")
    if (more := len(lines) - FIRST_LINES - LAST_LINES) < FIRST_LINES:
        return output
    return "\n".join(
        [*lines[:FIRST_LINES], f"[… {more:,} lines, which the JSON has …]", *lines[-LAST_LINES:]]
    )
