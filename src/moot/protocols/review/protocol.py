"""Each seat raises objections blind. Duplicates are merged, and the other seats try to refute each one."""

from random import Random

from moot.judging.reading import Allowed
from moot.protocols.floor import Ask, Floor
from moot.protocols.review.score import findings_of
from moot.protocols.review.steps import EXAMINE, INSPECT
from moot.protocols.spec import StepSpec
from moot.records.brief import Brief
from moot.records.evidence import Evidence
from moot.records.result import Objection
from moot.records.stop import Stop
from moot.records.text import some_of

REVIEWED = "The review ran to its end."
NOTHING_TO_REVIEW = "The diff is empty, so no model was called."


async def review(floor: Floor) -> str:
    brief = floor.brief
    if not brief.evidence.documents:
        return NOTHING_TO_REVIEW

    allowed = Allowed(quotable=[document.text for document in brief.evidence.documents])
    await floor.ask_all(Ask(step=INSPECT, seat=seat, round=1, allowed=allowed) for seat in brief.panel)

    findings = findings_of(floor.transcript)
    examinations = [_examine(brief.id, seat, findings) for seat in floor.present(brief.panel)]
    await floor.ask_all(ask for ask in examinations if ask.allowed.ids)

    return floor.limit() or (REVIEWED if len(floor.present(brief.panel)) > 1 else Stop.SEATS_LOST)


def _examine(run_id: str, seat: str, findings: list[Objection]) -> Ask:
    """A seat examines what it did not raise, in a shuffled order, and is not told who raised it."""
    theirs = [finding for finding in findings if seat not in finding.raised_by]
    Random(f"{run_id}/{seat}").shuffle(theirs)
    allowed = Allowed(ids=[finding.id for finding in theirs])
    return Ask(step=EXAMINE, seat=seat, round=1, allowed=allowed, view={"objections": theirs})


def estimate(brief: Brief) -> list[tuple[str, StepSpec]]:
    return [(seat, step) for seat in brief.panel for step in (INSPECT, EXAMINE) if brief.evidence.documents]


def request_for(evidence: Evidence, diff: bool) -> str:
    names = [" ".join(document.name.split()) for document in evidence.documents]
    listed = some_of(names, 3)
    return f"Review the changes to {listed}" if diff and names else f"Review {listed or 'the changes'}"
