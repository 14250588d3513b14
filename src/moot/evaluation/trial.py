"""One question, put to every arm through the engine. The arms share each turn that they have in common."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass, replace
from random import Random

from moot.api.launch import Launcher
from moot.engine.budget import Budget
from moot.engine.run import Run
from moot.engine.throttle import Throttle
from moot.evaluation.archive import Archive
from moot.evaluation.faults import unscorable_turns
from moot.evaluation.floor import FairFloor
from moot.protocols import referee
from moot.protocols.debate import DEBATE, asks
from moot.protocols.floor import Floor
from moot.records.brief import Brief
from moot.records.errors import Code, Fault, StoreError
from moot.records.events import OnEvent
from moot.records.result import Result
from moot.records.stop import Stop
from moot.records.turn import Turn
from moot.settings import Settings

Protocol = Callable[[Floor], Awaitable[str]]


class Unfinished(Exception):
    """A part of the question has no result that may be scored. With no fault, it has yet to be run."""

    def __init__(self, fault: Fault | None = None) -> None:
        self.fault = fault


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What all questions share."""

    settings: Settings
    archive: Archive
    arms: Collection[str]
    budget: Budget | None
    throttle: Throttle
    on_event: OnEvent


@dataclass(frozen=True)
class ArmResults:
    blind: list[Turn]
    samples: list[Turn]
    """The blind answers, and as many more as match the debate's calls."""
    debates: dict[str, Result]
    """By arm."""


class Trial:
    def __init__(self, setup: Setup, brief: Brief, *, may_call: bool) -> None:
        self._setup, self._brief, self._may_call = setup, brief, may_call

    async def play(self) -> ArmResults:
        """Raises Unfinished."""
        brief, arms = self._brief, self._setup.arms
        debates = {
            arm: await self._part(arm, replace(brief, quick=arm == "quick"), DEBATE.procedure.run)
            for arm in ("debate", "quick")
            if arm in arms
        }
        if debates:
            blind = [turn for turn in next(iter(debates.values())).rounds if turn.step == "answer"]
        else:
            blind = await self._answers(0, brief.panel)

        samples, round = list(blind), 0
        wanted = _calls(debates["debate"].rounds) if "equal-vote" in arms else 0
        while (short := wanted - _calls(samples)) > 0:
            round += 1
            seats = Random(brief.id).sample(sorted(brief.panel), min(short, len(brief.panel)))
            if not _calls(more := await self._answers(round, seats)):
                break
            samples += more
        return ArmResults(blind, samples, debates)

    async def _answers(self, round: int, seats: list[str]) -> list[Turn]:
        """A run to itself, since one unreadable answer takes a seat out of the rest of its run."""

        async def answer_blind(floor: Floor) -> Stop:
            await floor.ask_all(replace(asks.answer(floor.brief, seat), round=round) for seat in seats)
            return Stop.ROUNDS

        return (await self._part(f"answers-{round}", self._brief, answer_blind)).rounds

    async def _part(self, part: str, brief: Brief, protocol: Protocol) -> Result:
        archive = self._setup.archive
        result = archive.result(brief.id, part)
        if result and result.status not in ("interrupted", "cancelled") and not _fault_in(result):
            return result
        if not self._may_call:
            raise Unfinished(_fault_in(result) if result else None)
        result = await self._run(part, brief, protocol).drive()
        if not archive.result(brief.id, part):
            raise StoreError(result.warnings[-1])
        if fault := _fault_in(result):
            raise Unfinished(fault)
        return result

    def _run(self, part: str, brief: Brief, protocol: Protocol) -> Run:
        setup = self._setup
        launcher = Launcher(
            setup.on_event, settings=setup.settings, budget=setup.budget, throttle=setup.throttle
        )
        make_run = launcher.build_run(brief)
        earlier = list(setup.archive.turns([brief.id]))
        # The quick debate may compare the same positions a round earlier than the full one does.
        comparisons = [
            replace(turn, round=round)
            for turn in earlier
            if turn.step in [step.name for step in referee.STEPS]
            for round in range(brief.limits.rounds + 1)
        ]
        run = make_run(setup.archive.lease(brief, part), [*comparisons, *earlier], 0.0)
        run.protocol = lambda floor: protocol(FairFloor(floor, earlier))
        return run


def _calls(turns: list[Turn]) -> int:
    return sum(turn.usage.calls for turn in turns)


def _fault_in(result: Result) -> Fault | None:
    for turn in unscorable_turns(result.rounds):
        assert turn.error
        return replace(turn.error, message=f"{turn.seat} failed ({turn.error.code}): {turn.error.message}")
    if result.stop_reason == Stop.TIME:
        return Fault(code=Code.TIMEOUT, message="A debate ran out of time. Raise --timeout.")
    return None
