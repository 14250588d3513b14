"""Runs the scripts that objections bring, before and after the change. No seat's word proves anything."""

from collections.abc import Awaitable, Callable, Container
from dataclasses import replace

from moot.judging.ledger import Ledger
from moot.judging.transcript import Transcript
from moot.protocols.floor import Floor, Sandbox
from moot.protocols.review.steps import AMEND, PROVE, PROVE_AGAIN, RERUN
from moot.protocols.spec import StepSpec
from moot.records.errors import Code, SeatError
from moot.records.objections import Objection
from moot.records.reply import Reply
from moot.records.scripts import SANDBOX, Proof
from moot.records.severity import SEVERITIES
from moot.records.turn import Turn

AT_ONCE = 4
"""If all began together, a lack of time would leave every one half done."""


class ReviewLedger(Ledger):
    def __init__(self, run_id: str, ids_taken: int = 0) -> None:
        super().__init__(run_id, ids_taken)
        self.also_brought: dict[str, list[str]] = {}
        """By id, the scripts of the seats that raised it again."""
        self.raised_in: dict[str, list[int | None]] = {}
        """By id, the parts in which it was raised."""

    def scripts_of(self, objection: Objection) -> list[str]:
        own = [objection.proof.script] if objection.proof else []
        return list(dict.fromkeys(own + self.also_brought.get(objection.id, [])))


async def run_proofs(
    floor: Floor, step: StepSpec, ledger: ReviewLedger, ids: Container[str] | None = None
) -> None:
    """Those of open objections that have not been run, the gravest first."""
    unrun = [each for each in ledger.objections if each.state == "open" and is_unrun(each)]
    unrun = [each for each in unrun if ids is None or each.id in ids]
    await _gravest_first(floor, unrun, lambda each: _run_proof(floor, step, each.id, ledger.scripts_of(each)))


async def run_again(floor: Floor, objections: list[Objection]) -> None:
    """The scripts that failed in an earlier review. What they did before that change still holds."""

    async def rerun(objection: Objection) -> None:
        if not (old := objection.proof):
            return

        async def work(turn: Turn) -> Turn:
            sandbox = _sandbox_of(floor)
            after, again = await sandbox.run(old.script), await sandbox.run(old.script)
            return replace(
                turn, proof=replace(old, after=after, again=again, earlier=old.after), reply=Reply()
            )

        blank = Turn(step=RERUN.name, round=1, seat=SANDBOX, about=[objection.id])
        await floor.consult(RERUN, blank, work, given=[old.script])

    await _gravest_first(floor, objections, rerun)


async def _gravest_first(
    floor: Floor, objections: list[Objection], run: Callable[[Objection], Awaitable[None]]
) -> None:
    waiting = iter(sorted(objections, key=lambda each: SEVERITIES.index(each.severity)))

    async def in_turn() -> None:
        for each in waiting:
            await run(each)

    await floor.together(*(in_turn() for _ in range(AT_ONCE)))


def _sandbox_of(floor: Floor) -> Sandbox:
    if not floor.sandbox:
        raise SeatError(Code.UNAVAILABLE, "No script can be run by this process, which needs --run.")
    return floor.sandbox


def is_unrun(objection: Objection) -> bool:
    return bool(objection.proof and not objection.proof.after)


async def _run_proof(floor: Floor, step: StepSpec, id: str, scripts: list[str]) -> None:
    """Of several scripts, the one that shows the most is kept."""

    async def work(turn: Turn) -> Turn:
        tried: list[Proof] = []
        for script in scripts:
            if not any(each.proves for each in tried):
                tried.append(await _tried(_sandbox_of(floor), script))
        best = max(tried, key=lambda each: (each.proves, bool(each.after and each.after.failed)))
        return replace(turn, proof=best, reply=Reply())

    await floor.consult(step, Turn(step=step.name, round=1, seat=SANDBOX, about=[id]), work, given=scripts)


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


def enter_proofs(transcript: Transcript, ledger: ReviewLedger) -> None:
    _enter_runs(transcript, ledger, PROVE)
    for turn, reply in transcript.replies(AMEND.name):
        for response in reply.responses:
            if not (objection := ledger.open(response.id)) or objection.by != turn.seat:
                continue
            if not response.stands and objection.raised_by == [turn.seat]:
                ledger.withdraw(turn.seat, response)
            elif response.stands and response.proof and response.proof not in ledger.scripts_of(objection):
                ledger.also_brought.pop(objection.id, None)
                ledger.update(replace(objection, proof=Proof(script=response.proof)))
            else:
                ledger.note(turn.seat, response)
    _enter_runs(transcript, ledger, PROVE_AGAIN)


def _enter_runs(transcript: Transcript, ledger: ReviewLedger, step: StepSpec) -> None:
    for turn, _ in transcript.replies(step.name):
        objection = ledger.open(turn.about[0])
        if objection and turn.proof and turn.proof.script in ledger.scripts_of(objection):
            counts = objection.counts_anyway or turn.proof.proves
            ledger.update(replace(objection, proof=turn.proof, counts_anyway=counts))
