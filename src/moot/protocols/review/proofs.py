"""Runs the scripts that objections bring, before and after the change. No seat's word proves anything."""

from dataclasses import replace

from moot.judging.ledger import Ledger
from moot.judging.transcript import Transcript
from moot.protocols.floor import Floor, Sandbox
from moot.protocols.review.steps import AMEND, PROVE, PROVE_AGAIN
from moot.protocols.spec import StepSpec
from moot.records.errors import Code, SeatError
from moot.records.reply import Reply
from moot.records.result import Objection
from moot.records.scripts import SANDBOX, Proof
from moot.records.turn import Turn


async def run_proofs(floor: Floor, step: StepSpec, objections: list[Objection]) -> None:
    """Those of open objections that have not been run."""
    waiting = {
        each.id: each.proof.script
        for each in objections
        if each.state == "open" and each.proof and not each.proof.after
    }
    await floor.together(*(_run_proof(floor, step, id, script) for id, script in waiting.items()))


async def _run_proof(floor: Floor, step: StepSpec, id: str, script: str) -> None:
    async def work(turn: Turn) -> Turn:
        if not floor.sandbox:
            raise SeatError(Code.UNAVAILABLE, "No script can be run by this process. Resume with --run.")
        return replace(turn, proof=await _tried(floor.sandbox, script), reply=Reply())

    await floor.consult(step, Turn(step=step.name, round=1, seat=SANDBOX, about=[id]), work, given=[script])


async def _tried(sandbox: Sandbox, script: str) -> Proof:
    after = await sandbox.run(script)
    before = await sandbox.run(script, "before") if sandbox.facts.has_before else None
    again = await sandbox.run(script) if before and before.passed and after.failed else None
    return Proof(script=script, before=before, after=after, again=again)


def not_borne_out(objections: list[Objection], seat: str) -> list[Objection]:
    """A seat's objections whose scripts pass on the changed code. They go back to it once."""
    return [
        each
        for each in objections
        if (each.state, each.by) == ("open", seat)
        and each.proof
        and each.proof.after
        and each.proof.after.passed
    ]


def enter_proofs(transcript: Transcript, ledger: Ledger) -> None:
    _enter_runs(transcript, ledger, PROVE)
    for turn, reply in transcript.replies(AMEND.name):
        for response in reply.responses:
            if not (objection := ledger.open(response.id)) or objection.by != turn.seat:
                continue
            if not response.stands and objection.raised_by == [turn.seat]:
                ledger.withdraw(turn.seat, response)
            elif response.stands and response.proof and response.proof != _script_of(objection):
                ledger.update(replace(objection, proof=Proof(script=response.proof)))
            else:
                ledger.note(turn.seat, response)
    _enter_runs(transcript, ledger, PROVE_AGAIN)


def _script_of(objection: Objection) -> str | None:
    return objection.proof.script if objection.proof else None


def _enter_runs(transcript: Transcript, ledger: Ledger, step: StepSpec) -> None:
    for turn, _ in transcript.replies(step.name):
        objection = ledger.open(turn.about[0])
        if objection and turn.proof and turn.proof.script == _script_of(objection):
            counts = objection.counts_anyway or turn.proof.proves
            ledger.update(replace(objection, proof=turn.proof, counts_anyway=counts))
