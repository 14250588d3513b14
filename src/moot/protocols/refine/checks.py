"""Runs the owner's checks on a draft, and keeps their objections. No seat's word opens or closes one."""

import re
from dataclasses import replace

from moot.judging.ledger import Ledger
from moot.judging.scripts import programs_missed
from moot.judging.transcript import Transcript
from moot.protocols.floor import Floor
from moot.protocols.refine.steps import CHECK, REDRAFT
from moot.protocols.spec import StepSpec
from moot.records.errors import Code, SeatError
from moot.records.reply import RawObjection, Reply, Response
from moot.records.scripts import SANDBOX, Execution, Proof
from moot.records.turn import Turn

_LAST_WORDS = 300
_NAME = re.compile(r"[\w.+-]+")


async def run_checks(floor: Floor, round: int, draft: str) -> bool:
    """False if one could not be run, which is no fault of the draft's, so that no seat is paid to mend it."""
    commands = floor.brief.check_commands
    await floor.together(*(_run(floor, round, draft, *each) for each in enumerate(commands)))
    return not any(turn.error for turn in floor.transcript.turns_of(CHECK.name))


def has_answered(transcript: Transcript, step: StepSpec, round: int, seat: str) -> bool:
    """In this drive of the run or in an earlier one."""
    turns = (each for each in transcript.spent if each.reply)
    return any((each.step, each.round, each.seat) == (step.name, round, seat) for each in turns)


def index_of(turn: Turn) -> int:
    """Of a check's turn, among the brief's commands."""
    return int(turn.about[0])


async def _run(floor: Floor, round: int, draft: str, index: int, command: str) -> None:
    async def work(turn: Turn) -> Turn:
        if not floor.checker:
            raise SeatError(Code.UNAVAILABLE, "This process cannot run the checks. Resume with --check.")
        run = await floor.checker.check(index, draft)
        turn = replace(turn, proof=Proof(script=command, after=run, is_check=True))
        has_run = any(index_of(each) == index for each, _ in floor.transcript.replies(CHECK.name))
        # What a check lacks only now, this draft has asked for.
        is_drafts_fault = has_run or _calls_no_such_program(run, command, draft)
        if run.stopped == "sandbox" or (run.stopped in ("tool", "file") and not is_drafts_fault):
            return replace(turn, error=SeatError(Code.UNAVAILABLE, _complaint(command, run)).fault)
        return replace(turn, reply=Reply())

    blank = Turn(step=CHECK.name, round=round, seat=SANDBOX, about=[str(index)])
    # The tests or the limits may have changed before a resume. Only a run that a revision answered stands.
    is_answered = has_answered(floor.transcript, REDRAFT, round, floor.brief.roles["reviser"])
    await floor.consult(CHECK, blank, work, given=[command, draft], again=not is_answered)


def _calls_no_such_program(run: Execution, command: str, draft: str) -> bool:
    """As a script with a misspelt command does. `wanted` would name one that only the sandbox lacks."""
    own = set(_NAME.findall(draft)) - set(_NAME.findall(command))
    return run.stopped == "tool" and not run.wanted and not own.isdisjoint(programs_missed(run.output))


def _complaint(command: str, run: Execution) -> str:
    ending = " ".join(run.output[-_LAST_WORDS:].split())
    return f"The check “{command}” {run.outcome}." + f" It ended: {ending}" * bool(ending)


def enter_check(ledger: Ledger, turn: Turn, number: int) -> None:
    """A check has one open objection at most, which holds its latest run. `number` is the draft's."""
    if not (turn.proof and (run := turn.proof.after)):
        return
    command = turn.proof.script
    own = (each for each in ledger.objections if each.proof and each.proof.script == command)
    objection = next((each for each in own if each.by == SANDBOX and each.state == "open"), None)
    if run.passed:
        if objection:
            passes = Response(
                id=objection.id, stands=False, text=f"Draft {number} passes.", decision="passes"
            )
            ledger.close_if(True, SANDBOX, passes, "accepted")
        return
    raised = RawObjection(
        severity="high",
        title=f"The check does not pass: {command}",
        text=f"On draft {number}, it {run.outcome}. Only a run that passes closes this.",
    )
    # The command is in the ledger's key, so that two checks which end alike stay two.
    objection = objection or ledger.enter(turn, replace(raised, text=command), "draft", None)
    ledger.update(replace(objection, text=raised.text, proof=turn.proof))
