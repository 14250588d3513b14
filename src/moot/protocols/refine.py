"""An author drafts, a critic objects, a reviser mends, until the critic passes the draft."""

from moot.judging.refine import Progress, progress_of
from moot.protocols.floor import Ask, Floor
from moot.records.reply import Form, Step
from moot.records.stop import Stop


async def refine(floor: Floor) -> Stop:
    brief, roles = floor.brief, floor.brief.roles
    if brief.draft is None and not await floor.ask(
        Ask(seat=roles["author"], round=0, form=Form(step="draft"))
    ):
        return floor.limit() or Stop.SEATS_LOST

    for round in range(1, brief.limits.rounds + 1):
        if not await floor.ask(_on_draft("assess", roles["critic"], round, progress_of(floor.transcript))):
            return floor.limit() or Stop.SEATS_LOST
        progress = progress_of(floor.transcript)
        if progress.passed:
            return Stop.PASSED
        # A revision is only worth making if the critic will get to see it.
        if round == brief.limits.rounds:
            break
        if stop := floor.limit(steps_ahead=2):
            return stop
        if not await floor.ask(_on_draft("redraft", roles["reviser"], round, progress)):
            return floor.limit() or Stop.SEATS_LOST
    return Stop.ROUNDS


def _on_draft(step: Step, seat: str, round: int, progress: Progress) -> Ask:
    return Ask(
        seat=seat,
        round=round,
        form=Form(step=step, ids=[objection.id for objection in progress.open]),
        view={"draft": progress.drafts[-1], "objections": progress.open},
        quotable=progress.drafts[-1:],
    )
