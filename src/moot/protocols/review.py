"""Each seat raises objections blind. Duplicates are merged, and the other seats try to refute each one."""

from random import Random

from moot.judging.review import findings_of
from moot.protocols.floor import Ask, Floor
from moot.records.reply import Form
from moot.records.result import Objection
from moot.records.stop import Stop


async def review(floor: Floor) -> Stop:
    brief = floor.brief
    if not brief.evidence.documents:
        return Stop.NOTHING_TO_REVIEW

    texts = [document.text for document in brief.evidence.documents]
    await floor.ask_all(
        Ask(seat=seat, round=1, form=Form(step="inspect"), quotable=texts) for seat in brief.panel
    )

    findings = findings_of(floor.transcript)
    examinations = [_examine(brief.id, seat, findings) for seat in floor.present(brief.panel)]
    await floor.ask_all(ask for ask in examinations if ask.form.ids)

    return floor.limit() or (Stop.REVIEWED if len(floor.present(brief.panel)) > 1 else Stop.SEATS_LOST)


def _examine(run_id: str, seat: str, findings: list[Objection]) -> Ask:
    """A seat examines what it did not raise, in a shuffled order, and is not told who raised it."""
    theirs = [finding for finding in findings if seat not in finding.raised_by]
    Random(f"{run_id}/{seat}").shuffle(theirs)
    form = Form(step="examine", ids=[finding.id for finding in theirs])
    return Ask(seat=seat, round=1, form=form, view={"objections": theirs})
