"""The verdict of a refinement."""

from dataclasses import replace

from moot.judging.scripts import advice_on
from moot.judging.transcript import Transcript
from moot.protocols.options import ROUNDS
from moot.protocols.refine.checks import index_of
from moot.protocols.refine.notices import never_edits
from moot.protocols.refine.progress import Progress, critics_of, progress_of
from moot.protocols.refine.steps import CHECK, STEPS
from moot.records.result import Result
from moot.records.resuming import follow_command, resume_command
from moot.records.scripts import SANDBOX, CheckResult
from moot.records.stop import Stop
from moot.records.text import as_code, count

STALLED = "The reviser changed nothing, and another round would only repeat the last."
MORE_ROUNDS_SUGGESTED = 2


def score_refine(transcript: Transcript, result: Result, complete: bool) -> Result:
    progress, brief = progress_of(transcript), transcript.brief
    result = replace(result, drafts=progress.drafts, checks=_checks(transcript, progress))
    if brief.checks:
        turns = transcript.turns_of(CHECK.name)
        latest = (turn.proof for turn in turns if turn.proof and turn.round == turns[-1].round)
        runs = [run for proof in latest for run in proof.runs]
        advice = advice_on(runs, brief.checks.folder)
        if any(run.failed and "not a git repository" in run.output.lower() for run in runs):
            advice.append("A check looked for git's history, which the copy lacks. Give one that needs none.")
        result = replace(result, warnings=list(dict.fromkeys([*result.warnings, *advice])))
    if not transcript.replies(*(step.name for step in STEPS)):
        return replace(result, status="failed")
    return replace(
        result,
        status="passed" if progress.passed else "unresolved",
        conclusion=progress.final.text,
        rests_on=_grounds(progress) if progress.passed and complete else "",
        objections=progress.objections,
        remaining_risks=[
            f"{each.id} ({each.severity}): {f'{each.title}. ' * (each.by == SANDBOX)}{each.text}"
            for each in progress.open
        ],
        next_actions=_ways_on(result, progress) if complete and not progress.passed else [],
        warnings=[*result.warnings, *_warnings(progress)],
    )


def _checks(transcript: Transcript, progress: Progress) -> list[CheckResult]:
    """From the turns, which also hold a check that could not be run."""
    turns = (turn for turn in transcript.turns_of(CHECK.name) if turn.round == progress.final.round)
    runs = {index_of(turn): turn.proof.after for turn in turns if turn.proof and turn.proof.after}
    return [
        CheckResult(command=command, passed=index in runs and runs[index].passed, execution=runs.get(index))
        for index, command in enumerate(progress.brief.check_commands)
    ]


def _warnings(progress: Progress) -> list[str]:
    final, warnings = progress.final, []
    if final is not progress.newest and (
        progress.newest.fails_a_check or not final.has_text_of(progress.newest)
    ):
        why = "fails a check" if progress.newest.fails_a_check else "has not been critiqued"
        which = "the one before it" if final is progress.versions[-2] else "the last that a critic read"
        warnings.append(f"The newest draft {why}, so {which} is returned.")
    elif not final.verdicts:
        warnings.append(
            f"This draft has not been critiqued{', since it fails a check' * final.fails_a_check}."
        )
    warnings += _unsteady_checks(progress)
    if progress.brief.earlier_tasks and final.round and final.has_text_of(progress.versions[0]):
        warnings.append("The text is the same as that of the run that this one follows.")
    return warnings + ([] if progress.passed else never_edits(progress.brief))


def _unsteady_checks(progress: Progress) -> list[str]:
    final = progress.final
    alike = [each for each in progress.versions if each.text == final.text]
    return [
        f"The check “{command}” has both passed and failed on this text. Unless you changed the project or "
        "a limit in between, it is flaky."
        for index, command in enumerate(progress.brief.check_commands)
        if len({each.checks[index].passed for each in alike if index in each.checks}) > 1
    ]


def _ways_on(result: Result, progress: Progress) -> list[str]:
    newest, rounds = progress.newest, progress.brief.limits.rounds
    is_last = newest.round == rounds and bool(newest.verdicts or newest.fails_a_check)
    output = source.output if (source := progress.brief.draft_source) else None
    more = min(rounds + MORE_ROUNDS_SUGGESTED, ROUNDS.most or rounds)
    ways = []
    if result.stop_reason == Stop.ROUNDS and is_last and more > rounds:
        command = f"{resume_command(result, output)} --rounds {more}"
        ways.append(f"For more rounds, repeating no finished call: {as_code(command)}")
    elif result.stop_reason == STALLED or (result.stop_reason == Stop.ROUNDS and is_last):
        ways.append(f"To say what should change: {as_code(follow_command(result, output))}")
    if ways and newest.fails_a_check:
        again = as_code(resume_command(result, output))
        ways.append(f"If a check is at fault, mend its files or its limit, then: {again}")
    return ways


def _grounds(progress: Progress) -> str:
    raised = [each for each in progress.objections if each.by != SANDBOX]
    fates = {
        "accepted": "fixed, as code checked against the text",
        "withdrawn": "withdrawn",
        "open": f"still open, below {progress.brief.fail_on}",
    }
    counts = {fate: sum(each.state == state for each in raised) for state, fate in fates.items()}
    told = "; ".join(f"{number} {fate}" for fate, number in counts.items() if number)
    objections = f"{count(len(raised), 'objection')}: {told}" if told else "no objection"
    critics, checks = len(critics_of(progress.brief)), len(progress.newest.checks)
    reading = "one critic's reading" if critics == 1 else f"the separate readings of {critics} critics"
    who = "It" if critics == 1 and not checks else "The critic" if critics == 1 else "They"
    ran = f"{count(checks, 'check')} that moot ran on this text, and on " * bool(checks)
    return f"The pass rests on {ran}{reading}. {who} raised {objections}."
