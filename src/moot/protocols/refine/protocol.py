"""An author drafts, checks and critics object, a reviser mends, until all of them pass the draft."""

from moot.protocols.floor import Floor
from moot.protocols.refine.asks import to_assess, to_draft, to_redraft
from moot.protocols.refine.checks import has_answered, run_checks
from moot.protocols.refine.progress import Progress, critics_of, progress_of
from moot.protocols.refine.score import STALLED
from moot.protocols.refine.steps import ASSESS
from moot.records.stop import Stop

NO_CHECK = "A check could not be run."


async def refine(floor: Floor) -> str:
    brief, transcript, critics = floor.brief, floor.transcript, critics_of(floor.brief)
    if brief.draft is None or brief.earlier_tasks:
        first = to_draft(brief) if brief.draft is None else to_redraft(progress_of(transcript), 0)
        if not await floor.ask(first):
            return floor.limit() or Stop.SEATS_LOST

    for round in range(1, brief.limits.rounds + 1):
        if not await run_checks(floor, round, progress_of(transcript).newest.text):
            return NO_CHECK
        progress = progress_of(transcript)
        # On a resume, a critique that is paid for counts, even if the draft now fails a check.
        readers = [
            critic
            for critic in critics
            if not progress.newest.fails_a_check or has_answered(transcript, ASSESS, round, critic)
        ]
        await floor.ask_all([to_assess(transcript, progress, critic, round) for critic in readers])
        progress = progress_of(transcript)
        if len(progress.newest.verdicts) < len(readers):
            return floor.limit() or Stop.SEATS_LOST
        if progress.passed:
            return "The critic passed the draft." if len(critics) == 1 else "Every critic passed the draft."
        if _has_nothing_new_for_the_reviser(progress):
            return STALLED
        # A revision is only worth making if it will be judged.
        if round == brief.limits.rounds:
            break
        if stop := floor.limit(steps_ahead=2):
            return stop
        if not await floor.ask(to_redraft(progress, round)):
            return floor.limit() or Stop.SEATS_LOST
        if _has_nothing_new_to_judge(progress_of(transcript)):
            return STALLED
    return Stop.ROUNDS


def _has_nothing_new_to_judge(progress: Progress) -> bool:
    """After a revision that changed nothing, critics may still take objections back, once. A check that
    failed is run again, since that is free and the user may have mended it."""
    if not _is_idle(progress) or progress.versions[-2].fails_a_check:
        return False
    return not progress.open or progress.idle_revisions > 1


def _has_nothing_new_for_the_reviser(progress: Progress) -> bool:
    """A new objection is new, and so is a critic's answer to a dispute. A check answers none."""
    newest = progress.newest
    return _is_idle(progress) and not any(
        each.round == newest.round or (each.id in newest.disputes and each.by in newest.verdicts)
        for each in progress.open
    )


def _is_idle(progress: Progress) -> bool:
    """The newest revision changed nothing. Under the older rules a run goes on regardless."""
    return not progress.brief.keeps_older_rules and progress.idle_revisions > 0
