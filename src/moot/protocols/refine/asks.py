"""What the author, each critic and the reviser are shown."""

from dataclasses import replace
from typing import Any

from moot.judging.drift import altered_facts, changes
from moot.judging.ledger import as_shown
from moot.judging.reading import Allowed
from moot.judging.transcript import Transcript
from moot.protocols.floor import Ask, Draft
from moot.protocols.refine.counts import counts_of
from moot.protocols.refine.progress import Progress
from moot.protocols.refine.steps import ASSESS, DRAFT, REDRAFT
from moot.protocols.spec import StepSpec
from moot.records.brief import Brief
from moot.records.objections import Objection
from moot.records.scripts import SANDBOX
from moot.records.severity import at_least

MOST_FACTS = 30
OUTPUT_FOR_A_SMALL_SEAT = 400


def to_draft(brief: Brief) -> Ask:
    allowed = Allowed(draft_name=brief.draft_name, task=brief.question)
    return Ask(step=DRAFT, seat=brief.roles["author"], round=0, allowed=allowed)


def to_assess(transcript: Transcript, progress: Progress, critic: str, round: int) -> Ask:
    """A critic is shown nothing of another's: no objection, and no look-up."""
    own = [each for each in progress.open if each.by == critic]
    ask = _on_draft(progress, ASSESS, critic, round, own, comparisons=_comparisons(progress, critic))
    # It is not shown how the checks ran, so a resume that runs them again does not make it answer again.
    before = [each for each in transcript.before(ASSESS.name, round) if each.seat != SANDBOX]
    return replace(ask, rests_on=[each for each in before if each.step != ASSESS.name or each.seat == critic])


def to_redraft(progress: Progress, round: int) -> Ask:
    brief, objections = progress.brief, progress.open
    reviser = brief.roles["reviser"]
    failed = [each for each in objections if each.by == SANDBOX]
    if any(each.embedded for each in brief.members if each.name == reviser):
        objections = list(map(_with_its_output, objections))
    # A critic that asks for a revision over low objections alone is waiting for just those.
    waiting = {critic for critic, verdict in progress.newest.verdicts.items() if verdict != "PASS"}
    waiting -= {each.by for each in objections if at_least(each.severity, "medium")}
    lows = [
        each.id
        for each in objections
        if each.severity == "low" and (each.by in waiting or brief.fail_on == "low")
    ]
    return _on_draft(progress, REDRAFT, reviser, round, objections, failed=failed, lows=lows, asked=not round)


def _on_draft(
    progress: Progress, step: StepSpec, seat: str, round: int, objections: list[Objection], **more: Any
) -> Ask:
    brief, draft = progress.brief, progress.newest.text
    source = brief.draft_source
    return Ask(
        step=step,
        seat=seat,
        round=round,
        allowed=Allowed(
            ids=[each.id for each in objections],
            quotable=[draft],
            draft=draft,
            draft_name=brief.draft_name,
            task=brief.question,
            masked_draft=brief.draft if source and source.masked else None,
        ),
        view={"draft": draft, "objections": list(map(as_shown, objections)), "counts": counts_of(draft)}
        | more,
        draft=Draft(draft, (source.path or source.output) if source else None),
    )


def _comparisons(progress: Progress, critic: str) -> list[dict[str, object]]:
    """With the draft that this critic last read and with the user's own, or with one that is both."""
    now, earlier = progress.newest.text, progress.versions[:-1]
    read = next((each.text for each in reversed(earlier) if critic in each.verdicts), None)
    original = progress.brief.draft if earlier else None
    comparisons: list[dict[str, object]] = []
    for text in dict.fromkeys(each for each in (read, original) if each is not None):
        facts = altered_facts(text, now)
        comparisons.append(
            {
                "is_original": text == original,
                "diff": changes(text, now),
                "facts": facts[:MOST_FACTS],
                "more_facts": max(len(facts) - MOST_FACTS, 0),
            }
        )
    return comparisons


def _with_its_output(objection: Objection) -> Objection:
    """An embedded seat is given no form, which is where others find it."""
    if not (objection.by == SANDBOX and objection.proof and objection.proof.after):
        return objection
    ending = objection.proof.after.output[-OUTPUT_FOR_A_SMALL_SEAT:]
    return replace(objection, text=f"{objection.text} It printed: {ending}")
