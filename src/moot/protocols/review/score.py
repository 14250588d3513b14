"""The verdict of a review, and the headline that says what it rests on."""

from collections.abc import Iterator
from dataclasses import replace

from moot.judging.coverage import not_seen
from moot.judging.ledger import blocking
from moot.judging.scripts import scripts_in
from moot.judging.transcript import Transcript
from moot.protocols.review.dismissed import dismissals_told
from moot.protocols.review.earlier import carried_in, since_last
from moot.protocols.review.merging import merged
from moot.protocols.review.proofs import is_unrun
from moot.protocols.review.rulings import ruled_in
from moot.protocols.review.steps import INSPECT, PROVE, PROVE_AGAIN
from moot.records.brief import Brief
from moot.records.dismissals import DISMISSALS_FILE
from moot.records.objections import Objection
from moot.records.result import Result
from moot.records.severity import SEVERITIES, at_least
from moot.records.text import count, some_of


def findings_of(transcript: Transcript) -> list[Objection]:
    """Every objection, the survivors first: those that are proved, then the gravest."""
    carried = carried_in(transcript)
    return sorted(
        merged([*carried, *ruled_in(transcript)], {each.id for each in carried}),
        key=lambda each: (
            not each.blocks,
            not each.is_proved,
            SEVERITIES.index(each.severity),
            -len(each.raised_by),
            int(each.id[1:]),
        ),
    )


def awaits_a_proof(transcript: Transcript) -> bool:
    """It would pass, but a script that might have made it block was never run."""
    gate, objections = transcript.brief.fail_on, ruled_in(transcript)
    unrun = any(is_unrun(each) and at_least(each.first_severity, gate) for each in objections)
    failed = any(turn.error for turn in transcript.turns_of(PROVE.name, PROVE_AGAIN.name))
    return unrun and failed and not blocking(objections, gate)


def score_review(transcript: Transcript, result: Result, complete: bool) -> Result:
    brief = transcript.brief
    all_unchanged = brief.split is not None and not brief.split.parts
    if brief.evidence.subject and not (all_unchanged or transcript.replies(INSPECT.name)):
        return replace(result, status="failed")
    findings = findings_of(transcript)
    survivors = [finding for finding in findings if finding.blocks]
    gating = blocking(findings, brief.fail_on)
    result = replace(result, objections=findings, since_last=since_last(brief, findings))
    rests_on = " ".join(_grounds(brief, result)) if complete and not gating else ""
    headline = [
        _news(result),
        _tally(brief, result, survivors),
        dismissals_told(findings),
        _older(findings),
        rests_on,
        "" if complete else _gap(result),
    ]
    return replace(
        result,
        status="unresolved" if gating else "passed",
        conclusion=" ".join(filter(None, headline)),
        rests_on=rests_on,
        remaining_risks=[f"{each.id} ({each.severity}): {each.text}" for each in survivors],
    )


def _news(result: Result) -> str:
    if not (since := result.since_last):
        return ""
    return f"{len(since.fixed):,} fixed, {len(since.still_open):,} still open, {len(since.new):,} new."


def _older(findings: list[Objection]) -> str:
    ids = [each.id for each in findings if each.predates and each.state == "open"]
    return f"Not from this change, and so no bar to it: {some_of(ids, 10)}." if ids else ""


def _tally(brief: Brief, result: Result, survivors: list[Objection]) -> str:
    if not (brief.evidence.subject or brief.carried):
        in_the_diff = any(receipt.changed for receipt in result.evidence)
        return "No text was reviewed." if in_the_diff else "There is nothing to review: the diff is empty."
    counts = [(sum(each.severity == severity for each in survivors), severity) for severity in SEVERITIES]
    tally = ", ".join(f"{number} {severity}" for number, severity in counts if number)
    if proved := [each.id for each in survivors if each.is_proved]:
        return f"Open objections: {tally}. Proved by running: {', '.join(proved)}."
    if survivors:
        return f"Open objections: {tally}."
    if result.since_last or any(each.predates and each.state == "open" for each in result.objections):
        return ""
    if any(each.state == "dismissed" for each in result.objections):
        return "No objection is open."
    return "No objection survived." if result.objections else "No objection was raised."


def _gap(result: Result) -> str:
    if any(each.missing and each.for_size for each in result.evidence):
        return f"The review is incomplete: some text was cut for size. {not_seen(result.evidence)}"
    return " ".join(filter(None, ["The review is incomplete.", not_seen(result.evidence)]))


def _grounds(brief: Brief, result: Result) -> Iterator[str]:
    """Who read what, and what became of each objection that could have blocked."""
    subject = {each.name for each in brief.evidence.subject if not each.is_background} - {*brief.unchanged}
    if read := sum(each.state == "sent" and each.name in subject for each in result.evidence):
        files = count(read, "file") + f" in {len(result.parts)} parts" * bool(result.parts)
        if looked_up := sum(each.state == "read" for each in result.evidence):
            files += f" and look-ups in {looked_up:,} more"
        scripts = len({script for script, run in scripts_in(result.rounds) if not run.stopped})
        ran = f", and {count(scripts, 'script')} that moot ran" if scripts else "; nothing was run"
        yield f"The pass rests on {len(brief.panel)} seats' reading of {files}{ran}."
    if brief.unchanged:
        opening = "For the rest, it" if read else "The pass"
        files = count(len(brief.unchanged), "unchanged file")
        yield f"{opening} rests on the reading of {files} in run {brief.follows} or before."
    changed = [each for each in result.evidence if each.changed and each.name != DISMISSALS_FILE]
    if unseen := sum(each.state == "withheld" for each in changed):
        yield f"No seat saw {count(unseen, 'changed file')}."
    if in_part := sum(each.state == "cut" for each in changed):
        yield f"Of {count(in_part, 'generated file')}, some or all was left out for size."
    grave = [each for each in result.objections if at_least(each.first_severity, brief.fail_on)]
    grave = [
        each for each in grave if each.state != "accepted" and not (each.predates and each.state == "open")
    ]
    meant = [each for each in grave if each.is_proved and each.state not in ("open", "dismissed")]
    grave = [each for each in grave if each not in meant]
    fates = {
        "closed by the seats, though a script proves that it happens": meant,
        "refuted with a checked quote": [each for each in grave if each.state == "rebutted"],
        "withdrawn by the raiser": [each for each in grave if each.state == "withdrawn"],
        "dismissed": [each for each in grave if each.state == "dismissed"],
        f"lowered below {brief.fail_on}": [each for each in grave if each.blocks],
        "set aside, since the quote was not found and no other seat confirmed it": [
            each for each in grave if each.state == "open" and not each.blocks
        ],
    }
    for fate, objections in fates.items():
        if objections:
            ids, were = ", ".join(each.id for each in objections), "were" if objections[1:] else "was"
            yield f"{ids} could have blocked, but {were} {fate}."
