"""Each seat raises objections blind, moot runs their proofs, and each seat examines the others' objections.

A raiser answers a lone examiner. A follow-up ends by checking what the earlier review left open.
"""

from moot.protocols.floor import Floor
from moot.protocols.review import asks, earlier
from moot.protocols.review.dismissed import recognitions
from moot.protocols.review.proofs import run_proofs
from moot.protocols.review.raised import raised_in
from moot.protocols.review.steps import EXAMINE, INSPECT, PROVE, PROVE_AGAIN, RECHECK
from moot.protocols.spec import StepSpec
from moot.records.brief import Brief
from moot.records.stop import Stop

REVIEWED = "The review ran to its end."
NOTHING_TO_REVIEW = "There is no text to review, so no model was called."
EMPTY_DIFF = "The diff is empty, so no model was called."


async def review(floor: Floor) -> str:
    brief, transcript = floor.brief, floor.transcript
    if not (brief.evidence.subject or brief.carried):
        return NOTHING_TO_REVIEW if brief.evidence.receipts else EMPTY_DIFF

    await floor.ask_all(asks.inspections(transcript))
    await floor.ask_all(asks.second_chances(transcript, floor.present(brief.panel)))
    await floor.ask_all(
        recognitions(transcript, raised_in(transcript).objections, floor.present(brief.panel))
    )
    await run_proofs(floor, PROVE, raised_in(transcript))
    await floor.ask_all(asks.amendments(transcript, floor.present(brief.panel)))
    await run_proofs(floor, PROVE_AGAIN, raised_in(transcript), asks.amended(transcript))
    await floor.ask_all(asks.examinations(transcript, floor.present(brief.panel)))
    await floor.ask_all(asks.defences(transcript, floor.present(brief.panel)))
    await earlier.rerun_proofs(floor)
    await floor.ask_all(earlier.rechecks(transcript, floor.present(brief.panel)))

    return floor.limit() or (REVIEWED if len(floor.present(brief.panel)) > 1 else Stop.SEATS_LOST)


def estimate(brief: Brief) -> list[tuple[str, StepSpec]]:
    """Second chances, mended proofs and defences are rare, and are left out."""
    steps = [INSPECT, EXAMINE] if brief.evidence.subject else []
    steps += [RECHECK] * any(each.touched for each in brief.carried or ())
    return [(seat, step) for seat in brief.panel for step in steps]
